package mime

import "golang.org/x/net/html"

// A concealment is the way in which text is kept out of sight.
type concealment uint8

const (
	visible concealment = iota

	// These take an element away with all that is in it.
	byDisplay
	byOpacity
	byClipping
	byPosition

	// These are inherited, and an element inside may undo them.
	byVisibility
	bySize
	byColor
)

func (c concealment) feature() string {
	return [...]string{"", "hidden:display", "hidden:opacity", "hidden:clipping", "hidden:position",
		"hidden:visibility", "hidden:size", "hidden:color"}[c]
}

const (
	normalFontSize = 16
	smallestFont   = 2.5 // pixels
)

// A look is how a node is shown.
type look struct {
	concealed  concealment
	boxed      bool // it starts a line or a cell
	invisible  bool
	size       float32
	ink, paper color
	bodyInk    color
}

// gone reports whether the element is taken away with all that is in it.
func (l *look) gone() bool { return l.concealed != visible && l.concealed < byVisibility }

// looks are a node's look on each screen. Newsletters show some text only on
// wide screens and some only on phones; text is hidden if neither shows it.
type looks struct{ wide, narrow look }

var (
	plainLook  = look{size: normalFontSize, ink: black, bodyInk: black, paper: white}
	plainLooks = looks{plainLook, plainLook}
)

// best returns the look that shows the most.
func (l *looks) best() *look {
	if l.wide.concealed != visible && (l.narrow.concealed == visible || l.narrow.concealed > l.wide.concealed) {
		return &l.narrow
	}
	return &l.wide
}

// restyle turns the looks of an element's parent into its own.
func (p *page) restyle(l *looks, n *html.Node, t *tag) {
	wide := ownStyle(t, n.Attr)
	narrow := wide
	for _, r := range p.matches[n] {
		if r.screens&wideScreen != 0 {
			wide.merge(&r.style)
		}
		if r.screens&narrowScreen != 0 {
			narrow.merge(&r.style)
		}
	}
	l.wide.enter(t, &wide, p.quirks)
	l.narrow.enter(t, &narrow, p.quirks)
}

func (l *look) enter(t *tag, s *style, quirks bool) {
	if l.gone() {
		return
	}
	if quirks && t.name == "table" { // it starts afresh from the body's font
		l.size, l.ink = normalFontSize, l.bodyInk
	}
	display := s[propDisplay].value()
	l.boxed = display == displayBlock || display != displayInline && t.is(block|cell)
	if s[propVisibility] != 0 {
		l.invisible = s[propVisibility].on()
	}
	if s[propFontSize] != 0 {
		l.size = s[propFontSize].fontSize(l.size)
	}
	if ink := color(s[propColor].value()); ink != inherited {
		l.ink = ink
	}
	if t.name == "body" {
		l.bodyInk = l.ink
	}
	if paper := color(s[propBackground].value()); paper != inherited && paper != transparent {
		l.paper = paper
	}
	if s[propBackgroundImage].on() {
		l.paper = unknownColor
	}

	// Sizes mean nothing to an inline element, and a cell grows to fit.
	sized := (l.boxed || display == displayInlineBlock || s[propPosition].on()) && !t.is(tabular)
	switch {
	case display == displayNone, t.is(unshown):
		l.concealed = byDisplay
	case s[propOpacity].on():
		l.concealed = byOpacity
	case s[propClip].on(), sized && s[propOverflow].on() && (s[propHeight].on() || s[propMaxHeight].on() || s[propWidth].on() || s[propMaxWidth].on()):
		l.concealed = byClipping
	case s[propPosition].on() && s[propOffset].on(), s[propMargin].on(), sized && s[propIndent].on():
		l.concealed = byPosition
	case l.invisible:
		l.concealed = byVisibility
	case l.size < smallestFont:
		l.concealed = bySize
	case l.ink.blendsInto(l.paper):
		l.concealed = byColor
	default:
		l.concealed = visible
	}
}
