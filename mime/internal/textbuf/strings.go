package textbuf

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"
)

// IsSpace and the trims below know ASCII only. Those of the standard library
// would take bytes of other charsets for Unicode spaces.
func IsSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

// TrimRight drops ASCII white space from the end.
func TrimRight[T string | []byte](s T) T {
	for len(s) > 0 && IsSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

// TrimLeft drops ASCII white space from the start.
func TrimLeft[T string | []byte](s T) T {
	for len(s) > 0 && IsSpace(s[0]) {
		s = s[1:]
	}
	return s
}

// Indent returns how much ASCII white space s starts with. It is for markup, much
// of which is indentation, and takes a run of one character at a time.
func Indent(s string) (n int) {
	for n+8 <= len(s) && IsSpace(s[n]) {
		others := binary.LittleEndian.Uint64([]byte(s[n:n+8])) ^ uint64(s[n])*0x0101010101010101
		n += bits.TrailingZeros64(others) / 8
	}
	return len(s) - len(TrimLeft(s[n:]))
}

// Trim drops ASCII white space from both ends.
func Trim[T string | []byte](s T) T { return TrimLeft(TrimRight(s)) }

// CutAny splits s before the first of the given bytes.
func CutAny(s, chars string) (before, rest string) {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// OneLine turns each run of white space and control characters into one space.
func OneLine(s string) string {
	s = Trim(s)
	if ascii.ValidPrintString(s) && !strings.Contains(s, "  ") {
		return s
	}
	for i := range len(s) {
		// 0xc2 starts the controls from U+0080 on.
		if c := s[i]; c <= ' ' && (c < ' ' || s[i+1] == ' ') || c == 0x7f || c == 0xc2 {
			return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || unicode.IsControl(r) }), " ")
		}
	}
	return s
}

// Clip shortens s to at most n bytes without cutting a character.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}
