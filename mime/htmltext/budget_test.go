package htmltext

import (
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func TestPageTooCostlyForATreeIsStillRead(t *testing.T) {
	for name, bulk := range map[string]string{
		"too deep":                strings.Repeat("<div>", 600),
		"formatting opened again": fill("<b id=#><p>", 20_000),
		"deep searches":           strings.Repeat("<div>", 500) + strings.Repeat("</p>", 10_000),
		"too many tags":           strings.Repeat("<a>", maxTags+1),
	} {
		o := read("<style>p{color:red}</style>o<i>n</i>e &amp;" + bulk + "<p><a href=http://example.com/>two</a><td>three")
		equal(t, name+": text", o.Text, "one &\ntwo three")
		equal(t, name+": links", o.Links, []Link{{"http://example.com/", "two", false}})
		equal(t, name+": limits", o.CutMarkup, true)
	}
}

func TestPagesOfOneMessageShareTheBytesThatAreStyled(t *testing.T) {
	b, markup := new(Budget), "a<p hidden>x</p>"+strings.Repeat(" ", maxStyledBytes*2/3)
	first, second := Read(markup, b), Read(markup, b)
	equal(t, "text", []string{first.Text, second.Text}, []string{"a", "a\nx"})
	equal(t, "limits", []bool{first.CutMarkup, second.CutMarkup}, []bool{false, true})
}

func TestRepeatedBodyTagsCostNoTree(t *testing.T) {
	markup := fill("<body a#=1>", 70_000) + "a<p hidden>x"
	o := read(markup)
	equal(t, "read", []string{o.Text, o.Hidden}, []string{"a", "x"})
	equal(t, "tags for the parser", newOutline(markup, new(Page), new(Budget)).write(true).tags, 2)
}

// checkTreeCost asserts that the parser makes no more elements than were counted.
func checkTreeCost(t failer, markup string) {
	t.Helper()
	o := newOutline(markup, new(Page), new(Budget))
	b := new(Budget)
	p := o.tree(b)
	if p == nil {
		return
	}
	elements := 0
	for n := range p.root.Descendants() {
		if n.Type == html.ElementNode {
			elements++
		}
	}
	// A cell implies its row and section, and a page its html, head and body.
	if most := 3 + 3*b.tags + b.copied/nodeSize; elements > most {
		t.Fatalf("%d elements where at most %d were counted, from %q", elements, most, markup)
	}
}

func TestFormattingThatOutlivesItsEndIsCounted(t *testing.T) {
	for _, markup := range []string{
		// The parser gives up closing a link after eight blocks.
		"<section>" + fill("<a id=#>"+strings.Repeat("<div>", 9), 2000) + "</section>" + fill("<p>x</p>", 4000),
		// A font in a drawing is none, so its end tag closes another.
		fill("<font><o:p>", 2000) + fill("<b id=#>", 1000) + fill("<svg>"+strings.Repeat("<font>", 7)+"<br>"+strings.Repeat("</font>x", 7), 2500),
	} {
		checkTreeCost(t, markup)
	}
}

func TestTreeIsNoLargerThanCounted(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("<b id=#>,<b>,</b>,<font id=#>,</font>,<a id=#>,</a>,<nobr>,<span>,</span>,<p>,</p>,<div>,</div>,"+
		"<li>,<table>,</table>,<td>,</td>,<tr>,<object>,<select>,<template>,</template>,<svg>,<style>,</style>,<title>,<noscript>,<![CDATA[,<br>,x", ","))
	rapid.Check(t, func(t *rapid.T) {
		markup := ""
		for _, run := range rapid.SliceOfN(rapid.SliceOfN(pieces, 1, 4), 1, 5).Draw(t, "runs") {
			markup += fill(strings.Join(run, ""), rapid.IntRange(30, 600).Draw(t, "size"))
		}
		checkTreeCost(t, markup)
	})
}
