// Package textbuf builds the text of a document, for plain and HTML parts alike.
package textbuf

import (
	"strings"
	"unicode/utf8"
)

// The bytes of text that are taken from one part. MaxText is more than a part's
// buffer can come to in UTF-8, so that the end is not lost.
const (
	MaxText   = 384 << 10
	MaxHidden = 4 << 10
)

// A Writer builds text of a limited size. It shortens runs of white space
// and of invisible characters, so that padding cannot push the words out, and
// leaves none at either end.
type Writer struct {
	strings.Builder
	most      int
	spaces    int // owed before the next character
	breaks    int
	invisible bool // the last character has no width
	cut       bool
}

// NewWriter returns a Writer that expects so many bytes, and keeps at most so many.
func NewWriter(expected, most int) *Writer {
	w := &Writer{most: most}
	w.Grow(min(expected, most))
	return w
}

// Space keeps what follows apart from what came before.
func (w *Writer) Space() { w.spaces = max(w.spaces, 1) }

// EndLine ends the line, unless it is empty.
func (w *Writer) EndLine() { w.breaks = max(w.breaks, 1) }

// Break ends the line, even if it is empty.
func (w *Writer) Break() { w.breaks++ }

// Cut reports whether text was left out.
func (w *Writer) Cut() bool { return w.cut }

// Add adds s. Unless it is preformatted, white space collapses as in HTML.
func (w *Writer) Add(s string, preformatted bool) {
	for len(s) > 0 && !w.cut {
		if n := ordinaryRun(s); n > 0 {
			w.put(s[:n])
			w.invisible, s = false, s[n:]
			continue
		}
		if !preformatted && IsSpace(s[0]) {
			w.Space()
			s = s[Indent(s):]
			continue
		}
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n', r == '\u2028', r == '\u2029':
			w.breaks++
		case r == '\r' && len(s) > 1 && s[1] == '\n':
		case r < ' ' && !IsSpace(byte(r)), r >= 0x7f && r < 0xa0:
		case r <= ' ', r == '\u00a0', r >= '\u2000' && r <= '\u200a', r == '\u202f', r == '\u2800', r == '\u3000':
			w.spaces++
		case hasNoWidth(r):
			// One inside a word is evidence. The rest is filler.
			if !w.invisible && w.spaces+w.breaks == 0 && w.Len() > 0 {
				w.put(s[:size])
				w.invisible = true
			}
		default:
			w.put(s[:size])
			w.invisible = false
		}
		s = s[size:]
	}
}

func (w *Writer) put(s string) {
	gap := "  "[:min(w.spaces, 2)]
	if w.breaks > 0 {
		gap = "\n\n"[:min(w.breaks, 2)]
	}
	if w.spaces, w.breaks = 0, 0; w.Len() == 0 {
		gap = ""
	}
	if room := w.most - w.Len() - len(gap); len(s) > room {
		w.cut = true
		if s = TrimRight(Clip(s, max(room, 0))); s == "" {
			return
		}
	}
	w.WriteString(gap)
	w.WriteString(s)
}

// The classes of bytes. A special one may start a space, a control or a character
// without width.
const (
	ordinary = 0b00
	blank    = 0b01
	special  = 0b11
)

var classes = func() (t [256]uint8) {
	for c := range t {
		if c < ' ' || c == 0x7f || c == 0xc2 || c == 0xcd || c == 0xe2 || c == 0xe3 || c == 0xef {
			t[c] = special
		}
	}
	t[' '] = blank
	return t
}()

// ordinaryRun returns how many bytes at the start of s can be copied as they
// are: words, and single spaces between them. It has no branch on a space, which
// the processor could not foresee.
func ordinaryRun(s string) int {
	before := uint8(blank)
	for i := range len(s) {
		class := classes[s[i]]
		if class&(before|0b10) != ordinary {
			return max(0, i-int(before))
		}
		before = class
	}
	return len(s) - int(before)
}

func hasNoWidth(r rune) bool {
	return r >= '\u200b' && r <= '\u200f' || r >= '\u2060' && r <= '\u2064' || r == '\u00ad' || r == '\u034f' || r == '\ufeff'
}
