// Package plain keeps text from mail from acting on whatever shows it.
package plain

import (
	"strings"
	"unicode"
)

// Line makes s safe to print as one line of a terminal or a table.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		}
		return inert(r)
	}, s)
}

// Text is like [Line], but keeps line breaks and tabs.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\n', '\t':
			return r
		case '\r':
			return -1
		}
		return inert(r)
	}, s)
}

// Cell is like [Line], and also keeps a spreadsheet from taking s for a
// formula or for the start of a quoted field.
func Cell(s string) string {
	s = Line(s)
	if strings.IndexAny(strings.TrimLeft(s, " "), `=+-@"`) == 0 {
		return "'" + s
	}
	return s
}

// inert replaces what starts an escape sequence or reorders the line.
func inert(r rune) rune {
	if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
		return unicode.ReplacementChar
	}
	return r
}
