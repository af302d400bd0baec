package mime

import (
	"strings"
	"sync"

	"golang.org/x/net/html"
)

var pages = sync.Pool{New: func() any { return new(page) }}

// htmlContent reduces markup to what a person sees.
func htmlContent(markup string, b *budget, n *notes) content {
	c, openComment := readPage(markup, b, n)
	if c.blank() && openComment > 0 {
		// Older clients end a comment that is never closed at the next ">".
		at := len(markup) - openComment
		c, _ = readPage(markup[:at]+strings.ReplaceAll(markup[at:], "<!--", "<!"), b, n)
	}
	return c
}

// readPage also returns the length of a comment that is open at the end.
func readPage(markup string, b *budget, n *notes) (c content, openComment int) {
	p := pages.Get().(*page)
	defer p.release()
	p.parse(markup, n)
	p.findHidden(b)
	if p.cut {
		n.limits.add(limitMarkup)
	}
	c = p.render(len(markup), n)
	if c.blank() && c.hidden != "" {
		// Nobody sends a blank page: the sender counts on a client that
		// ignores the style.
		clear(p.looks)
		c = p.render(len(markup), n)
	}
	return c, p.openComment
}

func (p *page) release() {
	if cap(p.nodes) > maxNodes/4 || cap(p.attributes) > maxNodes/4 {
		return
	}
	clear(p.nodes) // they point into the markup
	clear(p.attributes)
	*p = page{nodes: p.nodes[:0], attributes: p.attributes[:0], styles: p.styles[:0], open: p.open[:0], looks: p.looks[:0], places: p.places}
	pages.Put(p)
}

// A place is where a node stands in the flow of the text.
type place struct {
	box          int32 // the nearest block or cell around it
	link         int32 // 1 + its index in renderer.links, or 0
	preformatted bool
}

type renderer struct {
	*page
	shown, hidden *textWriter
	box           int32 // where the last shown text was
	links         []Link
}

func (p *page) render(size int, n *notes) content {
	r := renderer{page: p, shown: newTextWriter(size/4, maxText), hidden: newTextWriter(0, maxHidden)}
	p.places = append(p.places[:0], make([]place, len(p.nodes))...)
	var noted concealment
	for i := bodyNode; i < len(p.nodes); i++ {
		node, how := &p.nodes[i], p.looks[i].concealed
		r.places[i] = r.places[node.parent]
		switch {
		case node.tag != nil:
			r.element(int32(i), how)
		case how == visible:
			r.text(node.text, r.places[i])
		case trimLeft(node.text) == "" && how >= bySize:
			r.shown.space() // a blank is a gap in any colour
		default:
			before := r.hidden.Len()
			r.hidden.write(html.UnescapeString(node.text), false)
			r.hidden.space()
			if r.hidden.Len() > before && how != noted {
				noted = how
				n.structure.add(how.feature())
			}
		}
	}
	c := content{text: r.shown.String(), hidden: r.hidden.String(), cut: r.shown.cut, html: true}
	for _, l := range r.links {
		l.Text = clip(oneLine(l.Text), maxLabel)
		c.addLink(l)
	}
	return c
}

func (r *renderer) text(text string, at place) {
	if !at.preformatted && trimLeft(text) == "" {
		r.shown.space()
		return
	}
	if at.box != r.box {
		r.box = at.box
		r.separate(r.nodes[at.box].tag)
	}
	text = html.UnescapeString(text)
	r.shown.write(text, at.preformatted)
	if at.link > 0 {
		if l := &r.links[at.link-1]; len(l.Text) < maxLabel {
			l.Text += clip(trimLeftToOne(text), maxLabel)
		}
	}
}

// trimLeftToOne shortens the indentation before a text to one character.
func trimLeftToOne(s string) string { return s[max(0, len(s)-len(trimLeft(s))-1):] }

func (r *renderer) separate(t *tag) {
	if t.is(cell) {
		r.shown.space()
	} else {
		r.shown.lineBreak()
	}
}

func (r *renderer) element(i int32, how concealment) {
	n, at := &r.nodes[i], &r.places[i]
	at.preformatted = at.preformatted || n.tag.is(preformatted)
	if how != visible && how < byVisibility {
		return // it takes no room, so a word goes on across it
	}
	if r.looks[i].boxed {
		at.box = i
		r.separate(n.tag)
	}
	attributes := r.attributesOf(n)
	switch n.tag.name {
	case "br":
		r.shown.breaks++
	case "a":
		if r.addLink(attribute(attributes, "href"), "", false) {
			at.link = int32(len(r.links))
		}
	case "area", "base":
		r.addLink(attribute(attributes, "href"), "", false)
	case "form":
		r.addLink(attribute(attributes, "action"), "", false)
	case "iframe", "frame", "embed":
		r.addLink(attribute(attributes, "src"), "", false)
	case "img":
		r.addLink(attribute(attributes, "src"), attribute(attributes, "alt"), true)
	case "body", "table", "td":
		r.addLink(attribute(attributes, "background"), "", true)
	case "input":
		if kind := strings.ToLower(attribute(attributes, "type")); kind == "submit" || kind == "button" {
			r.shown.write(" "+attribute(attributes, "value")+" ", false)
		}
	}
}

func (r *renderer) addLink(url, text string, image bool) bool {
	url = clip(trim(url), maxURL)
	if url == "" || url[0] == '#' || len(r.links) == 10*maxLinks {
		return false
	}
	if strings.HasPrefix(url, "data:") {
		url, _ = cutAny(url, ";,")
	}
	if strings.ContainsAny(url, "\t\r\n") { // browsers skip these
		url = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(url)
	}
	r.links = append(r.links, Link{URL: oneLine(url), Text: clip(text, 2*maxLabel), Image: image})
	return true
}
