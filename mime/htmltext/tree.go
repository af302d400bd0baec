package htmltext

import (
	"bytes"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
)

// A tree is the tree that a client builds from markup, with its style sheets.
type tree struct {
	root    *html.Node
	rules   []rule
	matches map[*html.Node][]*rule
	quirks  bool // it is laid out as old browsers did
	cut     bool // rules were left out
}

// tree returns nil if the tree would cost too much, or is too deep to build.
func (d *draft) tree(b *Budget) *tree {
	if !b.payForTree(&d.cost) {
		return nil
	}
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(d.markup.String()))
	if err != nil {
		return nil
	}
	p := &tree{root: doc.Get(0), quirks: inQuirksMode(doc.Get(0).FirstChild)}
	if d.styled {
		p.readSheets(doc)
		p.matchRules(b)
	}
	return p
}

func (p *tree) readSheets(doc *goquery.Document) {
	for _, sheet := range doc.Find("style").Not("template *").EachIter() {
		text, kind := sheet.Get(0).FirstChild, strings.ToLower(sheet.AttrOr("type", ""))
		if text != nil && text.Type == html.TextNode && (kind == "" || kind == "text/css") {
			p.parseSheet(text.Data, matchMedia(sheet.AttrOr("media", "")), 0)
		}
	}
}

// inQuirksMode tells by a page's first node. The parser knows which doctypes
// ask for it, and gives that away by letting a table into a paragraph.
func inQuirksMode(first *html.Node) bool {
	var probe bytes.Buffer
	if first.Type != html.DoctypeNode || html.Render(&probe, first) != nil {
		return true
	}
	probe.WriteString("<p><table>")
	doc, err := goquery.NewDocumentFromReader(&probe)
	return err != nil || doc.Find("p > table").Length() > 0
}
