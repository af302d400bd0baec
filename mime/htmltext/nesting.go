package htmltext

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A stretch of tokens is well nested if the parser would have nothing to repair
// in it, wherever it stands. That is looked for in each table, and from the
// start of the body.

// An openTag is a start tag that waits for its end.
type openTag struct {
	*token
	inParagraph, inLink bool
}

// mayContain reports whether the parser takes a start tag for a child of this
// one, and closes and implies nothing for it.
func (o *openTag) mayContain(e *element) bool {
	parent, t := o.element.tag, e.tag
	switch {
	case !t.is(nestable):
		return t == unknownTag && strings.Contains(e.name, ":") && !o.holdsOnlyCells() // Outlook's own
	case parent.name == "table":
		return t.name == "tbody" || t.name == "thead" || t.name == "tfoot"
	case parent.name == "tr":
		return t.is(cell)
	case o.holdsOnlyCells():
		return t.name == "tr"
	case t.is(tabular) && t.name != "table", t.name == "li" && parent.name != "ul" && parent.name != "ol":
		return false
	case t.is(block) && o.inParagraph, t.name == "a" && o.inLink:
		return false
	}
	return !t.is(heading) || !parent.is(heading)
}

func (o *openTag) holdsOnlyCells() bool { return o.element.tag.is(tabular) && !o.element.tag.is(cell) }

// pairTags finds the well-nested stretches, and the end of each element in them.
// Any surprise disqualifies all the elements that are open.
func (o *outline) pairTags() {
	o.bodyStart = o.headSize()
	o.body = token{element: &lookupTag("body").bare, end: int32(o.bodyStart), keepChildren: o.bodyNeedsChildren()}
	open := append(make([]openTag, 0, 64), openTag{token: &o.body})
	for i := o.bodyStart; i < len(o.tokens); i++ {
		t := &o.tokens[i]
		if len(open) > 0 && (!t.blank || o.preformatted) {
			open = o.nest(open, i)
		}
		if len(open) == 1 && open[0].token == &o.body {
			o.body.end = int32(i + 1)
		} else if len(open) == 0 && t.kind == html.StartTagToken && t.element.name == "table" {
			open = append(open, openTag{token: t})
		}
	}
}

func (o *outline) bodyNeedsChildren() bool {
	return (o.keys.any.needs|o.keys.find(byName, "body").needs)&needChildren != 0 ||
		slices.ContainsFunc(o.elements, func(e *element) bool {
			return e.needs&needSiblings != 0 || e.name == "body" && e.needs&needChildren != 0
		})
}

// headSize returns how many tokens come before the content of the body.
func (o *outline) headSize() int {
	for i, t := range o.tokens {
		if t.kind == html.TextToken {
			if !t.blank {
				return i
			}
			continue
		}
		switch name := t.element.tag.name; {
		case name == "body" && t.kind != html.EndTagToken:
			return i + 1
		case name != "html" && name != "head" && name != "meta" && name != "link":
			return i
		}
	}
	return len(o.tokens)
}

// nest returns the tags that are open after a token, or none if it is a surprise.
func (o *outline) nest(open []openTag, i int) []openTag {
	switch t, top := &o.tokens[i], &open[len(open)-1]; {
	case t.kind == html.EndTagToken:
		if t.text == "table" && top.element.name == "tbody" {
			open = closeTag(open, i)
		}
		if open[len(open)-1].element.name == t.text {
			return closeTag(open, i)
		}
	case t.kind == html.TextToken:
		if top.inherits = needLook; t.blank || !top.holdsOnlyCells() {
			return open
		}
	case top.mayContain(t.element):
		e := t.element
		top.keepChildren = top.keepChildren || e.needs&needSiblings != 0
		if e.label != "" || e.needs&needAncestors != 0 {
			top.inherits, t.inherits = needLook, needLook
		}
		if e.tag.is(void) {
			return open
		}
		return append(open, openTag{t, top.inParagraph || e.name == "p", top.inLink && !e.tag.is(cell) || e.name == "a"})
	}
	return open[:0]
}

func closeTag(open []openTag, end int) []openTag {
	last := len(open) - 1
	if open[last].end = int32(end); last > 0 {
		open[last-1].inherits |= open[last].inherits &^ open[last].element.overrides()
	}
	return open[:last]
}
