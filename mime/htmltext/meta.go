package htmltext

import (
	"iter"
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

// Charsets yields the labels in the meta elements of a page's first 4 KB, in
// lower case. The markup may be in any charset that extends ASCII.
func Charsets(markup string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for s := newScanner(markup[:min(len(markup), 4096)]); s.next(); {
			if !s.starts() || s.tag.name != "meta" {
				continue
			}
			label := strings.ToLower(s.attributes.get("charset"))
			if label == "" {
				_, label, _ = strings.Cut(strings.ToLower(s.attributes.get("content")), "charset")
			}
			label, _ = textbuf.CutAny(strings.TrimLeft(label, "= \t\r\n\"'"), "; \t\r\n\"'")
			if label != "" && !yield(label) {
				return
			}
		}
	}
}
