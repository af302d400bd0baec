package htmltext

import (
	"math"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/css"
	"golang.org/x/image/colornames"

	"bayesmilter/mime/internal/textbuf"
)

// A color is alpha, red, green and blue, a byte each, or one of the values below.
type color uint32

const (
	inherited color = iota
	transparent
	currentColor
	unknownColor

	faintest color = 0x10000000 // what has less alpha is transparent
	black    color = 0xff000000
	white    color = 0xffffffff
)

// blendsInto reports whether text of this color cannot be read on paper.
func (c color) blendsInto(paper color) bool {
	if c < faintest || paper < black {
		return c == transparent && paper >= black
	}
	for shift := 0; shift < 24; shift += 8 {
		if d := int(c>>shift&0xff) - int(paper>>shift&0xff); d > 16 || d < -16 {
			return false
		}
	}
	return true
}

// rgba takes each channel from 0 to 1.
func rgba(red, green, blue, alpha float64) (c color) {
	for _, channel := range [...]float64{alpha, red, green, blue} {
		c = c<<8 | color(min(max(channel, 0), 1)*255+0.5)
	}
	if c < faintest {
		return transparent
	}
	return c
}

var isColorFunction = oneOf("rgb rgba hsl hsla hwb lab lch oklab oklch srgb color color-mix light-dark contrast-color")

var isSystemColor = oneOf("accentcolor accentcolortext activeborder activecaption activetext appworkspace background buttonborder " +
	"buttonface buttonhighlight buttonshadow buttontext canvas canvastext captiontext field fieldtext graytext highlight " +
	"highlighttext inactiveborder inactivecaption inactivecaptiontext infobackground infotext linktext mark marktext menu menutext " +
	"scrollbar selecteditem selecteditemtext threeddarkshadow threedface threedhighlight threedlightshadow threedshadow " +
	"visitedtext window windowframe windowtext")

func parseColor(v string) (c color, valid bool) {
	if digits, ok := strings.CutPrefix(v, "#"); ok {
		return hexColor(digits)
	}
	switch v {
	case "inherit", "unset":
		return inherited, true
	case "transparent":
		return transparent, true
	case "currentcolor":
		return currentColor, true
	case "rebeccapurple": // newer than the list of names
		return hexColor("663399")
	}
	if c, ok := colornames.Map[v]; ok {
		return black | color(c.R)<<16 | color(c.G)<<8 | color(c.B), true
	}
	if function, arguments, ok := strings.Cut(v, "("); ok {
		if channels, ok := strings.CutPrefix(arguments, "srgb "); ok && function == "color" {
			function, arguments = "srgb", channels
		}
		return functionColor(strings.TrimSuffix(function, "a"), splitArguments(arguments)), isColorFunction(function) || isForeignKeyword(v)
	}
	_, hashless := hexColor(v) // only some clients take it
	return unknownColor, hashless || isSystemColor(v) || isUnresolved(v)
}

func hexColor(digits string) (c color, valid bool) {
	n, err := strconv.ParseUint(digits, 16, 32)
	if len(digits) <= 4 { // each digit stands for two
		n = (n&0xf000<<12 | n&0xf00<<8 | n&0xf0<<4 | n&0xf) * 0x11
	}
	switch {
	case err != nil:
	case len(digits) == 3, len(digits) == 6:
		return black | color(n), true
	case len(digits) == 4, len(digits) == 8:
		return rgba(float64(n>>24)/255, float64(n>>16&0xff)/255, float64(n>>8&0xff)/255, float64(n&0xff)/255), true
	}
	return unknownColor, false
}

// wholes are what a number of each unit is a part of, in a color function.
var wholes = map[string]float64{"%": 100, "deg": 360, "grad": 400, "rad": 2 * math.Pi, "turn": 1}

func functionColor(function string, arguments []string) color {
	if len(arguments) != 3 && len(arguments) != 4 {
		return unknownColor
	}
	unitless := [4]float64{360, 100, 100, 1}
	switch function {
	case "rgb":
		unitless = [4]float64{255, 255, 255, 1}
	case "srgb", "oklab", "oklch":
		unitless = [4]float64{1, 1, 1, 1}
	case "lab", "lch":
		unitless[0] = 100
	}
	parts := [4]float64{3: 1}
	for i, argument := range arguments {
		if argument == "none" {
			argument = "0"
		}
		n, unit, ok := cutNumber(argument)
		whole := unitless[i]
		if unit != "" {
			whole = wholes[unit]
		}
		if !ok || whole == 0 {
			return unknownColor
		}
		parts[i] = float64(n) / whole
	}
	hue, second, third, alpha := parts[0]-math.Floor(parts[0]), min(max(parts[1], 0), 1), min(max(parts[2], 0), 1), parts[3]
	switch {
	case function == "rgb", function == "srgb", rgba(0, 0, 0, alpha) == transparent:
		return rgba(parts[0], second, third, alpha)
	case function == "hsl":
		red, green, blue := css.HSL2RGB(hue, second, third)
		return rgba(red, green, blue, alpha)
	case function == "hwb":
		red, green, blue := css.HSL2RGB(hue, 1, 0.5)
		pure, whiteness := max(0, 1-second-third), second/max(1, second+third)
		return rgba(red*pure+whiteness, green*pure+whiteness, blue*pure+whiteness, alpha)
	case parts[1] == 0 && (strings.HasSuffix(function, "lch") || strings.HasSuffix(function, "lab") && parts[2] == 0):
		return rgba(parts[0], parts[0], parts[0], alpha) // a gray, which is exact for black and white
	}
	return unknownColor
}

var isBackgroundKeyword = oneOf("none repeat no-repeat repeat-x repeat-y round space scroll fixed local left center right top bottom " +
	"auto cover contain border-box padding-box content-box initial")

// backgroundColor finds the color in a value such as "#fff none repeat". Any
// other is unknown, and so hides nothing.
func backgroundColor(v string) color {
	found := inherited
	for word := range words(v) {
		if word[0] != '#' && (isBackgroundKeyword(word) || word == "0" || isSize(word) && !isNumber(word)) || strings.HasSuffix(word, "%") {
			continue
		}
		c, ok := parseColor(word)
		if !ok || found != inherited {
			return unknownColor
		}
		found = c
	}
	return found
}

// attributeColor reads a color in an HTML attribute: a name, or digits that may
// lack their "#".
func attributeColor(v string) color {
	v = strings.ToLower(textbuf.Trim(v))
	if v == "" || v == "transparent" {
		return inherited
	}
	if len(v) == 6 && strings.Trim(v, "0123456789abcdef") == "" {
		v = "#" + v
	}
	if c, _ := parseColor(v); c >= black && !isFunction(v) {
		return c
	}
	return unknownColor
}
