package htmltext

import (
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
)

// A tree is what a client builds from markup, with its style sheets.
type tree struct {
	root     *node
	elements []*element
	sheet    *sheet
	quirks   bool // it is laid out as old browsers did
}

// A node is one of the parser's, with what we know of it.
type node struct {
	*html.Node
	element                       *element // nil unless it is one
	parent, first, previous, next *node
	rules                         []*rule // that match it
	before                        *step   // it matches a selector up to this step
	restored                      bool    // it has its own attributes, and not its number
}

// tree returns nil if the tree would cost too much, or is too deep to build.
func (o *outline) tree(b *Budget) *tree {
	if !o.styled {
		return nil
	}
	t := o.plan()
	o.pairTags()
	return o.build(t, b)
}

// plan reads the style sheets, and so learns which elements the tree needs.
func (o *outline) plan() *tree {
	t := &tree{elements: o.elements, sheet: &o.sheet, quirks: inQuirksMode(o.doctype)}
	t.sheet.read(o)
	for _, e := range o.elements {
		if t.quirks && e.name == "table" {
			e.needs, e.ownLook = e.needs|needSize|needInk, e.ownLook|needSize|needInk
		}
	}
	return t
}

func (o *outline) build(t *tree, b *Budget) *tree {
	if cost := o.write(t.quirks); !b.payForTree(&cost) {
		return nil
	}
	doc, err := goquery.NewDocumentFromReader(&o.markup)
	if err != nil {
		return nil
	}
	t.root = t.adopt(doc.Get(0), &o.nodeArena)
	t.matchRules(b)
	return t
}

// adopt returns the node for one of the parser's and all that is inside it.
func (t *tree) adopt(parsed *html.Node, nodes *arena[node]) *node {
	n := nodes.next()
	if n.Node = parsed; parsed.Type == html.ElementNode {
		n.element = t.element(parsed)
	}
	var previous *node
	for link, inside := &n.first, parsed.FirstChild; inside != nil; inside = inside.NextSibling {
		child := t.adopt(inside, nodes)
		child.parent, child.previous = n, previous
		*link, link, previous = child, &child.next, child
	}
	return n
}

// element returns what a node's start tag said.
func (t *tree) element(n *html.Node) *element {
	number, numbered := strings.CutPrefix(n.Data, numberPrefix)
	if len(n.Attr) > 0 {
		number, numbered = n.Attr[0].Val, true
	}
	if numbered {
		if i, err := strconv.Atoi(number); err == nil && i < len(t.elements) {
			return t.elements[i]
		}
	}
	return &lookupTag(n.Data).bare
}

// inQuirksMode tells by a page's doctype. The parser knows which ones ask for
// it, and gives that away by letting a table into a paragraph.
func inQuirksMode(doctype string) bool {
	// The usual ones need no probe.
	if doctype == "" || strings.EqualFold(doctype, "<!doctype html>") || hasPrefixFold(doctype, `<!doctype html public "-//W3C//DTD XHTML 1.`) {
		return doctype == ""
	}
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(doctype + "<p><table>"))
	return err != nil || doc.Find("p > table").Length() > 0
}
