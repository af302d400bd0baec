package htmltext

import (
	"math"
	"strings"

	"github.com/tdewolff/parse/v2/css"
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

	// These matter only together with one of those below.
	propPosition // it can be moved
	propRoom     // it has a size whatever the four below say
	propHeight   // next to nothing, as are the three below
	propMaxHeight
	propWidth
	propMaxWidth

	propAnimation
	propOverflow   // hidden
	propAbsolute   // out of the flow
	propVisibility // hidden
	propOpacity    // next to nothing, as is the one below
	propFilter
	propClip // clipped away, as are the two below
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

// parseAttribute reads declarations such as "color: red; display: none".
func (s *style) parseAttribute(r *cssReader) {
	for {
		text, end := r.statement()
		if end == css.LeftBraceToken {
			r.skipBlock()
			continue
		}
		if s.parse(text, rankInline); end == css.ErrorToken {
			return
		}
	}
}

// parse reads one declaration. Like a browser it ignores one that is not valid,
// so that "display: bogus" leaves "display: none" in force.
func (s *style) parse(declaration string, r rank) {
	colon := sizeBefore(declaration, ':')
	declare := properties.find(declaration[:colon])
	if declare == nil {
		declare = properties.find(foldValue(declaration[:colon]))
	}
	if declare == nil || colon == len(declaration) {
		return
	}
	value := declaration[colon+1:]
	if flag := sizeBefore(value, '!'); flag == len(value) {
		declare.apply(s, r, value)
	} else if foldValue(value[flag+1:]) == "important" {
		declare.apply(s, r|rankImportant, value[:flag])
	}
}

// A declarer applies the value of one CSS property.
type declarer func(s *style, r rank, value string)

func (declare declarer) apply(s *style, r rank, value string) {
	if value = foldValue(value); value != "" {
		declare(s, r, value)
	}
}

var properties = func() (all nameTable[declarer]) {
	for names, declare := range map[string]declarer{
		"display":                        valued(propDisplay, parseDisplay),
		"font-size":                      valued(propFontSize, parseFontSize),
		"font":                           valued(propFontSize, parseFont),
		"color":                          valued(propColor, parseColor),
		"background-color":               valued(propBackground, parseColor),
		"background":                     declareBackground,
		"position":                       declarePosition,
		"margin-top":                     declareTopMargin,
		"background-image":               switched(propBackgroundImage, isFunction, oneOf("none")),
		"animation animation-name":       switched(propAnimation, isSomething, oneOf("none")),
		"visibility":                     switched(propVisibility, oneOf("hidden collapse"), oneOf("visible")),
		"overflow overflow-x overflow-y": switched(propOverflow, oneOf("hidden clip"), oneOf("visible scroll auto overlay hidden clip")),
		"opacity":                        switched(propOpacity, isFaint, isNumber),
		"height":                         measured(propHeight, isTinyLength),
		"max-height":                     measured(propMaxHeight, isTinyLength),
		"width":                          measured(propWidth, isTinyLength),
		"max-width":                      measured(propMaxWidth, isTinyLength),
		"clip":                           switched(propClip, leavesNothing, oneOf("auto")),
		"clip-path":                      switched(propClipPath, leavesNothing, oneOf("none border-box padding-box content-box margin-box")),
		"transform":                      switched(propTransform, leavesNothing, oneOf("none")),
		"left top":                       measured(propOffset, isFarOffLength),
		"filter":                         declareFilter,
		"margin":                         declareMargin,
		"margin-left":                    measured(propMargin, isFarOffLength),
		"text-indent":                    measured(propIndent, isFarOffLength),

		// Each of these groups shares a switch, so none of a group may turn it off.
		"text-shadow -webkit-text-fill-color -webkit-text-stroke mix-blend-mode all": latched(propEffect, isSomething),
		"right bottom": latched(propOffset, isFarAhead),
		"box-shadow":   latched(propEffect, func(v string) bool { return strings.Contains(v, "inset") }),
		"min-height min-width padding padding-top padding-bottom flex flex-grow": latched(propRoom, hasAmount),
	} {
		for name := range strings.FieldsSeq(names) {
			all.add(name, declare)
		}
	}
	return all
}()

func valued[T ~uint32](p property, parse func(string) (T, bool)) declarer {
	return func(s *style, r rank, v string) {
		if value, valid := parse(v); valid {
			s.set(p, r, uint32(value))
		}
	}
}

// switched declares a switch by the values that turn it on, and the other valid
// ones.
func switched(p property, isOn, isOff func(string) bool) declarer {
	return func(s *style, r rank, v string) {
		if on := isOn(v); on || isOff(v) || isUnresolved(v) {
			s.turn(p, r, on)
		}
	}
}

// measured declares a switch that some lengths turn on.
func measured(p property, isOn func(pixels float32, v string) bool) declarer {
	return func(s *style, r rank, v string) {
		if n, ok := pixels(v); ok || isSizeKeyword(v) || isUnresolved(v) {
			s.turn(p, r, ok && isOn(n, v))
		}
	}
}

func latched(p property, isOn func(string) bool) declarer {
	return func(s *style, r rank, v string) {
		if isOn(v) {
			s.turn(p, r, true)
		}
	}
}

func declareBackground(s *style, r rank, v string) {
	s.set(propBackground, r, uint32(backgroundColor(v)))
	if strings.Contains(v, "url(") || strings.Contains(v, "gradient(") {
		s.turn(propBackgroundImage, r, true)
	}
}

func declarePosition(s *style, r rank, v string) {
	absolute := v == "absolute" || v == "fixed"
	if absolute || v == "relative" || v == "static" || v == "sticky" || isUnresolved(v) {
		s.turn(propAbsolute, r, absolute)
		s.turn(propPosition, r, absolute || v == "relative")
	}
}

func declareFilter(s *style, r rank, v string) {
	s.turn(propFilter, r, leavesNothing(v))
	latched(propEffect, isSomething)(s, r, v)
}

// declareMargin reads the shorthand for the top and the left side.
func declareMargin(s *style, r rank, v string) {
	if !strings.Contains(v, "-") {
		s.turn(propMargin, r, false)
		return
	}
	sides := strings.Fields(v)
	left := [...]int{0, 1, 1, 3}[min(len(sides), 4)-1]
	s.turn(propMargin, r, isFarOff(sides[0]) || isFarOff(sides[left]))
}

func declareTopMargin(s *style, r rank, v string) {
	if isSize(v) || isUnresolved(v) {
		s.turn(propMargin, r, isFarOff(v))
	}
	if strings.HasPrefix(v, "-") {
		s.turn(propEffect, r, true) // it lies over what came before
	}
}
