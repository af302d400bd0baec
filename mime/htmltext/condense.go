package htmltext

import (
	"strings"

	"golang.org/x/net/html"

	"bayesmilter/mime/internal/textbuf"
)

// Condense drops comments, scripts and embedded pictures from the start of a page,
// in place. The page may go on after it, even in mid-tag.
func Condense(held []byte) []byte {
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
		_, raw = textbuf.CutAny(after, `"')>`)
	}
}
