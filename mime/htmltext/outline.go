package htmltext

import (
	"bytes"
	"strings"
	"sync"

	"golang.org/x/net/html"
)

// An outline is a page on its way to the parser: its tags and text in order,
// without comments and scripts, and with attributes and style sheets read.
type outline struct {
	page      *Page
	tokens    []token
	elements  []*element
	tbody     *element // for those that are implied
	sheets    []styleElement
	sheet     sheet
	doctype   string
	textBytes int
	noted     [maxTagNumber + 1]bool // the tags that the page's Structure has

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
	nodeArena    arena[node]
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

var outlines = sync.Pool{New: func() any {
	return &outline{byTag: map[string]*element{}, styles: map[string]*style{}}
}}

// release lets the next page use the outline's memory, unless that is a lot.
func (o *outline) release() {
	if len(o.tokens) > 8000 || len(o.elements) > 1000 || len(o.keyLists) > 4000 {
		return
	}
	clear(o.tokens)
	clear(o.elements)
	clear(o.keyLists)
	clear(o.byTag)
	clear(o.styles)
	clear(o.sheet.rules)
	o.markup.Reset()
	*o = outline{
		tokens: o.tokens[:0], elements: o.elements[:0], keys: o.keys, keyLists: o.keyLists[:0],
		elementArena: o.elementArena.emptied(), styleArena: o.styleArena.emptied(), nodeArena: o.nodeArena.emptied(),
		sheet: sheet{rules: o.sheet.rules[:0]},
		byTag: o.byTag, styles: o.styles, css: cssReader{buffer: o.css.buffer}, markup: o.markup,
	}
	outlines.Put(o)
}

func newOutline(markup string, p *Page, b *Budget) *outline {
	o, _ := outlines.Get().(*outline)
	b.bytes += len(markup)
	o.page, o.styled = p, b.bytes <= maxStyledBytes
	o.keys.reset()
	var roots rootTags
	templates := 0
	s := &scanner{rest: markup, tag: unknownTag, known: o.byTag, attributes: make(attributes, 0, 16)}
	for s.next() {
		switch s.kind {
		case html.CommentToken:
			if s.rest == "" && strings.HasPrefix(s.raw, "<!--") && !strings.HasSuffix(s.raw, "-->") {
				o.openComment = len(s.raw)
			}
		case html.DoctypeToken:
			if len(o.tokens) == 0 && o.doctype == "" {
				o.doctype = s.raw
			}
		case html.TextToken:
			o.addText(s, templates > 0)
		case html.EndTagToken:
			if s.name == "template" {
				templates = max(0, templates-1)
			}
			if t := standIn(s.tag, s.inSVG); t == s.tag || !s.tag.is(rawText) || !s.tag.is(unshown) {
				o.tokens = append(o.tokens, token{kind: s.kind, text: s.name, element: &t.bare})
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			if s.name == "template" {
				templates++
			}
			if s.name == "html" || s.name == "body" {
				roots.add(o, s)
			} else {
				o.addStartTag(s)
			}
		case html.ErrorToken:
		}
	}
	return o
}

func (o *outline) addText(s *scanner, inTemplate bool) {
	text, blank := s.raw, s.indent == len(s.raw)
	switch {
	case s.tag.name == "style":
		if kind := s.attributes.get("type"); !inTemplate && (kind == "" || strings.EqualFold(kind, "text/css")) {
			if s.inSVG {
				text = strings.Replace(text, cdata, "", 1)
			}
			o.sheets = append(o.sheets, styleElement{text, s.attributes.get("media")})
		}
		return
	case s.tag.is(unshown), s.tag.name == "iframe", len(o.tokens) == 0 && blank:
		return
	case s.inSVG && strings.HasPrefix(text, cdata):
		text = html.EscapeString(strings.TrimSuffix(text[len(cdata):], "]]>"))
		blank = isBlank(text)
	}
	if !blank {
		o.textBytes += len(text) + 1
	}
	// Text on both sides of a comment is one.
	if last := len(o.tokens) - 1; last >= 0 && o.tokens[last].kind == html.TextToken {
		blank = blank && o.tokens[last].blank
		o.tokens[last].blank = blank
	}
	o.tokens = append(o.tokens, token{kind: html.TextToken, text: text, blank: blank})
}

func (o *outline) addStartTag(s *scanner) {
	if s.name == "tr" && o.followsTableTag() {
		// The parser would imply it, but a pruned table never reaches the parser.
		o.tokens = append(o.tokens, token{kind: html.StartTagToken, element: o.impliedBody()})
	}
	e := o.element(s)
	o.preformatted = o.preformatted || e.tag.is(preformatted)
	o.tokens = append(o.tokens, token{kind: s.kind, element: e})
}

func (o *outline) followsTableTag() bool {
	for i := len(o.tokens) - 1; i >= 0; i-- {
		if t := &o.tokens[i]; t.kind != html.TextToken || !t.blank {
			return t.kind == html.StartTagToken && t.element.name == "table"
		}
	}
	return false
}

func (o *outline) impliedBody() *element {
	if o.tbody == nil {
		o.tbody = o.newElement(lookupTag("tbody"), "tbody", nil)
	}
	return o.tbody
}

// rootTags gives the first html or body tag the attributes of those that repeat
// it, as a browser does.
type rootTags struct {
	first []int // tokens
	count int
}

func (r *rootTags) add(o *outline, s *scanner) {
	if r.count++; r.count > maxRoots {
		return
	}
	for _, at := range r.first {
		if first := &o.tokens[at]; first.element.name == s.name {
			both := newScanner(strings.TrimSuffix(first.element.raw, ">") + " " + s.raw[len("<")+len(s.name):])
			if both.next(); both.starts() {
				first.element = o.element(both)
			}
			return
		}
	}
	r.first = append(r.first, len(o.tokens))
	o.addStartTag(s)
}
