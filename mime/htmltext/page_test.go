package htmltext

import (
	"slices"
	"strings"
	"testing"
)

var markupCases = []struct{ name, markup, text, hidden string }{
	{"split by tags", "f<b>r</b><span></span>e<x>e</x> 免<i>费</i>", "free 免费", ""},
	{"split by comments", "fr<!-- a > b -->e<!x>e<!--> now", "free now", ""},
	{"split by hidden text", "fr<div style='display:none'>x</div>e<span style=font-size:0>y</span>e", "free", "x y"},
	{"blocks are apart", "<div>a</div>b<p>c<p>d<br>e<ul><li>f<li>g</ul>", "a\nb\nc\nd\ne\nf\ng", ""},
	{"cells are apart", "<table><tr><td>a<td>b<tr><td>c</table>d", "a b\nc\nd", ""},
	{"style, script and title", "<title>t</title><style>p{}</style><script>if(a<b)x('<p>')</script>a", "a", ""},
	{"entities", "a&amp;b&nbsp;&#x514d;&#36153; 1 < 2", "a&b 免费 1 < 2", ""},
	{"bracket in an attribute", `<a title="a > b">c</a>`, "c", ""},
	{"preformatted", "<pre>a\nb</pre>c\nd", "a\nb\nc d", ""},
	{"unclosed title", "<title>a<body>b", "ab", ""},
	{"unclosed comment alone", "<b><!--#x>a", "a", ""},
	{"unclosed comment after text", "a<!-- x> b", "a", ""},
	{"600 unclosed elements", strings.Repeat("<font>", 600) + "a<p hidden>x</p>", "a", "x"},

	{"display", "a<p style='DISPLAY : None !important'>x<b style='display:block'>y</b></p>", "a", "x y"},
	{"comment in a style", "a<p style='display:/**/none'>x</p>", "a", "x"},
	{"entity in a style", "a<p style='display&#58;none'>x</p>", "a", "x"},
	{"visibility", "a<p style='visibility:hidden'>x<b style='visibility:visible'>b</b></p>", "a\nb", "x"},
	{"opacity", "a<p style='opacity:0'>x</p><p style='opacity:.5'>b</p>", "a\nb", "x"},
	{"tiny font", "a<p style='font-size:1px'>x<b style='font-size:2em'>y</b></p><p style='font:0/0 a'>z", "a", "x y z"},
	{"clipped", "a<div style='max-height:0;overflow:hidden'>x</div><p style='position:absolute;clip:rect(0,0,0,0)'>y", "a", "x y"},
	{"off the page", "a<p style='position:absolute;left:-9999px'>x<p style='text-indent:-999em'>y", "a", "x y"},
	{"white on white", "a<font color=FFFFFF>x</font><i style='color:rgb(254, 254, 254)'>y</i><i style='color:transparent'>z</i>", "a", "x y z"},
	{"black on black", "a<table bgcolor=black><tr><td>x<font color=white>b</font></table>", "a\nb", "x"},
	{"template", "a<template>x</template>", "a", "x"},
	{"color outlives its paragraph", "a<p><font color=white>x<p>y</font>b", "a\nb", "x y"},

	{"class", "<style><!-- .h, #i { display:none } --></style>a<p class='g h'>x<p id=i>y<p class=H>b", "a\nb", "x y"},
	{"sheet after the text", "a<p class=h>x</p><style>p.h{font-size:0}</style>", "a", "x"},
	{"combinators", "<style>div > i, u + u, .a [lang=x]{display:none}</style><div class=a><i>x</i><u>a</u><u>y</u><b lang=x>z</b></div><i>b</i>", "a\nb", "x y z"},
	{"negation and descent", "<style>body div :not(.s)>B, i~u {display:none}</style><div><p class=s><b>a</b><p><b>x</b><i></i><s></s><u>y</u></div>", "a", "x y"},
	{"position among siblings", "<style>p:nth-child(2){display:none}</style><div><p>a<p>x<p>b</div>", "a\nb", "x"},
	{"media that always applies", "<style>@import 'x'; @media screen and (min-width:1px){.h{display:none}}</style>a<p class=h>x", "a", "x"},
	{"shown on no real screen", "<style>.h{display:none}@media (max-width:1px){.h{display:block}}</style>a<p class=h>x", "a", "x"},
	{"important beats inline", "<style>p{display:none!important}</style>a<p style='display:block'>x", "a", "x"},

	{"brace in a string", `<style>i{content:"{"}b{content:'\'}'}p{display:none}</style>a<p>x`, "a", "x"},
	{"comment mark in an address", "<style>i{background:url(a/*.png)}p{display:none}</style>a<p>x<div style='background:url(a/*);opacity:0'>y", "a", "x y"},
	{"brace in brackets", "<style>i{x:(};)}i[a='}']{color:red}p{display:none}</style>a<p>x", "a", "x"},
	{"escapes", `<style>.\31 a,#\69{d\69splay:n\00006f ne !\69mportant}</style>a<p class=1a>x<p id=i>y<p style='dis\play:none'>z`, "a", "x y z"},
	{"escaped at-rule", `<style>@m\65 dia/**/all{p{display:none}}</style>a<p>x`, "a", "x"},
	{"comma in a selector", `<style>[title="a,b"]{display:none}</style>a<p title=a,b>x<p title=b>b`, "a\nb", "x"},
	{"attribute selector", `<style>td[class=h],[owa] b{display:none}</style>a<table><tr><td class=h>x</td><td class="h i"><b>b</b></td></tr></table>`, "a\nb", "x"},
	{"invalid value", "a<p style='display:none;display:bogus'>t<p style='visibility:hidden;visibility:x'>u<p style='opacity:0;opacity:x'>v" +
		"<p style='color:#fff;color:x;color:#12'>w<p style='font-size:0;font-size:x;font-size:-1px'>x<p style='display:none;display:block!x'>y" +
		"<p style='height:0;height:x;overflow:hidden;overflow:x'>z", "a", "t u v w x y z"},
	{"spellings of white", "a<p style='color:hsl(0,0%,100%)'>t<p style='color:#ffffffff'>u<p style='color:#FFF8'>v<p style='color:hwb(0 100% 0%)'>w" +
		"<p style='color:rgb(100% 100% 100% / .5)'>x<p style='color:hsla(1turn 9% 9% / 0)'>y<p style='color:rgb(3e2,255,255)'>z", "a", "t u v w x y z"},
	{"color on itself", "a<p style='color:orange;background:#ffa500 none'>x<p style='color:teal;background:currentColor'>y<p style='color:hsl(120deg 100% 50%);background:lime'>z", "a", "x y z"},
	{"spellings of nothing", "a<p style='font-size:1e-9px'>x<p style='font-size:calc(0px)'>y<p style='font-size:0vmin'>z", "a", "x y z"},
	{"newer spellings of white", "a<p style='color:oklch(1 0 90)'>v<p style='color:lab(100% 0 0)'>w<p style='color:color(srgb 1 1 1)'>x" +
		"<p style='color:rgb(255,\n\t255,255)'>y<p style='color:hsl(none 0% 100%)'>z<p style='color:oklch(1 .3 90)'>b", "a\nb", "v w x y z"},
	{"color in a shorthand", "a<p style='background:rgb(0, 0, 0) none'>x<p style='color:red;background:0 50%/9px no-repeat rgb(255,0,0)'>y<p style='color:#fff;background:initial'>z", "a", "x y z"},
	{"unknown function", "a<p style='display:none;display:x(1)'>x<p style='color:#fff;color:x(1)'>y<p style='color:#fff;color:var(--c)'>b", "a\nb", "x y"},
	{"more ways off the page", "a<p style='margin:0 0 0 -999em'>v<p style='position:fixed;right:9999px'>w<p style='transform:rotate(0) translateX(-9999px)'>x" +
		"<p style='transform:scale(1,0)'>y<p style='filter:opacity(0)'>z<p style='margin:0 -999px 0 0;transform:scale(-1)'>b", "a\nb", "v w x y z"},
	{"after many attributes", "a<p" + fill(" a#", 2000) + " hidden>x", "a", "x"},
	{"attribute of a second body", "<body>a<p class=k>b</p><body class=h><style>.h .k{display:none}</style>", "a", "b"},

	{"alternative of a picture", "fr<img alt='one' src=a>ee<img alt=one><img alt=x width=1><img alt=y hidden><img alt='two &amp; three'>", "free\none\ntwo & three", ""},
	{"drawing", `<?xml version="1.0"?><svg><title/><desc>x</desc><style><![CDATA[.h{display:none}]]></style><script href="s"/><text>a<tspan>b</tspan></text>` +
		`<text><![CDATA[c<d]]></text><text class="h">y</text><g display="none"><text>z</text></g></svg><![CDATA[w]]>`, "ab\nc<d", "x y z"},

	{"what only looks like hiding", `a<p style='dis/**/play:none'>b<p style='display:none\9'>c<p style='color:\23 fff'>d<p style='display:none!x'>e`, "a\nb\nc\nd\ne", ""},
	{"valid value that is not worked out", "a<p style='display:none;display:var(--d)'>b<p style='color:#fff;color:windowtext'>c<p style='font-size:0;font-size:large'>d<p style='display:none;display:inline flex'>e", "a\nb\nc\nd\ne", ""},
	{"rule after junk", "<style>;p{display:none}}b{display:none}</style>a<p>b<b>c", "a\nbc", ""},
	{"nested rule", "<style>p{display:none}div{color:red;& p{display:block}}</style>a<div><p>b", "a\nb", ""},
	{"half-transparent ground", "a<div style='background:#000;color:#fff'><p style='background:#ffffff20'>b", "a\nb", ""},
	{"first of two attributes", "a<p style='color:red' style='display:none'>b", "a\nb", ""},
	{"forged number", "<i hidden></i><n_0>a</n_0><b _=0>b</b>c", "abc", ""},
	{"inline beats the sheet", "<style>p{display:none}</style>a<p style='display:block'>b", "a\nb", ""},
	{"specificity", "<style>p.s{display:block}.h{display:none}</style>a<p class='h s'>b", "a\nb", ""},
	{"later rule", "<style>.h{display:none}.s{display:block}</style>a<p class='h s'>b", "a\nb", ""},
	{"print and hover", "<style media=print>p{display:none}</style><style>p:hover,p::before{display:none}</style>a<p>b", "a\nb", ""},
	{"shown under some condition", "<style>p{display:none}@supports (x:y){.a{display:block}}@media (orientation:portrait){.b{display:block}}</style>a<p class=a>b<p class=b>c", "a\nb\nc", ""},
	{"hidden under some condition", "<style>@media (prefers-color-scheme:dark){p{display:none}}</style>a<p>b", "a\nb", ""},
	{"declaration in a string", `a<p style="x:';display:none;';y:url(;opacity:0;)">b`, "a\nb", ""},
	{"wrapper of size zero", "a<div style='font-size:0'><p style='font-size:14px'>b</p><font size=2>c</font></div>", "a\nb\nc", ""},
	{"no height but overflowing", "a<div style='height:0;line-height:0'>b</div><span style='height:0;overflow:hidden'>c</span>", "a\nb\nc", ""},
	{"white on a picture", "a<div style='background:url(x.png);color:#fff'>b</div><table background=x.png><td style='color:#fff'>c</table>", "a\nb\nc", ""},
	{"link in white text", "a <font color=white><a href=x>b</a></font>", "a b", ""},
	{"stray text in a hidden table", "a <table hidden>b<tr><td>x</table>", "a b", "x"},
	{"cell outside a table", "a <td hidden>b</td>", "a b", ""},
	{"hidden element ends with its cell", "<table><tr><td><span hidden>x<td>a</table>b", "a\nb", "x"},
	{"hidden item ends at the next", "<ul><li hidden>x<li>a</ul>", "a", "x"},
	{"painted otherwise", "a<font color=white><p style='text-shadow:0 0 2px #000'>b<p style='mix-blend-mode:difference'>c<p style='box-shadow:inset 0 0 0 99px blue'>d", "a\nb\nc\nd", ""},
	{"picture under a color", "a<p style='color:#fff;background:url(x);background-color:#fff'>b", "a\nb", ""},
	{"laid over something", "a<font color=white><p style='position:absolute'>b<p style='margin-top:-60px'>c", "a\nb\nc", ""},
	{"colors of its own", "a <font color=white><button>b</button> <mark>c</mark></font>", "a b c", ""},
	{"size from elsewhere", "<style>p{height:0;overflow:hidden}</style>a<p style='padding-bottom:56%'>b<p style='min-height:9em'>c<p style='display:table'>d<p style='height:1%'>e<p style='padding:0 0'>x", "a\nb\nc\nd\ne", "x"},
	{"properties that do not apply", "a<p style='clip:rect(0,0,0,0)'>b <i style='transform:scale(0);margin-top:-999px'>c</i><table><td style='margin-left:-999px'>d", "a\nb c\nd", ""},
	{"lines after an indented one", "a<p style='text-indent:-999em'><br>b", "a\n\nb", ""},
	{"faded in", "a<p style='opacity:0;animation:in 1s forwards'>b", "a\nb", ""},
	{"escaped class", `<style>p{display:none}.sm\:block{display:block}</style>a<p class=sm:block>b<p>x`, "a\nb", "x"},
	{"shown by a selector that we do not know", "<style>p,i{display:none}:checked~p:is(*){display:block}i:hover{display:block}</style>a<p>b<i>x", "a\nb", "x"},
	{"list with an invalid selector", "<style>p,x:bad{display:none}</style>a<p>b", "a\nb", ""},
	{"shown on phones unless dark", "<style>p{display:none}@media (max-width:600px){p{display:block}}@media (prefers-color-scheme:dark){p{display:none}}</style>a<p>b", "a\nb", ""},
	{"sheets that do not count", "<style type=text/plain>p{display:none}</style><template><style>p{display:none}</style></template>a<p>b", "a\nb", ""},
	{"table under an old doctype", `<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.0 Transitional//EN" "x">a<div style=font-size:0><table><td>b`, "a\nb", ""},
	{"table under a new doctype", "<!doctype html>a<div style=font-size:0><table><td>x", "a", "x"},
	{"misnested formatting", "a<font color=white><p>x</font>b", "a\nb", "x"},
	{"no scripts run", "<noscript><p>a</p><p hidden>x</p></noscript>", "a", "x"},
	{"frameset", "<frameset><frame></frameset>a", "a", ""},
	{"raw text", "<xmp><b>a</xmp><textarea><i>b</textarea>", "<b>a\n<i>b", ""},
	{"no tag from the halves around a comment", "a <<!---->b hidden>c", "a <b hidden>c", ""},
	{"long tag", "a<p hidden" + fill(" a#", 2000) + ">x</p" + fill(" a#", 2000) + ">b", "ab", "x"},
	{"nothing but hidden text", "<p hidden>a", "a", ""},
}

func TestMarkupIsReducedToWhatIsSeen(t *testing.T) {
	for _, c := range markupCases {
		t.Run(c.name, func(t *testing.T) {
			d := read(c.markup)
			equal(t, "text", d.Text, c.text)
			equal(t, "hidden", d.Hidden, c.hidden)
			equal(t, "limits", d.CutMarkup, false)
		})
	}
}

func TestPageThatWorksByItselfIsNoted(t *testing.T) {
	p := read(`<meta http-equiv=Refresh content="0; URL='https://a.example/'"><div hidden><input type=PASSWORD></div>
		<svg><a xlink:href="https://b.example/"><image href="https://c.example/"/><text>open</text></a></svg>`)
	equal(t, "links", p.Links, []Link{{URL: "https://a.example/"}, {URL: "https://b.example/", Text: "open"}, {URL: "https://c.example/", Image: true}})
	equal(t, "password", slices.Contains(p.Structure, PasswordForm), true)
	equal(t, "password without one", slices.Contains(read("<input name=password>").Structure, PasswordForm), false)
}

func TestPagesAreToldByTheirStart(t *testing.T) {
	for head, want := range map[string]bool{
		"\ufeff\n<!-- x --><HTML>": true, `<?xml version="1.0"?><svg xmlns="`: true, "<!DOCTYPE html>": true,
		`<?xml version="1.0"?><feedback>`: false, "see <html>": false, "<": false, "": false,
	} {
		equal(t, head, Sniff([]byte(head)), want)
	}
}

func TestOmittedMarkupLeavesTheRestAsItWas(t *testing.T) {
	const markup = `a<div hidden>x[y<p title="b">y</p></div><style>i{display:none}</style>y<a title="]">b</a><i>z</i>`
	ranges := []Range{{strings.Index(markup, "["), strings.Index(markup, "]")}}
	p := read(string(Omit([]byte(markup), ranges, len(markup))))
	equal(t, "read", []string{p.Text, p.Hidden}, []string{"ab", "x z"})
	equal(t, "with no room", string(Omit([]byte(markup), ranges, 0)), "a<div hidden>x b</a><i>z</i>")
}

func TestLinksAreThoseThatCanBeUsed(t *testing.T) {
	d := read(`<a href=" http://exam
ple.com/?a=1&copy=2">Sign <b>in</b></a> <a href="#top">up</a>
		<a hidden href=http://example.org/>x</a>
		<img src="data:image/png;base64,AAAA"><img src="data:image/png;base64,BBBB"><form action=http://example.net/post>`)
	equal(t, "links", d.Links, []Link{
		{"http://example.com/?a=1&copy=2", "Sign in", false},
		{"data:image/png", "", true},
		{"data:image/png", "", true},
		{"http://example.net/post", "", false},
	})
	for _, name := range []string{"tag:form", "hidden:display"} {
		equal(t, name, slices.Contains(d.Structure, name), true)
	}
}
