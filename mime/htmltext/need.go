package htmltext

import "slices"

// A need is a set of reasons for which an element may have to be in the tree.
type need uint16

const (
	// It sets one of these, which matters if some text inherits it.
	needSize need = 1 << iota
	needInk
	needPaper

	// What it sets may be "inherit", or a multiple of the parent's.
	passesSize
	passesInk
	passesPaper

	needAncestors // its background is the color of its text
	needIfInline  // "display: block"
	needIfBlock   // "display: inline"
	needHiding    // its style may hide or show it
	needNode      // it is a link, say, or a selector looks for it around another
	needChildren  // as in "td > p"
	needSiblings  // as in "p + p"
	needNumber    // a rule may match it, which alone changes nothing

	needLook = needSize | needInk | needPaper
)

// needs tells why an element of this style has to be in the tree.
func (s *style) needs() (needs need) {
	add := func(n need, condition bool) {
		if condition {
			needs |= n
		}
	}
	ink, paper, image := color(s[propColor].value()), color(s[propBackground].value()), s[propBackgroundImage]
	add(needSize, s[propFontSize] != 0)
	add(needInk, s[propColor] != 0)
	add(needPaper, s[propBackground] != 0 || image != 0 || s[propEffect] != 0)
	add(passesSize, s[propFontSize].fontSize(0) != s[propFontSize].fontSize(1))
	add(passesInk, s[propColor] != 0 && (ink == inherited || ink == currentColor))
	add(passesPaper, s[propBackground] != 0 && paper < unknownColor || image != 0 && !image.on())
	add(needAncestors, paper == currentColor)
	add(needIfInline, s[propDisplay].value() == displayBlock)
	add(needIfBlock, s[propDisplay].value() == displayInline)
	add(needHiding, s[propDisplay].value() == displayNone || s[propVisibility] != 0 || slices.ContainsFunc(s[propAnimation:], setting.on))
	add(needChildren, s[propIndent].on())
	return needs
}

// overrides returns the parts of its parent's look that surely do not reach an
// element's content.
func (e *element) overrides() need { return e.ownLook &^ (e.needs / passesSize) }

// laidOut reports whether styles may change if and where an element is shown.
func (e *element) laidOut() bool {
	if e.tag.is(block | cell) {
		return e.needs&(needHiding|needIfBlock) != 0
	}
	return e.needs&(needHiding|needIfInline) != 0 || e.label != ""
}

// needed reports whether a start tag in a well-nested stretch has to stay.
func (t *token) needed(parent *token) bool {
	e := t.element
	return e.needs&(needNode|needChildren|t.inherits) != 0 || e.laidOut() ||
		t.keepChildren || parent.keepChildren || parent.element.needs&needChildren != 0
}
