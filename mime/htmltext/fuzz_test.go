package htmltext

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzHTML(f *testing.F) {
	for _, c := range markupCases {
		f.Add(c.markup)
	}
	f.Add(`<table><tr><td class=a><p style="color:#fff">x<a href=//b><img alt=c></a></p></td></tr></table><style>.a>p{top:0}</style>`)
	f.Fuzz(func(t *testing.T, markup string) {
		markup = strings.ToValidUTF8(markup, "?")
		if p := read(markup); !utf8.ValidString(p.Text) || !utf8.ValidString(p.Hidden) {
			t.Errorf("the text is not UTF-8: %q, %q", p.Text, p.Hidden)
		}
		checkTreeCost(t, markup)
		if len(markup) < 500 { // or it may pass a limit unless it is pruned
			checkPruning(t, markup)
		}
		Omit([]byte(markup), []Range{{len(markup) / 3, len(markup) / 2}}, len(markup)/2)
		Sniff([]byte(markup))
		if condensed := Condense([]byte(markup)); len(condensed) > len(markup) {
			t.Errorf("condensing gave %q", condensed)
		}
	})
}
