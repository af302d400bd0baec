package milterclient

import (
	"bytes"
)

// maxHeaderValue is where Postfix cuts off a header that it shows to a milter.
const maxHeaderValue = 60_000

// A Mail is a message cut up as Postfix would pass it on. Preparing it once
// keeps that work out of a measurement.
type Mail struct {
	Headers [][]byte // each a name and a value, both ending in NUL
	Body    []byte
}

// NewMail prepares a message whose lines end in LF or CRLF. As in Postfix, the
// first line that is not a header field begins the body.
func NewMail(raw []byte) *Mail {
	m := &Mail{Body: make([]byte, 0, len(raw)+len(raw)/32)}
	inBody := false
	for line := range bytes.Lines(raw) {
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		if !inBody {
			if m.addHeaderLine(line) {
				continue
			}
			if inBody = true; len(line) == 0 {
				continue
			}
		}
		m.Body = append(append(m.Body, line...), "\r\n"...)
	}
	for i, header := range m.Headers {
		m.Headers[i] = append(header[:min(len(header), maxHeaderValue)], 0)
	}
	return m
}

func (m *Mail) addHeaderLine(line []byte) bool {
	line, _, _ = bytes.Cut(line, []byte{0})
	last := len(m.Headers) - 1
	if last < 0 && bytes.HasPrefix(line, []byte("From ")) {
		return true // an mbox separator
	}
	if last >= 0 && len(line) > 0 && (line[0] == ' ' || line[0] == '\t') {
		m.Headers[last] = append(append(m.Headers[last], '\n'), line...)
		return true
	}
	name, value, found := bytes.Cut(line, []byte(":"))
	name = bytes.TrimRight(name, " \t")
	if !found || len(name) == 0 || bytes.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return false
	}
	m.Headers = append(m.Headers, bytes.Join([][]byte{name, bytes.TrimPrefix(value, []byte(" "))}, []byte{0}))
	return true
}
