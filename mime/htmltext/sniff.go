package htmltext

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"bayesmilter/mime/internal/textbuf"
)

// Sniff reports whether the start of a file is HTML or SVG: after any comments
// and XML declaration comes a tag that only a page starts with. The list is
// that of the MIME Sniffing Standard, section 7.1, and a few more.
func Sniff(head []byte) bool {
	starts := strings.Fields("html head script iframe h1 div font table a style title b body br p svg meta form center span img link")
	for s := newScanner(strings.TrimPrefix(string(head), "\ufeff")); s.next(); {
		switch {
		case s.kind == html.DoctypeToken:
			if doctype := strings.ToLower(s.raw); strings.Contains(doctype, "html") || strings.Contains(doctype, "svg") {
				return true
			}
		case s.kind == html.CommentToken, textbuf.Trim(s.raw) == "":
		default:
			// The first tag may be longer than the head.
			name, _ := textbuf.CutAny(s.raw[1:], " \t\r\n\f/>")
			return s.raw[0] == '<' && slices.Contains(starts, strings.ToLower(name))
		}
	}
	return false
}
