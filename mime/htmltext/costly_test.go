package htmltext

import (
	"strings"
	"testing"
)

// BenchmarkCostlyPage reads 128 KB of each kind of markup that is hard on one
// stage: the scanner, the style sheets, the parser or the matching of rules.
func BenchmarkCostlyPage(b *testing.B) {
	const size = 128 << 10
	for name, markup := range map[string]string{
		"distinct styles":    fill("<i style=top:#>x</i>", size),
		"distinct classes":   "<style>*{color:red}</style>" + fill("<i class=#>x", size),
		"attributes":         "<style>" + fill("[a1]:not([b#]){color:red}", size/2) + "</style><p" + fill(" a#", size/2) + ">x",
		"reopened":           fill("<b id=#><p>", size),
		"deep and nested":    fill("<b hidden>", size/2) + "x" + fill("</b>", size/5),
		"bodies":             fill("<body a#=1>", size),
		"titles":             fill("<title>", size),
		"comment":            "<!--" + fill("->", size),
		"comments":           fill("x<!>", size),
		"blanks before rows": "<table>" + fill(" <!>", size/2) + fill("<tr>", size/2),
		"references":         `<a href="` + fill("&a", size) + `">x`,
		"blocks":             "<style>" + fill("p{", size),
		"brackets":           "<style>" + fill("(", size),
		"numbers":            "<style>" + fill("-1", size) + "(",
		"css comments":       "<style>" + fill(" /**/", size),
		"css comment marks":  "<style>" + fill(" ", size/2) + "x" + fill("<!--", size/2),
		"selectors":          "<style>" + fill("p,", size/2) + "p{color:red}</style>" + fill("<p>x", size/16),
		"unused selectors":   "<style>" + fill(strings.Repeat("p,", 900)+"p{}", size) + "</style><p>x",
		"long selector":      "<style>" + fill("p ", size) + "{color:red}</style><p>x",
		"siblings":           "<style>" + fill("p:nth-child(#)~p{color:red}", size/2) + "</style>" + fill("<p>x</p>", size/2),
		"alternatives":       fill("<img alt=#>", size),
		"one picture":        fill("<img alt=x>", size),
		"one long link":      `<p><a href="http://` + fill("x", size/2) + `">` + fill("<p>x", size/16),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				read(markup)
			}
		})
	}
}
