package htmltext

import (
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
)

// A tree is what a client builds from markup, with its style sheets.
type tree struct {
	root     *html.Node
	elements []*element
	sheet    *sheet
	matches  map[*html.Node][]*rule
	quirks   bool // it is laid out as old browsers did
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
	if cost := o.write(); !b.payForTree(&cost) {
		return nil
	}
	doc, err := goquery.NewDocumentFromReader(&o.markup)
	if err != nil {
		return nil
	}
	t.root = doc.Get(0)
	t.matchRules(b)
	return t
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
