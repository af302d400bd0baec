package mime

import "slices"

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
}

// findHidden works out the look of every node. Newsletters show some text only
// on wide screens and some only on phones; text is hidden if neither shows it.
func (p *page) findHidden(b *budget) {
	p.looks = append(p.looks[:0], make([]look, len(p.nodes))...)
	if !p.mayHide {
		p.rules = nil // no need to match them
	}
	matches := p.matchRules(b)
	p.layOut(p.looks, matches, wideScreen)
	if !slices.ContainsFunc(matches, func(m match) bool { return m.rule.screens != allScreens }) {
		return
	}
	narrow := make([]look, len(p.nodes))
	p.layOut(narrow, matches, narrowScreen)
	for i, l := range narrow {
		if wide := p.looks[i].concealed; wide != visible && (l.concealed == visible || l.concealed > wide) {
			p.looks[i] = l
		}
	}
}

// layOut fills in looks. The matches are in the order of their nodes.
func (p *page) layOut(looks []look, matches []match, screen screens) {
	around := look{size: normalFontSize, ink: black, paper: white}
	for i := range p.nodes {
		n := &p.nodes[i]
		if i > 0 {
			around = looks[n.parent]
		}
		if n.tag == nil {
			looks[i] = around
			continue
		}
		s := p.styles[n.style]
		for ; len(matches) > 0 && int(matches[0].node) == i; matches = matches[1:] {
			if r := matches[0].rule; r.screens&screen != 0 {
				s.merge(&r.style)
			}
		}
		if n.tag.name == "table" && !p.doctype {
			// In quirks mode a table starts afresh from the body's font.
			around.size, around.ink = normalFontSize, looks[bodyNode].ink
		}
		looks[i] = around.inside(n.tag, &s)
	}
}

// inside returns the look of an element within one that looks like l.
func (l look) inside(t *tag, s *style) look {
	if l.concealed != visible && l.concealed < byVisibility {
		return l
	}
	display := s[propDisplay].value()
	l.boxed = display == displayBlock || display != displayInline && t.is(block|cell|item)
	if s[propVisibility] != 0 {
		l.invisible = s[propVisibility].on()
	}
	if s[propFontSize] != 0 {
		l.size = s[propFontSize].fontSize(l.size)
	}
	if ink := color(s[propColor].value()); ink != inherited {
		l.ink = ink
	}
	if paper := color(s[propBackground].value()); paper != inherited && paper != transparent {
		l.paper = paper
	}
	if s[propBackgroundImage].on() {
		l.paper = unknownColor
	}

	// Sizes mean nothing to an inline element, and a cell grows to fit.
	sized := (l.boxed || display == displayInlineBlock || s[propPosition].on()) && !t.is(tablePart) && t.name != "table"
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
	return l
}
