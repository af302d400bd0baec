package htmltext

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
)

// A draft is a page on its way to the parser: its tags and text in order,
// without comments and scripts, and with attributes and style sheets read.
type draft struct {
	page      *Page
	tokens    []token
	elements  []*element
	sheets    []styleElement
	sheet     sheet
	doctype   string
	textBytes int

	styled       bool // the budget pays for reading its styles
	preformatted bool // somewhere, white space may be shown as it is
	openComment  int  // the length of a comment that never ends

	// body stands for the well-nested stretch that starts the body.
	body      token
	bodyStart int

	byTag        map[string]*element
	styles       map[string]*style // by the value of a style attribute
	keys         keyTable
	keyLists     []*key
	elementArena arena[element]
	styleArena   arena[style]
	scratch      style
	css          cssReader
	markup       bytes.Buffer // for the parser
}

type token struct {
	text    string // of an end tag, its name
	element *element
	kind    html.TokenType
	blank   bool

	// These are known of a start tag in a well-nested stretch.
	keepChildren bool
	inherits     need  // the parts of its look that reach some text
	end          int32 // the token that closes it
}

type styleElement struct{ text, media string }

var drafts = sync.Pool{New: func() any {
	return &draft{byTag: map[string]*element{}, styles: map[string]*style{}}
}}

// release lets the next page use the draft's memory, unless that is a lot.
func (d *draft) release() {
	if len(d.tokens) > 8000 || len(d.elements) > 1000 || len(d.keyLists) > 4000 {
		return
	}
	clear(d.tokens)
	clear(d.elements)
	clear(d.keyLists)
	clear(d.byTag)
	clear(d.styles)
	clear(d.sheet.rules)
	d.markup.Reset()
	*d = draft{
		tokens: d.tokens[:0], elements: d.elements[:0], keys: d.keys, keyLists: d.keyLists[:0],
		elementArena: d.elementArena.emptied(), styleArena: d.styleArena.emptied(),
		sheet: sheet{rules: d.sheet.rules[:0]},
		byTag: d.byTag, styles: d.styles, css: cssReader{buffer: d.css.buffer}, markup: d.markup,
	}
	drafts.Put(d)
}

func newDraft(markup string, p *Page, b *Budget) *draft {
	d, _ := drafts.Get().(*draft)
	b.bytes += len(markup)
	d.tokens = slices.Grow(d.tokens, strings.Count(markup, "<"))
	d.page, d.styled = p, b.bytes <= maxStyledBytes
	d.keys.reset()
	var roots rootTags
	templates := 0
	for s := newScanner(markup); s.next(); {
		switch s.kind {
		case html.CommentToken:
			if s.rest == "" && strings.HasPrefix(s.raw, "<!--") && !strings.HasSuffix(s.raw, "-->") {
				d.openComment = len(s.raw)
			}
		case html.DoctypeToken:
			if len(d.tokens) == 0 && d.doctype == "" {
				d.doctype = s.raw
			}
		case html.TextToken:
			d.addText(s, templates > 0)
		case html.EndTagToken:
			if s.name == "template" {
				templates = max(0, templates-1)
			}
			if t := standIn(s.tag, s.inSVG); t == s.tag || !s.tag.is(rawText) || !s.tag.is(unshown) {
				d.tokens = append(d.tokens, token{kind: s.kind, text: s.name, element: &t.bare})
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			if s.name == "template" {
				templates++
			}
			if s.name == "html" || s.name == "body" {
				roots.add(d, s)
			} else {
				d.addStartTag(s)
			}
		case html.ErrorToken:
		}
	}
	return d
}

func (d *draft) addText(s *scanner, inTemplate bool) {
	text := s.raw
	switch {
	case s.tag.name == "style":
		if kind := s.attributes.get("type"); !inTemplate && (kind == "" || strings.EqualFold(kind, "text/css")) {
			if s.inSVG {
				text = strings.Replace(text, cdata, "", 1)
			}
			d.sheets = append(d.sheets, styleElement{text, s.attributes.get("media")})
		}
		return
	case s.tag.is(unshown), s.tag.name == "iframe", len(d.tokens) == 0 && isBlank(text):
		return
	case s.inSVG && strings.HasPrefix(text, cdata):
		text = html.EscapeString(strings.TrimSuffix(text[len(cdata):], "]]>"))
	}
	blank := isBlank(text)
	if !blank {
		d.textBytes += len(text) + 1
	}
	// Text on both sides of a comment is one.
	if last := len(d.tokens) - 1; last >= 0 && d.tokens[last].kind == html.TextToken {
		blank = blank && d.tokens[last].blank
		d.tokens[last].blank = blank
	}
	d.tokens = append(d.tokens, token{kind: html.TextToken, text: text, blank: blank})
}

func (d *draft) addStartTag(s *scanner) {
	if s.name == "tr" && d.followsTableTag() {
		// The parser would imply it, but a pruned table never reaches the parser.
		d.tokens = append(d.tokens, token{kind: html.StartTagToken, element: d.impliedBody()})
	}
	e := d.element(s)
	d.preformatted = d.preformatted || e.tag.is(preformatted)
	d.tokens = append(d.tokens, token{kind: s.kind, element: e})
}

func (d *draft) followsTableTag() bool {
	for i := len(d.tokens) - 1; i >= 0; i-- {
		if t := &d.tokens[i]; t.kind != html.TextToken || !t.blank {
			return t.kind == html.StartTagToken && t.element.name == "table"
		}
	}
	return false
}

func (d *draft) impliedBody() *element {
	e := d.byTag[""]
	if e == nil {
		e = d.newElement(tags["tbody"], "tbody", nil)
		d.byTag[""] = e
	}
	return e
}

// rootTags gives the first html or body tag the attributes of those that repeat
// it, as a browser does.
type rootTags struct {
	first []int // tokens
	count int
}

func (r *rootTags) add(d *draft, s *scanner) {
	if r.count++; r.count > maxRoots {
		return
	}
	for _, at := range r.first {
		if first := &d.tokens[at]; first.element.name == s.name {
			both := newScanner(strings.TrimSuffix(first.element.raw, ">") + " " + s.raw[len("<")+len(s.name):])
			if both.next(); both.starts() {
				first.element = d.element(both)
			}
			return
		}
	}
	r.first = append(r.first, len(d.tokens))
	d.addStartTag(s)
}
