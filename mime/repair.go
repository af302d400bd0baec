package mime

import (
	"bytes"
	"io"

	"bayesmilter/mime/internal/textbuf"
)

// This file and spill.go are the repair layer. go-message stops at the first
// fault and bounds nothing inside a multipart, so it is handed only what it can
// take.

// nameLength returns the length of the field name that starts the line, or 0
// if the line is no field. The rule is Postfix's, so that a header ends on the
// same line in a file as at the milter.
func nameLength(text []byte) int {
	n := 0
	for n < len(text) && text[n] > ' ' && text[n] <= '~' && text[n] != ':' {
		n++
	}
	if rest := textbuf.TrimLeft(text[n:]); len(rest) == 0 || rest[0] != ':' {
		return 0
	}
	return n
}

// A headerRepair passes on a header that is well-formed and of bounded size.
type headerRepair struct {
	budget *budget
	room   int              // in bytes; past it, only fields with a key pass
	top    *topHeader       // which says how much of a field it needs, if any
	within *multipartRepair // whose delimiter ends the header, if any

	broken bool // a line that is no field ended it, and starts the body
	cut    bool // fields were left out
}

// appendTo takes a header from r, and appends it with its blank line.
func (h *headerRepair) appendTo(dst []byte, r *lineReader) []byte {
	var (
		seen          [keyCount + 1]bool
		fields, kept  int
		start, ending = len(dst), 0 // ending is the most that the field may fill dst to
	)
	for {
		l, ok := r.peek()
		if !ok || h.within.kindOf(l) != noDelimiter || !h.budget.spendLines(1) {
			break
		}
		text, lead := l.text, ""
		switch {
		case !l.first:
		case fields > 0 && len(text) > 0 && (text[0] == ' ' || text[0] == '\t'):
			// Unfolding here lets the limit count the value's own bytes.
			if text = textbuf.TrimLeft(text); len(text) > 0 && len(dst) < ending {
				dst, lead = bytes.TrimRight(dst, " \t"), " "
			}
		case nameLength(text) > 0:
			name := text[:nameLength(text)]
			k, size := keyOf(name), len(dst)-start
			fields, ending, text, lead = fields+1, 0, textbuf.TrimLeft(textbuf.TrimLeft(text[len(name):])[1:]), ": "
			most := maxRawField
			if k == noKey && h.top != nil {
				most = h.top.needs(name)
			}
			switch {
			case most == 0:
			case size < h.room && kept < maxRawFields, k != noKey && (!seen[k] || size < h.room+maxRawField):
				if kept++; kept > 1 {
					dst = append(dst, '\n')
				}
				seen[k], ending, dst = true, len(dst)+most, append(dst, name...)
			default:
				h.cut = true
			}
		default:
			if h.broken = !l.blank(); l.blank() {
				r.skip(l)
			}
			return endHeader(dst, kept)
		}
		if len(dst) < ending {
			dst = append(append(dst, lead...), text[:min(len(text), ending-len(dst))]...)
		}
		r.skip(l)
	}
	return endHeader(dst, kept)
}

func endHeader(dst []byte, fields int) []byte {
	if fields > 0 {
		dst = append(dst, '\n')
	}
	return append(dst, "\r\n"...)
}

// A multipartRepair stands between the body of a multipart and go-message,
// which gives up at a line that merely starts like a delimiter, at a bad part
// header and at a missing end. Mended lines end in LF and go-message looks for
// CRLF, so it is enough to put that around the delimiters that are real.
type multipartRepair struct {
	source   *lineReader
	budget   *budget
	boundary string

	loose  bool // any line that starts with two dashes is a delimiter
	reused int  // open multiparts inside this one that have the same boundary

	header headerRepair // of the latest part
	closed bool         // the closing delimiter came
	ended  bool
	out    []byte
	buf    []byte
}

type delimiterKind uint8

const (
	noDelimiter delimiterKind = iota
	partDelimiter
	closeDelimiter
)

func (m *multipartRepair) kindOf(l line) delimiterKind {
	if m == nil || !l.first || !l.last || !bytes.HasPrefix(l.text, []byte("--")) || m.boundary == "" {
		return noDelimiter
	}
	text := textbuf.TrimRight(l.text[2:])
	switch {
	case string(text) == m.boundary, m.loose && len(text) > 0:
		return partDelimiter
	case string(bytes.TrimSuffix(text, []byte("--"))) == m.boundary:
		return closeDelimiter
	}
	return noDelimiter
}

// shortBoundary is the boundary as go-message gets it, within RFC 2046's length.
func (m *multipartRepair) shortBoundary() string { return m.boundary[:min(len(m.boundary), 70)] }

// Read never goes past the end of a part's header until it is called again.
func (m *multipartRepair) Read(b []byte) (int, error) {
	for len(m.out) == 0 {
		if m.ended {
			return 0, io.EOF
		}
		m.advance()
	}
	n := copy(b, m.out)
	m.out = m.out[n:]
	return n, nil
}

func (m *multipartRepair) advance() {
	l, ok := m.source.peek()
	kind := m.kindOf(l)
	if ok = ok && m.budget.spendLines(1); ok && kind == noDelimiter {
		m.out = m.takeLines(l)
		return
	}
	if ok {
		m.source.skip(l)
	}
	if ok && kind == closeDelimiter && m.reused > 0 {
		m.reused--
		return
	}
	m.buf = append(append(m.buf[:0], "\r\n--"...), m.shortBoundary()...)
	if !ok || kind == closeDelimiter || !m.budget.spendPart() {
		m.buf = append(m.buf, "--\r\n"...)
		m.out, m.closed, m.ended = m.buf, ok, true
		return
	}
	m.header = headerRepair{budget: m.budget, within: m}
	m.buf = m.header.appendTo(append(m.buf, "\r\n"...), m.source)
	m.budget.headerBytes += len(m.buf)
	// At the start of a body, go-message needs no CRLF to see a delimiter.
	if l, _ := m.source.peek(); bytes.HasPrefix(l.text, []byte("--"+m.shortBoundary())) {
		m.buf = append(m.buf, '\n')
	}
	m.out = m.buf
}

// takeLines takes l, and what is at hand after it that cannot be a delimiter.
func (m *multipartRepair) takeLines(l line) []byte {
	b := m.source.ahead(m.source.Buffered())
	if end := bytes.Index(b, []byte("\n--")); l.last && end >= 0 {
		l.size = end + 1
	} else if l.last {
		l.size = bytes.LastIndexByte(b, '\n') + 1
	}
	m.source.skip(l)
	m.budget.spendLines(l.size / bytesPerLine)
	return b[:l.size]
}
