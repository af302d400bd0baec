package mime

import "bayesmilter/mime/htmltext"

// condense makes room in a part that has filled its buffer, by dropping what
// takes no room on a screen. The part goes on after it, perhaps in mid-tag.
func condense(held []byte, markup bool) []byte {
	if markup {
		held = htmltext.Condense(held)
	}
	out, run := held[:0], 0
	for _, c := range held {
		if run++; !isSpace(c) {
			run = 0
		}
		if run <= 4 {
			out = append(out, c)
		}
	}
	return out
}
