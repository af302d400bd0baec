package htmltext

import (
	"math"
	"strings"

	"golang.org/x/net/html"

	"bayesmilter/mime/internal/textbuf"
)

// A style holds the properties that decide whether text can be seen.
type style [propCount]setting

type property uint8

const (
	propDisplay property = iota
	propFontSize
	propColor
	propBackground

	// The rest are switches.
	propBackgroundImage
	propEffect // text or ground is painted in a way that we do not work out
	propAnimation
	propOverflow // hidden
	propPosition // it can be moved
	propAbsolute // out of the flow
	propRoom     // it has a size whatever the four below say
	propHeight   // next to nothing, as are the three below
	propMaxHeight
	propWidth
	propMaxWidth
	propVisibility // hidden
	propOpacity    // next to nothing
	propClip       // clipped away, as are the two below
	propClipPath
	propTransform
	propOffset // far off the page, as are the two below
	propMargin
	propIndent
	propCount
)

const (
	displayNone = iota + 1
	displayInline
	displayInlineBlock
	displayBlock
	displayTable
	displayOther
)

// A setting is a rank in the cascade above a value, so the greater one wins.
// Zero is unset.
type setting uint64

// A rank is one of these, plus a rule's specificity and position.
type rank uint32

const (
	rankAttribute rank = 1
	rankSheet     rank = 1 << 28
	rankInline    rank = 1 << 29
	rankImportant rank = 1 << 30
)

func (s setting) value() uint32 { return uint32(s) }
func (s setting) on() bool      { return s.value() == 1 }

// fontSize reads a size in pixels or, if negative, a multiple of the parent's.
func (s setting) fontSize(parent float32) float32 {
	size := math.Float32frombits(s.value())
	if size < 0 {
		return -size * parent
	}
	return size
}

func (s *style) set(p property, r rank, value uint32) {
	if rank(s[p]>>32) <= r {
		s[p] = setting(r)<<32 | setting(value)
	}
}

func (s *style) turn(p property, r rank, on bool) {
	if on {
		s.set(p, r, 1)
	} else {
		s.set(p, r, 0)
	}
}

func (s *style) merge(other *style) {
	for p := range s {
		s[p] = max(s[p], other[p])
	}
}

// ownStyle reads an element's style attribute and its older equivalents.
func ownStyle(t *tag, attributes []html.Attribute) (s style) {
	for _, a := range attributes {
		switch {
		case a.Key == "style":
			s.parse(stripComments(a.Val), rankInline)
		case a.Key == "hidden":
			s.set(propDisplay, rankAttribute, displayNone)
		case a.Key == "href" && t.name == "a":
			s.set(propColor, rankAttribute, uint32(unknownColor))
		case a.Key == "color" && t.name == "font", a.Key == "text" && t.name == "body":
			s.set(propColor, rankAttribute, uint32(attributeColor(a.Val)))
		case a.Key == "size" && t.name == "font":
			s.set(propFontSize, rankAttribute, math.Float32bits(normalFontSize))
		case a.Key == "bgcolor" && (t.is(tabular) || t.name == "body" || t.name == "marquee"):
			s.set(propBackground, rankAttribute, uint32(attributeColor(a.Val)))
		case a.Key == "background":
			s.turn(propBackgroundImage, rankAttribute, a.Val != "")
		}
	}
	return s
}

// parse reads declarations such as "color: red; display: none !important".
func (s *style) parse(declarations string, r rank) {
	for declarations != "" {
		var declaration string
		declaration, declarations = cutDeclaration(declarations)
		if name, value, ok := strings.Cut(declaration, ":"); ok {
			s.declare(strings.ToLower(textbuf.Trim(name)), value, r)
		}
	}
}

// cutDeclaration splits at the first semicolon outside quotes and brackets.
func cutDeclaration(s string) (declaration, rest string) {
	for i := 0; i < len(s); i++ {
		switch closer := s[i]; closer {
		case ';':
			return s[:i], s[i+1:]
		case '(':
			closer = ')'
			fallthrough
		case '"', '\'':
			n := strings.IndexByte(s[i+1:], closer)
			if n < 0 {
				return s, ""
			}
			i += n + 1
		}
	}
	return s, ""
}

func (s *style) declare(name, value string, r rank) {
	read := func() string {
		v, flag, _ := strings.Cut(strings.ToLower(value), "!")
		if textbuf.Trim(flag) == "important" {
			r |= rankImportant
		}
		return textbuf.Trim(v)
	}
	switch name {
	case "display":
		v := displayValue(read())
		s.set(propDisplay, r, v)
	case "font-size":
		if size, ok := parseFontSize(read()); ok {
			s.set(propFontSize, r, math.Float32bits(size))
		}
	case "font":
		if size, ok := shorthandFontSize(read()); ok {
			s.set(propFontSize, r, math.Float32bits(size))
		}
	case "color":
		c := parseColor(read())
		s.set(propColor, r, uint32(c))
	case "background", "background-color":
		// Whatever is more than a colour is unknown, and so hides nothing.
		v := read()
		s.set(propBackground, r, uint32(parseColor(v)))
		if strings.Contains(v, "url(") || strings.Contains(v, "gradient(") {
			s.turn(propBackgroundImage, r, true)
		}
	case "position":
		v := read()
		s.turn(propAbsolute, r, v == "absolute" || v == "fixed")
		s.turn(propPosition, r, v == "absolute" || v == "fixed" || v == "relative")

	// Each of these groups shares a switch, so none of a group may turn it off.
	case "text-shadow", "-webkit-text-fill-color", "-webkit-text-stroke", "filter", "mix-blend-mode", "all":
		if v := read(); v != "none" && v != "normal" {
			s.turn(propEffect, r, true)
		}
	case "box-shadow":
		if strings.Contains(read(), "inset") {
			s.turn(propEffect, r, true)
		}
	case "min-height", "min-width", "padding", "padding-top", "padding-bottom", "flex", "flex-grow":
		if strings.ContainsAny(read(), "123456789") {
			s.turn(propRoom, r, true)
		}
	case "margin-top":
		v := read()
		if s.turn(propMargin, r, isFarOff(v)); strings.HasPrefix(v, "-") {
			s.turn(propEffect, r, true) // it lies over what came before
		}
	default:
		if p, isOn := switchFor(name); isOn != nil {
			on := isOn(read())
			s.turn(p, r, on)
		}
	}
}

// switchFor returns the switch that a property sets, and the test of its value.
func switchFor(name string) (property, func(value string) bool) {
	switch name {
	case "background-image":
		return propBackgroundImage, func(v string) bool { return v != "none" }
	case "visibility":
		return propVisibility, func(v string) bool { return v == "hidden" || v == "collapse" }
	case "opacity":
		return propOpacity, isFaint
	case "overflow", "overflow-x", "overflow-y":
		return propOverflow, func(v string) bool { return v == "hidden" || v == "clip" }
	case "animation", "animation-name":
		return propAnimation, func(v string) bool { return v != "none" }
	case "height":
		return propHeight, isTiny
	case "max-height":
		return propMaxHeight, isTiny
	case "width":
		return propWidth, isTiny
	case "max-width":
		return propMaxWidth, isTiny
	case "clip":
		return propClip, leavesNothing
	case "clip-path":
		return propClipPath, leavesNothing
	case "transform":
		return propTransform, leavesNothing
	case "left", "top":
		return propOffset, isFarOff
	case "margin-left":
		return propMargin, isFarOff
	case "text-indent":
		return propIndent, isFarOff
	}
	return 0, nil
}
