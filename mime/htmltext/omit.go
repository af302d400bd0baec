package htmltext

import (
	"bytes"

	"golang.org/x/net/html"
)

// A Range is the bytes of a page from Start up to End.
type Range struct{ Start, End int }

// Omit drops ranges, given in order, from a page, in place. It cuts no tag in
// two. While the page fits in size bytes it also keeps the style sheets, and the
// tags whose partner stays, for those may start or end hidden text.
func Omit(page []byte, ranges []Range, size int) []byte {
	markup := string(page)
	if out := omit(page[:0], markup, ranges, true); len(out) <= size {
		return out
	}
	return omit(page[:0], markup, ranges, false)
}

func omit(out []byte, markup string, ranges []Range, careful bool) []byte {
	type startTag struct {
		name string
		at   int // in out
	}
	var open []startTag // those in a range, with nothing kept after them but each other
	for s, at := newScanner(markup), 0; s.next(); at += len(s.raw) {
		for len(ranges) > 0 && ranges[0].End <= at {
			ranges = ranges[1:]
		}
		last := len(open) - 1
		switch {
		case s.kind == html.TextToken && (!careful || s.tag.name != "style"):
			before := len(out)
			if out = appendOutside(out, markup, Range{at, at + len(s.raw)}, ranges); len(out) > before {
				open = open[:0]
			}
		case len(ranges) == 0 || at < ranges[0].Start || s.kind == html.TextToken || s.rest == "":
			out, open = append(out, s.raw...), open[:0]
		case s.kind == html.EndTagToken && last >= 0 && open[last].name == s.name:
			out, open = out[:open[last].at], open[:last]
			if !bytes.HasSuffix(out, []byte(" ")) {
				out = append(out, ' ')
			}
		case s.tag.is(void), s.kind == html.CommentToken, !careful && !s.tag.is(rawText):
		case s.starts():
			if len(open) == parserDepth {
				open = open[:0]
			}
			open = append(open, startTag{s.name, len(out)})
			out = append(out, s.raw...)
		default:
			out, open = append(out, s.raw...), open[:0]
		}
	}
	return out
}

// appendOutside appends the parts of a text that lie in none of the ranges.
func appendOutside(out []byte, markup string, text Range, ranges []Range) []byte {
	for ; len(ranges) > 0 && ranges[0].Start < text.End; ranges = ranges[1:] {
		out = append(out, markup[text.Start:max(text.Start, ranges[0].Start)]...)
		text.Start = min(ranges[0].End, text.End)
	}
	return append(out, markup[text.Start:text.End]...)
}
