package htmltext

import (
	"strings"

	"golang.org/x/net/html"

	"bayesmilter/mime/internal/textbuf"
)

// A renderer collects a page's text, hidden text and links.
type renderer struct {
	shown, hidden *textbuf.Writer
	links         []Link
	notes         *Page
	noted         concealment
}

// A place is where a node stands in the flow of the text.
type place struct {
	looks        looks
	link         int // 1 + its index in renderer.links, or 0
	preformatted bool
}

func newRenderer(size int, n *Page) *renderer {
	return &renderer{shown: textbuf.NewWriter(size/4, textbuf.MaxText), hidden: textbuf.NewWriter(0, textbuf.MaxHidden), notes: n}
}

// walk reads what is inside a node.
func (r *renderer) walk(p *tree, parent *html.Node, around place) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type == html.TextNode {
			r.text(n.Data, &around)
		}
		if n.Type != html.ElementNode || n.Data == "style" {
			continue
		}
		t, at := lookupTag(n.Data), around
		p.restyle(&at.looks, n, t)
		l := at.looks.best()
		if l.gone() { // so a word goes on across it
			r.walk(p, n, at)
			continue
		}
		if l.boxed {
			r.separate(t)
		}
		r.element(t, n.Attr, &at)
		r.walk(p, n, at)
		if l.boxed {
			r.separate(t)
		}
	}
}

// flatten reads a draft tag by tag, with no tree and so with no styles.
func (r *renderer) flatten(markup string) {
	at := place{looks: plainLooks(nil)}
	for s := newScanner(markup); s.next(); {
		if s.tag.is(block | cell) {
			r.separate(s.tag)
		}
		switch {
		case s.starts():
			r.element(s.tag, s.attributes(), &at)
		case s.kind == html.TextToken && s.tag.name != "style":
			r.text(string(s.Text()), &at)
		case s.tag.name == "a":
			at.link = 0
		case s.tag.is(preformatted):
			at.preformatted = false
		}
	}
}

func (r *renderer) finish() {
	for i, l := range r.links {
		r.links[i].Text = textbuf.Clip(textbuf.OneLine(l.Text), maxLabel)
	}
	p := r.notes
	p.Text, p.Hidden, p.Links, p.CutText = r.shown.String(), r.hidden.String(), r.links, r.shown.Cut()
}

func (r *renderer) text(text string, at *place) {
	how, blank := at.looks.best().concealed, textbuf.TrimLeft(text) == ""
	switch {
	case blank && (how >= bySize || how == visible && !at.preformatted):
		r.shown.Space() // a blank is a gap in any colour
	case how == visible:
		r.shown.Add(text, at.preformatted)
		if at.link > 0 {
			if l := &r.links[at.link-1]; len(l.Text) < maxLabel {
				l.Text += textbuf.Clip(trimLeftToOne(text), maxLabel)
			}
		}
	default:
		before := r.hidden.Len()
		r.hidden.Add(text, false)
		r.hidden.Space()
		if r.hidden.Len() > before && how != r.noted {
			r.noted = how
			r.notes.note(how.feature())
		}
	}
}

// trimLeftToOne shortens the indentation before a text to one character.
func trimLeftToOne(s string) string { return s[max(0, len(s)-len(textbuf.TrimLeft(s))-1):] }

func (r *renderer) separate(t *tag) {
	if t.is(cell) {
		r.shown.Space()
	} else {
		r.shown.EndLine()
	}
}

// element reads what an element shows or links to apart from its content.
func (r *renderer) element(t *tag, attributes []html.Attribute, at *place) {
	at.preformatted = at.preformatted || t.is(preformatted)
	switch t.name {
	case "br":
		r.shown.Break()
	case "a":
		if r.addLink(attribute(attributes, "href"), "", false) {
			at.link = len(r.links)
		}
	case "area", "base":
		r.addLink(attribute(attributes, "href"), "", false)
	case "form":
		r.addLink(attribute(attributes, "action"), "", false)
	case "iframe", "embed":
		r.addLink(attribute(attributes, "src"), "", false)
	case "img":
		r.addLink(attribute(attributes, "src"), attribute(attributes, "alt"), true)
	case "body", "table", "td":
		r.addLink(attribute(attributes, "background"), "", true)
	case "input":
		if kind := strings.ToLower(attribute(attributes, "type")); kind == "submit" || kind == "button" {
			r.shown.Add(" "+attribute(attributes, "value")+" ", false)
		} else if kind == "password" {
			r.notes.note(PasswordForm)
		}
	}
}

func (r *renderer) addLink(url, text string, image bool) bool {
	url = textbuf.Clip(textbuf.Trim(url), maxURL)
	if url == "" || url[0] == '#' || len(r.links) == maxLinks {
		return false
	}
	if strings.HasPrefix(url, "data:") {
		url, _ = textbuf.CutAny(url, ";,")
	}
	if strings.ContainsAny(url, "\t\r\n") { // browsers skip these
		url = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(url)
	}
	r.links = append(r.links, Link{URL: textbuf.OneLine(url), Text: textbuf.Clip(text, 2*maxLabel), Image: image})
	return true
}
