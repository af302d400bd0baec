package htmltext

import (
	"strings"

	"golang.org/x/net/html"

	"bayesmilter/mime/internal/textbuf"
)

// Condense makes room in the start of a page, in place, by dropping comments,
// scripts, embedded pictures and the bulk of huge tags. The page may go on after
// it, even in mid-tag.
func Condense(held []byte) []byte {
	out := held[:0]
	for s := newScanner(string(held)); s.next(); {
		switch {
		case s.kind == html.CommentToken, s.kind == html.DoctypeToken,
			s.kind == html.TextToken && s.tag.is(unshown) && s.tag.name != "style":
			// Its end may be among the last bytes, or yet to come.
			if s.rest == "" || s.kind == html.DoctypeToken {
				out = appendEnds(out, s.raw, 128)
			} else if s.kind == html.CommentToken && len(out) > 0 && out[len(out)-1] == '<' {
				out = append(out, "<!>"[:min(3, len(s.raw))]...) // or the halves would make a tag
			}
		case s.kind == html.TextToken && s.tag.name == "style":
			out = appendWithoutData(out, s.raw)
		case s.kind == html.TextToken:
			out = append(out, s.raw...)
		default:
			out = appendTag(out, s)
		}
	}
	return out
}

// appendEnds appends at most so many bytes from each end of s.
func appendEnds(out []byte, s string, each int) []byte {
	if len(s) <= 2*each {
		return append(out, s...)
	}
	return append(append(out, s[:each]...), s[len(s)-each:]...)
}

// appendTag keeps the ends of a long attribute, and of a long list of them.
func appendTag(out []byte, s *scanner) []byte {
	const attributeEnds, tagBytes = 1 << 10, 4 << 10
	start, from := len(out), 0
	for i, a := range s.attributes {
		if len(out)-start < tagBytes || i == len(s.attributes)-1 {
			if text := s.raw[from:a.end]; strings.Contains(text, base64Mark) {
				out = appendEnds(out, string(appendWithoutData(nil, text)), attributeEnds)
			} else {
				out = appendEnds(out, text, attributeEnds)
			}
		}
		from = a.end
	}
	return appendEnds(out, s.raw[from:], attributeEnds)
}

const base64Mark = ";base64,"

func appendWithoutData(out []byte, raw string) []byte {
	for {
		before, after, found := strings.Cut(raw, base64Mark)
		if out = append(out, before...); !found {
			return out
		}
		out = append(out, base64Mark...)
		_, raw = textbuf.CutAny(after, `"')>`)
	}
}
