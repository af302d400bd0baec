package mime

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A page is a tree of markup. It follows the HTML standard where that decides
// which element a text is in, but at a cost in proportion to the markup, which
// the standard's own algorithm cannot promise.
type page struct {
	nodes       []node // in document order, so parents come first
	attributes  []html.Attribute
	styles      []style // what elements declare themselves; the first is empty
	rules       []rule
	open        []int32
	reopened    int
	doctype     bool
	mayHide     bool // some declaration could keep text out of sight
	cut         bool
	openComment int // the length of a comment that never ends

	seen   [maxTags]bool
	looks  []look // for each node, once it is known
	places []place
}

type node struct {
	tag        *tag   // nil for text
	text       string // an element's name, or the characters with their entities
	parent     int32
	style      int32
	attributes [2]int32 // a range of page.attributes
}

const (
	htmlNode = iota
	bodyNode
)

func (p *page) attributesOf(n *node) []html.Attribute {
	return p.attributes[n.attributes[0]:n.attributes[1]]
}

func (p *page) parse(markup string, n *notes) {
	p.styles = append(p.styles, style{})
	p.nodes = append(p.nodes, node{tag: tags["html"], text: "html"}, node{tag: tags["body"], text: "body"})
	p.open = append(p.open, bodyNode)
	var sheetMedia screens
	for t := (tokenizer{rest: markup}); t.next(); {
		if len(p.nodes) >= maxNodes {
			p.cut = true
			return
		}
		switch t.kind {
		case characters:
			p.addText(t.text)
		case rawText:
			switch t.inside {
			case "style":
				p.parseSheet(t.text, sheetMedia, 0)
			case "textarea", "xmp":
				p.addText(t.text)
			}
		case startTag:
			tag := lookupTag(t.text)
			if !p.seen[tag.number] {
				p.seen[tag.number] = true
				n.structure.add(tag.feature)
			}
			if tag.name == "style" {
				sheetMedia = matchMedia(t.attribute("media"))
			}
			p.start(tag, t.text, t.attributes)
		case endTag:
			p.end(lookupTag(t.text), t.text)
		case comment:
			if t.rest == "" && strings.HasPrefix(t.text, "<!--") && !strings.HasSuffix(t.text, "-->") {
				p.openComment = len(t.text)
			}
			p.doctype = p.doctype || len(t.text) > 9 && strings.EqualFold(t.text[:9], "<!doctype")
		}
	}
}

func (p *page) top() *tag { return p.nodes[p.open[len(p.open)-1]].tag }

// parent returns where new content goes. What stands in a table but in none of
// its cells is shown outside it.
func (p *page) parent(t *tag) int32 {
	i := len(p.open) - 1
	if t == nil || !t.is(tablePart) {
		for i > 0 && holdsOnlyCells(p.nodes[p.open[i]].tag) {
			i--
		}
	}
	return p.open[i]
}

func holdsOnlyCells(t *tag) bool { return t.name == "table" || t.traits&(tablePart|cell) == tablePart }

func (p *page) addText(text string) {
	if trimLeft(text) != "" || !holdsOnlyCells(p.top()) {
		p.nodes = append(p.nodes, node{text: text, parent: p.parent(nil)})
	}
}

func (p *page) start(t *tag, name string, attributes []html.Attribute) {
	switch {
	case t.name == "head":
		return
	case t.name == "html":
		p.describeRoot(htmlNode, attributes)
		return
	case t.name == "body":
		p.describeRoot(bodyNode, attributes)
		return
	case t.is(tablePart):
		if !p.makeRoomInTable(t) {
			return
		}
	case t.name == "a":
		p.end(t, name)
	case t.is(item):
		p.closeItem()
	}
	if t.is(block) && !t.is(tablePart) {
		if i := p.find(tags["p"], "", barrier); i > 0 {
			p.closeFrom(i)
		}
	}
	n := node{tag: t, text: name}
	p.describe(&n, attributes)
	p.push(n)
}

func (p *page) describeRoot(i int, attributes []html.Attribute) {
	if n := &p.nodes[i]; len(p.attributesOf(n)) == 0 {
		p.describe(n, attributes)
	}
}

func (p *page) describe(n *node, attributes []html.Attribute) {
	if len(attributes) == 0 {
		return
	}
	attributes = attributes[:min(len(attributes), 64)]
	n.attributes = [2]int32{int32(len(p.attributes)), int32(len(p.attributes) + len(attributes))}
	for _, a := range attributes {
		a.Val = clip(a.Val, maxAttribute)
		p.attributes = append(p.attributes, a)
	}
	if s := ownStyle(n.tag, attributes); s != (style{}) {
		n.style = int32(len(p.styles))
		p.styles = append(p.styles, s)
		p.mayHide = p.mayHide || s.mayHide()
	}
}

func (p *page) push(n node) {
	if len(p.open) == maxElementDepth && !n.tag.is(void) {
		p.open = p.open[:len(p.open)-1] // it becomes a sibling, as in browsers
	}
	n.parent = p.parent(n.tag)
	if !n.tag.is(void) {
		p.open = append(p.open, int32(len(p.nodes)))
	}
	p.nodes = append(p.nodes, n)
}

// makeRoomInTable closes the cell or row before a new one. It reports false
// outside a table.
func (p *page) makeRoomInTable(t *tag) bool {
	for i := len(p.open) - 1; i > 0; i-- {
		around := p.nodes[p.open[i]].tag
		section := holdsOnlyCells(around) && around.name != "tr"
		if around.name == "table" || section && t.name == "tr" || holdsOnlyCells(around) && t.is(cell) {
			p.open = p.open[:i+1]
			return true
		}
	}
	return false
}

func (p *page) closeItem() {
	for i := len(p.open) - 1; i > 0; i-- {
		t := p.nodes[p.open[i]].tag
		if t.is(item) {
			p.closeFrom(i)
			return
		}
		if t.is(block|barrier) && t.name != "p" && t.name != "div" {
			return
		}
	}
}

// find returns the position of the innermost open element of a name, or 0 if
// there is none or one with the given traits comes first.
func (p *page) find(t *tag, name string, stop trait) int {
	for i := len(p.open) - 1; i > 0; i-- {
		n := &p.nodes[p.open[i]]
		if n.tag == t && (t != unknownTag || len(n.text) == len(name) && strings.EqualFold(n.text, name)) || isHeading(t) && isHeading(n.tag) {
			return i
		}
		if n.tag.is(stop) || n.tag.name == "table" {
			break
		}
	}
	return 0
}

func isHeading(t *tag) bool { return len(t.name) == 2 && t.name[0] == 'h' && t.name[1] != 'r' }

func (p *page) end(t *tag, name string) {
	switch {
	case t.name == "br":
		p.push(node{tag: t, text: name})
	case t.name == "table" || t.is(tablePart):
		if i := p.find(t, name, 0); i > 0 {
			p.open = p.open[:i]
		}
	case t.is(formatting):
		if i := p.find(t, name, barrier); i > 0 {
			p.reopen(i, formatting|block)
		}
	case t.is(block | barrier):
		if i := p.find(t, name, barrier); i > 0 {
			p.closeFrom(i)
		} else if t.name == "p" {
			p.push(node{tag: tags["br"], text: "br"})
		}
	default:
		if i := p.find(t, name, block|barrier); i > 0 {
			p.closeFrom(i)
		}
	}
}

func (p *page) closeFrom(i int) { p.reopen(i, formatting) }

// reopen closes the open elements from position i, and opens copies of those
// inside it that have the given traits: after "<p><b>x</p>" text is still bold.
func (p *page) reopen(i int, traits trait) {
	var buf [4]int32
	again := buf[:0]
	for _, n := range slices.Backward(p.open[i+1:]) {
		if p.nodes[n].tag.is(traits) && len(again) < len(buf) && p.reopened < maxReopened {
			p.reopened++
			again = append(again, n)
		}
	}
	p.open = p.open[:i]
	for _, n := range slices.Backward(again) {
		p.push(p.nodes[n])
	}
}
