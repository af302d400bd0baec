package htmltext

import (
	"slices"

	"golang.org/x/net/html"

	"bayesmilter/mime/internal/textbuf"
)

// A renderer collects a page's text, hidden text and links.
type renderer struct {
	page          *Page
	shown, hidden *textbuf.Writer
	links         []Link
	altTexts      []string
	altBytes      int
	noted         concealment
}

// A place is where a node stands in the flow of the text.
type place struct {
	looks        looks
	link         int // 1 + its index in renderer.links, or 0
	preformatted bool
}

func newRenderer(p *Page, textBytes int) *renderer {
	return &renderer{page: p, shown: textbuf.NewWriter(textBytes, textbuf.MaxText), hidden: textbuf.NewWriter(0, textbuf.MaxHidden)}
}

// render reads a page from its tree.
func (p *Page) render(t *tree, textBytes int) {
	r := newRenderer(p, textBytes)
	r.walk(t, t.root, &place{looks: plainLooks})
	r.finish()
}

// flatten reads a page tag by tag, with no tree and so with no styles.
func (p *Page) flatten(tokens []token, textBytes int) {
	r, at := newRenderer(p, textBytes), place{looks: plainLooks}
	for _, t := range tokens {
		if t.kind == html.TextToken {
			r.text(html.UnescapeString(t.text), &at)
			continue
		}
		if t.element.tag.is(block | cell) {
			r.separate(t.element.tag)
		}
		switch {
		case t.kind != html.EndTagToken:
			r.element(t.element, &at)
		case t.text == "a":
			at.link = 0
		case t.element.tag.is(preformatted):
			at.preformatted = false
		}
	}
	r.finish()
}

func (r *renderer) finish() {
	// A picture's alternative comes last, where it cannot part a word.
	for _, alt := range r.altTexts {
		r.shown.EndLine()
		r.shown.Add(alt, false)
	}
	for i, l := range r.links {
		r.links[i].Text = textbuf.Clip(textbuf.OneLine(l.Text), maxLabel)
	}
	p := r.page
	p.Text, p.Hidden, p.Links, p.CutText = r.shown.String(), r.hidden.String(), r.links, r.shown.Cut()
}

// walk reads what is inside a node.
func (r *renderer) walk(t *tree, parent *node, around *place) {
	var at place // declared in the loop, it would go on the heap
	for n := parent.first; n != nil; n = n.next {
		if n.Type == html.TextNode {
			r.textWithGaps(n.Data, around)
		}
		e := n.element
		if e == nil {
			continue
		}
		at = *around
		at.looks.enter(n, t.quirks)
		l := at.looks.best()
		if l.gone() { // so a word goes on across it
			r.unseenElement(e)
			r.walk(t, n, &at)
			continue
		}
		if l.boxed {
			r.separate(e.tag)
		}
		r.element(e, &at)
		r.walk(t, n, &at)
		if l.boxed {
			r.separate(e.tag)
		}
	}
}

func (r *renderer) textWithGaps(text string, at *place) {
	from := 0
	for i := range len(text) {
		gap := text[i]
		if gap < gapInline {
			continue
		}
		r.text(text[from:i], at)
		switch from = i + 1; {
		case gap == gapInline, at.looks.best().gone():
		case gap == gapBlank:
			r.text(" ", at)
		case gap == gapCell:
			r.shown.Space()
		default:
			r.shown.EndLine()
		}
	}
	r.text(text[from:], at)
}

func (r *renderer) text(text string, at *place) {
	if text == "" {
		return
	}
	how := at.looks.best().concealed
	switch {
	case isBlank(text) && (how >= bySize || how == visible && !at.preformatted):
		r.shown.Space() // a blank is a gap in any color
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
			r.page.note(how.feature())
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
func (r *renderer) element(e *element, at *place) {
	at.preformatted = at.preformatted || e.tag.is(preformatted)
	if r.addLink(e) && e.name == "a" {
		at.link = len(r.links)
	}
	switch {
	case e.tag.name == "br":
		r.shown.Break()
	case e.password:
		r.page.note(PasswordForm)
	case e.label == "":
	case !e.image:
		r.shown.Add(" "+e.label+" ", false)
	case at.looks.best().concealed == visible && r.altBytes < maxAltText && !slices.Contains(r.altTexts, e.label):
		alt := textbuf.Clip(e.label, maxAltText-r.altBytes)
		r.altTexts, r.altBytes = append(r.altTexts, alt), r.altBytes+len(e.label)
	}
}

// unseenElement reads what works although it is not shown: a picture is still
// fetched, a refresh still leads away, and a script may bring out a form.
func (r *renderer) unseenElement(e *element) {
	if e.name == "img" || e.name == "meta" {
		r.addLink(e)
	}
	if e.password {
		r.page.note(PasswordForm)
	}
}

func (r *renderer) addLink(e *element) bool {
	if e.url == "" || len(r.links) == maxLinks {
		return false
	}
	l := Link{URL: e.url, Image: e.image}
	if e.image {
		l.Text = textbuf.Clip(e.label, 2*maxLabel)
	}
	r.links = append(r.links, l)
	return true
}
