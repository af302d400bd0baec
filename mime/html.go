package mime

import (
	"bytes"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
)

// htmlContent reduces markup to what a person sees.
func htmlContent(markup string, b *budget, n *notes) content {
	d := newDraft(markup, n)
	c := d.read(b, n)
	if c.blank() && d.openComment > 0 {
		// Older clients end a comment that is never closed at the next ">".
		at := len(markup) - d.openComment
		c = newDraft(markup[:at]+strings.ReplaceAll(markup[at:], "<!--", "<!"), n).read(b, n)
	}
	return c
}

func (d *draft) read(b *budget, n *notes) content {
	markup := d.markup.String()
	r := newRenderer(len(markup), n)
	if p := d.page(b); p == nil {
		n.limits.add(limitMarkup)
	} else {
		if p.cut {
			n.limits.add(limitMarkup)
		}
		r.walk(p, p.root, place{looks: plainLooks(p.rules)})
		if c := r.content(); !c.blank() || c.hidden == "" {
			return c
		}
		// Nobody sends a blank page: the sender counts on a client that
		// ignores the style.
		r = newRenderer(len(markup), n)
	}
	r.flatten(markup)
	return r.content()
}

// A page is the tree that a client builds from markup, with its style sheets.
type page struct {
	root    *html.Node
	rules   []rule
	matches map[*html.Node][]*rule
	quirks  bool // it is laid out as old browsers did
	cut     bool // rules were left out
}

// page returns nil if the tree would cost too much, or is too deep to build.
func (d *draft) page(b *budget) *page {
	if !b.payForTree(&d.cost) {
		return nil
	}
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(d.markup.String()))
	if err != nil {
		return nil
	}
	p := &page{root: doc.Get(0), quirks: inQuirksMode(doc.Get(0).FirstChild)}
	if d.styled {
		p.readSheets(doc)
		p.matchRules(b)
	}
	return p
}

func (p *page) readSheets(doc *goquery.Document) {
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
