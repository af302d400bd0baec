package milterclient

import (
	"bytes"

	gomilter "github.com/emersion/go-milter"
)

// maxHeaderValue is where Postfix cuts off a header that it shows to a milter.
const maxHeaderValue = 60_000

// A Mail is a message cut up as Postfix would pass it on. Preparing it once
// keeps that work out of a measurement.
type Mail struct {
	headers [][]byte // the data of one packet each
	body    []byte
}

// NewMail prepares a message whose lines end in LF or CRLF. As in Postfix, the
// first line that is not a header field begins the body.
func NewMail(raw []byte) *Mail {
	m := &Mail{body: make([]byte, 0, len(raw)+len(raw)/32)}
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
		m.body = append(append(m.body, line...), "\r\n"...)
	}
	for i, header := range m.headers {
		m.headers[i] = append(header[:min(len(header), maxHeaderValue)], 0)
	}
	return m
}

func (m *Mail) addHeaderLine(line []byte) bool {
	line, _, _ = bytes.Cut(line, []byte{0})
	last := len(m.headers) - 1
	if last < 0 && bytes.HasPrefix(line, []byte("From ")) {
		return true // an mbox separator
	}
	if last >= 0 && len(line) > 0 && (line[0] == ' ' || line[0] == '\t') {
		m.headers[last] = append(append(m.headers[last], '\n'), line...)
		return true
	}
	name, value, found := bytes.Cut(line, []byte(":"))
	name = bytes.TrimRight(name, " \t")
	if !found || len(name) == 0 || bytes.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return false
	}
	m.headers = append(m.headers, bytes.Join([][]byte{name, bytes.TrimPrefix(value, []byte(" "))}, []byte{0}))
	return true
}

// events lists the content in the order of the protocol.
func (m *Mail) events(yield func(event) bool) {
	for _, header := range m.headers {
		if !yield(event{gomilter.CodeHeader, header, gomilter.OptNoHeaders, gomilter.OptNoHeaderReply}) {
			return
		}
	}
	if !yield(event{gomilter.CodeEOH, nil, gomilter.OptNoEOH, gomilter.OptNoEOHReply}) {
		return
	}
	for rest := m.body; len(rest) > 0; {
		n := min(len(rest), gomilter.MaxBodyChunk)
		if !yield(event{gomilter.CodeBody, rest[:n], gomilter.OptNoBody, gomilter.OptNoBodyReply}) {
			return
		}
		rest = rest[n:]
	}
}
