package mime

import "bytes"

const (
	// pieceSize is the most that is held of one line.
	pieceSize = 4 << 10

	// wrapWidth is where Postfix breaks a long line when it passes mail on by
	// SMTP or LMTP. It starts the rest with a space.
	wrapWidth = 998
)

// A line is a line without its ending, or one piece of a long line. Its text
// is valid only during the call that hands it over.
type line struct {
	text        []byte
	first, last bool
}

func (l line) blank() bool { return l.first && l.last && len(l.text) == 0 }

// A lineCutter turns bytes into lines that are the same whatever the chunks,
// the line endings or the wrapping on delivery. All later steps owe that
// property to it.
type lineCutter struct {
	emit func(line)

	held    []byte
	length  int  // of the line so far
	broken  int  // the length at the last line ending
	crs     int  // carriage returns that may yet prove to end the line
	wrapped bool // the line ended where Postfix would have broken it
}

// cut consumes b up to its first line ending, and returns the rest.
func (c *lineCutter) cut(b []byte) []byte {
	raw, rest, ended := b, []byte(nil), false
	if i := bytes.IndexByte(b, '\n'); i >= 0 {
		raw, rest, ended = b[:i], b[i+1:], true
	}
	if c.wrapped {
		c.wrapped = false
		if len(raw) > 0 && raw[0] == ' ' {
			raw = raw[1:]
		} else {
			c.endLine()
		}
	}
	text := raw
	for len(text) > 0 && text[len(text)-1] == '\r' {
		text = text[:len(text)-1]
	}
	if ended && c.length == 0 && c.crs == 0 && len(text) < wrapWidth {
		c.emit(line{text, true, true})
		return rest
	}
	if len(text) > 0 {
		for c.crs > 0 {
			n := min(c.crs, pieceSize)
			c.hold(bytes.Repeat([]byte{'\r'}, n))
			c.crs -= n
		}
		c.hold(text)
	}
	c.crs += len(raw) - len(text)
	if ended {
		c.crs = 0
		c.wrapped = c.length > c.broken && c.length >= wrapWidth && (c.length-wrapWidth)%(wrapWidth-1) == 0
		c.broken = c.length
		if !c.wrapped {
			c.endLine()
		}
	}
	return rest
}

func (c *lineCutter) hold(b []byte) {
	for len(b) > 0 {
		if len(c.held) == pieceSize {
			c.emit(line{c.held, c.length == pieceSize, false})
			c.held = c.held[:0]
		}
		n := min(len(b), pieceSize-len(c.held))
		c.held = append(c.held, b[:n]...)
		c.length += n
		b = b[n:]
	}
}

func (c *lineCutter) endLine() {
	c.emit(line{c.held, c.length == len(c.held), true})
	c.held, c.length, c.broken = c.held[:0], 0, 0
}

// close emits a last line that has no ending.
func (c *lineCutter) close() {
	if c.length > 0 {
		c.endLine()
	}
}

// unquoteFrom undoes the quoting of mailboxes. Their formats disagree on
// whether ">From " is quoted again, so every mark goes, in every copy.
func unquoteFrom(text []byte) []byte {
	i := 0
	for i < len(text) && text[i] == '>' {
		i++
	}
	if i > 0 && bytes.HasPrefix(text[i:], []byte("From ")) {
		return text[i:]
	}
	return text
}

// isSpace and the trims below know ASCII only. Those of the standard library
// would take bytes of other charsets for Unicode spaces.
func isSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

func trimRight[T string | []byte](s T) T {
	for len(s) > 0 && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func trimLeft[T string | []byte](s T) T {
	for len(s) > 0 && isSpace(s[0]) {
		s = s[1:]
	}
	return s
}

func trim[T string | []byte](s T) T { return trimLeft(trimRight(s)) }
