package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
)

// An mbox reads the messages of an mbox (RFC 4155) one after another, each up
// to an io.EOF. It starts behind the first From line.
type mbox struct {
	in      *bufio.Reader
	pending []byte // what Read has yet to hand over of the current line
	blank   string // an empty line, held back in case a From line follows it
	midLine bool   // the last line was longer than the buffer
	atFrom  bool   // a From line ended the message
	err     error
}

// lookahead covers a From line and the name of the field below it.
const lookahead = 1024

var (
	fromPrefix = []byte("From ")
	// Writers differ in the date's form, but all give a time of day and a year.
	datedFromLine = regexp.MustCompile(`^From .*( \d?\d:\d\d\b.* \d{4}\b|\b\d{4}\b.*[ T]\d?\d:\d\d\b)`)
	bareFromLine  = regexp.MustCompile(`^From +(\S+@\S+|-|MAILER-DAEMON)?\s*$`)
)

// next moves to the following message, once Read has returned io.EOF, and
// reports whether there is one.
func (m *mbox) next() bool {
	more := m.atFrom
	m.atFrom = false
	return more
}

func (m *mbox) Read(p []byte) (int, error) {
	n := 0
	for n < len(p) {
		switch {
		case len(m.pending) > 0:
			copied := copy(p[n:], m.pending)
			m.pending = m.pending[copied:]
			n += copied
		case m.atFrom:
			return n, io.EOF
		case m.err != nil:
			return n, m.err
		default:
			m.advance()
		}
	}
	return n, nil
}

// advance takes one step: past a From line, or to the next bytes of the message.
func (m *mbox) advance() {
	if !m.midLine {
		ahead, err := m.in.Peek(lookahead)
		if len(ahead) == 0 || (err != nil && !errors.Is(err, io.EOF)) {
			m.err = err
			return
		}
		if n := separatorLength(ahead, m.blank != ""); n > 0 {
			_, _ = m.in.Discard(n) // peeked, so it is there
			m.blank, m.atFrom = "", true
			return
		}
		if m.blank != "" {
			m.pending, m.blank = []byte(m.blank), ""
			return
		}
	}
	line, err := m.in.ReadSlice('\n')
	switch {
	case m.midLine:
	case isBlank(line):
		m.blank, line = string(line), nil
	case len(line) > 0 && line[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(line, ">"), fromPrefix):
		line = line[1:]
	}
	m.pending = line
	if m.midLine = errors.Is(err, bufio.ErrBufferFull); !m.midLine {
		m.err = err
	}
}

// separatorLength returns the length of the From line that starts ahead, or 0.
// Not every writer quotes a "From " in the text, so the line has to look the
// part, and have a header below it.
func separatorLength(ahead []byte, afterBlank bool) int {
	if !bytes.HasPrefix(ahead, fromPrefix) {
		return 0
	}
	line, below, _ := bytes.Cut(ahead, []byte("\n"))
	_, _, isField := cutField(below)
	isField = isField || bytes.HasPrefix(below, []byte(">From ")) // an earlier envelope, kept by a forwarder
	if isField && (datedFromLine.Match(line) || afterBlank && bareFromLine.Match(line)) {
		return len(line) + 1
	}
	return 0
}

// envelopeLength returns how many bytes at the start of a file are taken by
// its first From line and any empty lines above that, or 0 if it has none.
func envelopeLength(head []byte) int {
	rest := bytes.TrimLeft(head, "\r\n")
	if !bytes.HasPrefix(rest, fromPrefix) || bytes.HasPrefix(bytes.TrimLeft(rest[len(fromPrefix):], " "), []byte(":")) {
		return 0 // "From : …" is an obsolete spelling of the field
	}
	line, below, _ := bytes.Cut(rest, []byte("\n"))
	if _, _, isField := cutField(below); !isField && !datedFromLine.Match(line) {
		return 0
	}
	return len(head) - len(below)
}
