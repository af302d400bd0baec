package htmltext

import (
	"slices"

	"golang.org/x/net/html"
)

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

// looks are a node's look on each screen, or one for all until a rule tells them
// apart. Newsletters show some text only on wide screens and some only on phones;
// text is hidden if no screen shows it.
type looks struct {
	on    [screenCount]look
	count int
}

// plainLooks are those of text that has no style.
var plainLooks = looks{on: [screenCount]look{{size: normalFontSize, ink: black, bodyInk: black, paper: white}}, count: 1}

// best returns the look that shows the most.
func (l *looks) best() *look {
	best := &l.on[0]
	for i := 1; i < l.count && best.concealed != visible; i++ {
		if how := l.on[i].concealed; how == visible || how > best.concealed {
			best = &l.on[i]
		}
	}
	return best
}

// enter turns the looks of an element's parent into its own.
func (l *looks) enter(n *node, quirks bool) {
	everywhere := !slices.ContainsFunc(n.rules, func(r *rule) bool { return r.screens != allScreens })
	for ; !everywhere && l.count < screenCount; l.count++ {
		l.on[l.count] = l.on[0]
	}
	var s style
	for i := range l.count {
		if i == 0 || !everywhere {
			s.cascade(n, 1<<i)
		}
		l.on[i].enter(n.element.tag, &s, quirks)
	}
}

// cascade makes the style that an element has on a screen.
func (s *style) cascade(n *node, screen screens) {
	if own := n.element.style; own != nil {
		*s = *own
	} else {
		*s = style{}
	}
	for _, r := range n.rules {
		if r.screens&screen != 0 {
			s.merge(&r.style)
		}
	}
	if s[propIndent].on() && n.first != nil && (n.first.next != nil || n.first.Type != html.TextNode) {
		s[propIndent] = 0 // it moves the first line alone
	}
}

func (l *look) enter(t *tag, s *style, quirks bool) {
	if l.gone() {
		return
	}
	if quirks && t.name == "table" { // it starts afresh from the body's font
		l.size, l.ink = normalFontSize, l.bodyInk
	}
	if t.is(selfStyled) {
		l.size, l.paper = normalFontSize, unknownColor
	}
	display := s[propDisplay].value()
	l.boxed = display == displayBlock || display != displayInline && t.is(block|cell)
	if s[propVisibility] != 0 {
		l.invisible = s[propVisibility].on()
	}
	if s[propFontSize] != 0 {
		l.size = s[propFontSize].fontSize(l.size)
	}
	if ink := color(s[propColor].value()); ink != inherited && ink != currentColor {
		l.ink = ink
	}
	if t.name == "body" {
		l.bodyInk = l.ink
	}
	if s[propAbsolute].on() { // it may lie over anything
		l.paper = unknownColor
	}
	if paper := color(s[propBackground].value()); paper == currentColor {
		l.paper = l.ink
	} else if paper != inherited && paper != transparent {
		l.paper = paper
	}
	if s[propBackgroundImage].on() || s[propEffect].on() {
		l.paper = unknownColor
	}
	l.concealed = l.concealment(t, s)
}

func (l *look) concealment(t *tag, s *style) concealment {
	// Sizes mean nothing to an inline element, and a cell grows to fit.
	display := s[propDisplay].value()
	box := l.boxed || display == displayInlineBlock || s[propAbsolute].on()
	sized := box && display != displayTable && !t.is(tabular)
	tiny := (s[propHeight].on() || s[propMaxHeight].on() || s[propWidth].on() || s[propMaxWidth].on()) && !s[propRoom].on()
	switch {
	case display == displayNone, t.is(unshown):
		return byDisplay
	case s[propAnimation].on():
		return visible
	case s[propOpacity].on(), s[propFilter].on():
		return byOpacity
	case s[propClipPath].on(), s[propAbsolute].on() && s[propClip].on(), box && s[propTransform].on(), sized && tiny && s[propOverflow].on():
		return byClipping
	case s[propPosition].on() && s[propOffset].on(), sized && (s[propMargin].on() || s[propIndent].on()):
		return byPosition
	case l.invisible:
		return byVisibility
	case l.size < smallestFont, tiny && t.name == "img":
		return bySize
	case l.ink.blendsInto(l.paper):
		return byColor
	}
	return visible
}
