package mime

import (
	"strings"

	"golang.org/x/net/html"
)

// condense makes room in a part that has filled its buffer, by dropping what
// takes no room on a screen. The part goes on after it, perhaps in mid-tag.
func condense(held []byte, markup bool) []byte {
	if markup {
		held = condenseMarkup(held)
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

// condenseMarkup drops comments, scripts and embedded pictures.
func condenseMarkup(held []byte) []byte {
	out := held[:0]
	for s := newScanner(string(held)); s.next(); {
		raw := s.raw
		dropped := s.kind == html.CommentToken && strings.HasPrefix(raw, "<!--") || s.kind == html.TextToken && s.tag.name == "script"
		switch {
		case dropped && s.rest == "" && len(raw) > 32:
			// Its end may be among the last bytes, or yet to come.
			out = append(append(out, raw[:8]...), raw[len(raw)-16:]...)
		case dropped && s.rest != "":
		case s.kind == html.TextToken && !s.tag.is(rawText):
			out = append(out, raw...)
		default:
			out = appendWithoutData(out, raw)
		}
	}
	return out
}

func appendWithoutData(out []byte, raw string) []byte {
	const mark = ";base64,"
	for {
		before, after, found := strings.Cut(raw, mark)
		if out = append(out, before...); !found {
			return out
		}
		out = append(out, mark...)
		_, raw = cutAny(after, `"')>`)
	}
}
