package mime

import (
	"bufio"
	"bytes"
	"io"
	"sync"
)

const (
	// pieceSize is the most that is held of one line.
	pieceSize = 4 << 10

	// wrapWidth is where Postfix breaks a long line when it passes mail on by
	// SMTP or LMTP. It starts the rest with a space.
	wrapWidth = 998
)

// A lineMender undoes what transport does to lines: each ends in LF alone, and
// those that Postfix broke are joined. All copies of a message are thus alike.
// Its writer leads to a pipe, and cannot fail.
type lineMender struct {
	out *bufio.Writer

	length  int  // of the line so far
	broken  int  // the length at the last line ending
	crs     int  // carriage returns that may yet prove to end the line
	wrapped bool // the line ended where Postfix would have broken it
}

func (m *lineMender) write(b []byte) {
	for len(b) > 0 {
		raw, ended := b, false
		if i := bytes.IndexByte(b, '\n'); i >= 0 {
			raw, ended = b[:i], true
		}
		b = b[min(len(raw)+1, len(b)):]
		if m.wrapped && len(raw) > 0 && raw[0] == ' ' {
			raw = raw[1:]
		} else if m.wrapped {
			m.endLine()
		}
		m.wrapped = false
		text := raw
		for len(text) > 0 && text[len(text)-1] == '\r' {
			text = text[:len(text)-1]
		}
		if len(text) > 0 {
			for m.length += m.crs + len(text); m.crs > 0; m.crs-- {
				_ = m.out.WriteByte('\r')
			}
			_, _ = m.out.Write(text)
		}
		if m.crs += len(raw) - len(text); !ended {
			return
		}
		m.wrapped = m.length > m.broken && m.length >= wrapWidth && (m.length-wrapWidth)%(wrapWidth-1) == 0
		if m.crs, m.broken = 0, m.length; !m.wrapped {
			m.endLine()
		}
	}
}

func (m *lineMender) endLine() {
	_ = m.out.WriteByte('\n')
	m.length, m.broken = 0, 0
}

// A line is a line without its ending, or one piece of a long line.
type line struct {
	text        []byte
	first, last bool
	size        int // in the reader
}

func (l line) blank() bool { return l.first && l.last && len(l.text) == 0 }

// withEnding returns the text and, if the line ends there, its LF.
func (l line) withEnding() []byte {
	if l.last {
		return l.text[:len(l.text)+1]
	}
	return l.text
}

// A lineReader reads mended lines. Its source fails only by ending.
type lineReader struct {
	bufio.Reader
	midLine bool
}

var lineReaders = sync.Pool{New: func() any { return &lineReader{Reader: *bufio.NewReaderSize(nil, maxSpill)} }}

// withLines lends a lineReader to use.
func withLines(source io.Reader, use func(*lineReader)) {
	r := lineReaders.Get().(*lineReader)
	r.Reset(source)
	r.midLine = false
	use(r)
	r.Reset(nil)
	lineReaders.Put(r)
}

// ahead returns the next n bytes, or all that are left, without taking them.
func (r *lineReader) ahead(n int) []byte {
	b, _ := r.Peek(n)
	return b
}

// peek returns the next line, which is valid until the reader is asked for more.
func (r *lineReader) peek() (l line, ok bool) {
	b := r.ahead(min(r.Buffered(), pieceSize))
	end := bytes.IndexByte(b, '\n')
	if end < 0 {
		b = r.ahead(pieceSize)
		end = bytes.IndexByte(b, '\n')
	}
	if l = (line{b, !r.midLine, false, len(b)}); end >= 0 {
		l.text, l.last, l.size = b[:end], true, end+1
	}
	// Mailbox formats disagree on whether ">From " is quoted again, so every
	// mark goes, in every copy.
	if l.first && len(l.text) > 0 && l.text[0] == '>' {
		if rest := bytes.TrimLeft(l.text, ">"); bytes.HasPrefix(rest, []byte("From ")) {
			l.text = rest
		}
	}
	return l, l.size > 0
}

// skip takes the line that peek returned.
func (r *lineReader) skip(l line) {
	_, _ = r.Discard(l.size)
	r.midLine = !l.last
}

// atHand returns at most so many of the bytes that have been read ahead, if they
// start a line.
func (r *lineReader) atHand(most int) []byte {
	if r.midLine {
		return nil
	}
	return r.ahead(min(r.Buffered(), pieceSize, most))
}
