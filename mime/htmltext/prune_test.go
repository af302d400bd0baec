package htmltext

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// readTree reads a page from its tree, and returns how many tags the parser got.
func readTree(markup string, pruned bool) (p *Page, tags int) {
	p, b := new(Page), new(Budget)
	o := newOutline(markup, p, b)
	t := o.plan()
	if pruned {
		o.pairTags()
	}
	if o.build(t, b) != nil {
		p.render(t, 0)
	}
	return p, b.tags
}

func checkPruning(t failer, markup string) {
	t.Helper()
	got, _ := readTree(markup, true)
	want, _ := readTree(markup, false)
	equal(t, markup, got, want)
}

func TestParserIsSparedTheWrappers(t *testing.T) {
	const open, shut = `<table width=600><tr><td align=center style="padding:0"><div class=row> `, "</div></td></tr></table>"
	p, tags := readTree("<!doctype html><style>.h{display:none}.row{width:100%}u+.row{color:red}</style>"+
		strings.Repeat(open, 20)+"a<p class=h>x</p><p style='color:#fff'></p>b"+strings.Repeat(shut, 20), true)
	equal(t, "read", []string{p.Text, p.Hidden}, []string{"a\nb", "x"})
	equal(t, "tags", tags, 1)
}

func drawContent(t *rapid.T, depth int) string {
	pick := func(from string) string { return rapid.SampledFrom(strings.Split(from, "|")).Draw(t, "choice") }
	start := func(name string) string {
		return "<" + name + pick("||||| class=a| class=b| lang=x| hidden| href=//h| bgcolor=black| style=color:#fff| style=font-size:0|"+
			" style=font-size:9px| style=display:block| style=display:inline| style=visibility:hidden| style=visibility:visible|"+
			" style=height:0| style=color:#000| style=color:inherit| style=font-size:2em| style=background:currentcolor| style=display:table| style=text-indent:-999px") + ">"
	}
	var out strings.Builder
	for range rapid.IntRange(0, 3).Draw(t, "children") {
		switch kind := rapid.IntRange(0, 19).Draw(t, "kind"); {
		case kind == 19:
			out.WriteString(pick("<p>|</p>|<b>|</b>|<td>|</td>|</table>|<table>|<pre>|<li>|<select>|<svg>|<template>|<a href=//i>|<font color=white>"))
		case kind < 7 || depth == 0:
			out.WriteString(pick("w|v u| | z |&nbsp;|<br>|<img src=//p alt=t>|<hr>|<!---->"))
		case kind < 12:
			out.WriteString(start("table") + pick("|<tbody>") + start("tr") + " " + start("td") + drawContent(t, depth-1) + "</td>" + pick("|<th>c</th>") + "</tr></table>")
		default:
			name := pick("div|div|p|span|a|b|font|h1|ul|li|o:p")
			out.WriteString(start(name) + drawContent(t, depth-1) + "</" + name + ">")
		}
	}
	return out.String()
}

func TestPruningChangesNothingThatIsRead(t *testing.T) {
	selectors := rapid.SampledFrom(strings.Split(".a|div|td .a|.a>b|.a>*|.a+p|.b~*|p:first-child|[lang=x]|td:not(.a)|tbody>tr|b:last-of-type|div div", "|"))
	declarations := rapid.SampledFrom(strings.Split("display:none|color:#fff|color:red|overflow:hidden|height:0|height:9px!important|font-size:0|color:inherit|background:none|display:block|display:inline-block!important", "|"))
	rapid.Check(t, func(t *rapid.T) {
		markup := rapid.SampledFrom([]string{"<!doctype html>", ""}).Draw(t, "doctype")
		for range rapid.IntRange(0, 3).Draw(t, "rules") {
			markup += "<style>" + selectors.Draw(t, "selector") + "{" + declarations.Draw(t, "declaration") + "}</style>"
		}
		checkPruning(t, markup+rapid.SampledFrom([]string{"", "<body class=a>", "</i>"}).Draw(t, "start")+drawContent(t, 1)+"<table><tr><td>"+drawContent(t, 4)+"</td></tr></table>end")
	})
}
