package htmltext

import (
	"math"
	"strings"

	"golang.org/x/net/html"

	"bayesmilter/internal/link"
	"bayesmilter/mime/internal/textbuf"
)

// An element is what a start tag says. Equal tags share one, and the parser
// gets its number in place of its attributes.
type element struct {
	tag     *tag
	name    string
	raw     string
	kind    html.TokenType
	number  int
	style   *style // from its attributes; nil if they say nothing
	keys    []*key
	needs   need
	ownLook need // the parts of needLook that its attributes set

	url      string
	image    bool   // url is a picture's
	label    string // a button's text or a picture's alternative
	password bool
}

// element returns the element of the scanner's start tag.
func (o *outline) element(s *scanner) *element {
	if s.repeats != nil {
		return s.repeats
	}
	e := o.newElement(standIn(s.tag, s.inSVG), s.name, s.attributes)
	e.raw, e.kind = s.raw, s.kind
	s.remember(e)
	if !o.noted[s.tag.number] {
		o.noted[s.tag.number] = true
		o.page.note(s.tag.feature)
	}
	if len(s.attributes) > 0 {
		e.readContent(s.attributes)
		if o.styled {
			e.style = o.ownStyle(e.tag, s.attributes)
		}
	}
	if e.style != nil {
		e.needs = e.style.needs()
		e.ownLook = e.needs & needLook
	}
	if e.url != "" || e.label != "" || e.password || e.name == "br" {
		e.needs |= needNode
	}
	return e
}

func (o *outline) newElement(t *tag, name string, all attributes) *element {
	from := len(o.keyLists)
	if o.styled {
		o.keyLists = o.keys.appendKeys(o.keyLists, name, all)
	}
	e := o.elementArena.next()
	e.tag, e.name, e.number, e.keys = t, name, len(o.elements), o.keyLists[from:]
	o.elements = append(o.elements, e)
	return e
}

// readContent reads what an element shows or links to by its attributes.
func (e *element) readContent(all attributes) {
	var address string
	switch e.tag.name {
	case "a", "area", "base", "image":
		if address = all.get("href"); address == "" {
			address = all.get("xlink:href")
		}
		if e.image = e.name == "image"; e.image && address == "" {
			address = all.get("src")
		}
	case "form":
		address = all.get("action")
	case "iframe", "embed":
		address = all.get("src")
	case "meta":
		if strings.EqualFold(textbuf.Trim(all.get("http-equiv")), "refresh") {
			address = refreshAddress(all.get("content"))
		}
	case "img":
		address, e.image, e.label = all.get("src"), true, textbuf.Trim(all.get("alt"))
	case "body", "table", "td":
		address, e.image = all.get("background"), true
	case "input":
		switch strings.ToLower(all.get("type")) {
		case "submit", "button":
			e.label = all.get("value")
		case "password":
			e.password = true
		}
	}
	e.url = cleanAddress(address)
}

// refreshAddress finds the address in a value such as "0; url='https://…'".
func refreshAddress(content string) string {
	address := strings.TrimLeft(content, "0123456789.;, \t\r\n\f")
	if hasPrefixFold(address, "url") {
		if after, ok := strings.CutPrefix(textbuf.TrimLeft(address[len("url"):]), "="); ok {
			address = after
		}
	}
	return strings.Trim(address, "'\" \t\r\n\f")
}

func cleanAddress(address string) string {
	if address = link.Clean(address); address == "" || address[0] == '#' {
		return ""
	}
	if hasPrefixFold(address, "data:") {
		address, _ = textbuf.CutAny(address, ";,")
	}
	return textbuf.OneLine(link.Shorten(address, maxURL))
}

// ownStyle reads an element's style attribute and its older equivalents.
func (o *outline) ownStyle(t *tag, all attributes) *style {
	s := &o.scratch
	*s = style{}
	var declarations string
	for i := len(all) - 1; i >= 0; i-- { // of two with one name, the first counts
		switch name, value := all[i].name, all[i].value; {
		case name == "style":
			declarations = value
		case name == "hidden":
			s.set(propDisplay, rankAttribute, displayNone)
		case name == "href" && t.name == "a":
			s.set(propColor, rankAttribute, uint32(unknownColor))
		case name == "color" && t.name == "font", name == "text" && t.name == "body":
			s.set(propColor, rankAttribute, uint32(attributeColor(unescapeValue(value))))
		case name == "size" && t.name == "font":
			s.set(propFontSize, rankAttribute, math.Float32bits(normalFontSize))
		case name == "bgcolor" && (t.is(tabular) || t.name == "body" || t.name == "marquee"):
			s.set(propBackground, rankAttribute, uint32(attributeColor(unescapeValue(value))))
		case name == "background":
			s.turn(propBackgroundImage, rankAttribute, value != "")
		case (name == "width" || name == "height") && t.name == "img",
			t.is(drawn) && (name == "display" || name == "visibility" || name == "opacity"):
			properties.find(name).apply(s, rankAttribute, value)
		}
	}
	inline := o.styles[declarations]
	if inline == nil && declarations != "" {
		inline = o.styleArena.next()
		o.css.reset(unescapeValue(declarations))
		inline.parseAttribute(&o.css)
		o.styles[declarations] = inline
	}
	if *s == (style{}) {
		return inline
	}
	merged := o.styleArena.next()
	*merged = *s
	if inline != nil {
		merged.merge(inline)
	}
	return merged
}
