package htmltext

import (
	"strconv"
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

func displayValue(v string) uint32 {
	switch v {
	case "none":
		return displayNone
	case "inline", "contents":
		return displayInline
	case "inline-block":
		return displayInlineBlock
	case "block", "flex", "grid", "list-item":
		return displayBlock
	case "table", "inline-table", "table-row", "table-cell":
		return displayTable
	}
	return displayOther
}

func cutNumber(v string) (n float32, unit string, ok bool) {
	i := 0
	for i < len(v) && (v[i]-'0' <= 9 || v[i] == '.' || v[i] == '-' || v[i] == '+') {
		i++
	}
	if i == 0 {
		return 0, "", false
	}
	f, err := strconv.ParseFloat(v[:i], 32)
	return float32(f), v[i:], err == nil
}

// pixels reads a length. A percentage is taken as that many pixels, which is
// near enough to tell nothing from something.
func pixels(v string) (float32, bool) {
	n, unit, ok := cutNumber(v)
	switch unit {
	case "", "px", "%":
	case "pt":
		n *= 4.0 / 3
	case "mm", "vw", "vh":
		n *= 4
	case "em", "rem", "pc":
		n *= normalFontSize
	case "ex", "ch":
		n *= normalFontSize / 2
	case "cm":
		n *= 38
	case "in":
		n *= 96
	default:
		return 0, false
	}
	return n, ok
}

func isTiny(v string) bool {
	n, ok := pixels(v)
	return ok && (n == 0 || n > 0 && n <= 1 && !strings.HasSuffix(v, "%"))
}

func isFarOff(v string) bool {
	n, ok := pixels(v)
	return ok && n <= -900
}

func isFaint(v string) bool {
	n, unit, ok := cutNumber(v)
	return ok && (unit == "" && n <= 0.05 || unit == "%" && n <= 5)
}

func leavesNothing(v string) bool {
	function, arguments, _ := strings.Cut(v, "(")
	numbers := splitArguments(arguments)
	switch {
	case len(numbers) == 0:
		return false
	case function == "rect":
		return len(numbers) == 4 && (isTiny(numbers[1]) || isTiny(numbers[2]))
	case function == "inset":
		return numbers[0] == "50%" || numbers[0] == "100%"
	}
	return (strings.HasPrefix(function, "scale") || function == "circle") && isFaint(numbers[0])
}

func splitArguments(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == ',' || r == ' ' || r == '/' || r == ')' })
}

// parseFontSize returns pixels or, if negative, a multiple of the parent's size.
func parseFontSize(v string) (float32, bool) {
	n, unit, ok := cutNumber(v)
	switch {
	case v == "inherit" || v == "unset" || v == "smaller" || v == "larger":
		return -1, true
	case !ok:
		return normalFontSize, v != "" // a keyword, or a sum that we do not work out
	case n < 0:
		return 0, false
	case unit == "" && n > 0:
		return normalFontSize, true // only some clients take it for pixels
	case unit == "em":
		return -n, true
	case unit == "%":
		return -n / 100, true
	}
	return pixels(v)
}

// shorthandFontSize finds the size in a value such as "bold 12px/1.5 Arial".
func shorthandFontSize(v string) (float32, bool) {
	for word := range strings.FieldsSeq(v) {
		word, _, _ = strings.Cut(word, "/")
		if n, unit, ok := cutNumber(word); ok && (unit != "" || n == 0) {
			return parseFontSize(word)
		}
	}
	return parseFontSize(v)
}

// A color is red, green and blue under an opaque top byte, or a value below.
type color uint32

const (
	inherited color = iota
	transparent
	unknownColor

	black color = 0xff000000
	white color = 0xffffffff
)

func (c color) opaque() bool { return c >= black }

// blendsInto reports whether text of this colour cannot be read on paper.
func (c color) blendsInto(paper color) bool {
	if !c.opaque() || !paper.opaque() {
		return c == transparent && paper.opaque()
	}
	for shift := 0; shift < 24; shift += 8 {
		if d := int(c>>shift&0xff) - int(paper>>shift&0xff); d > 16 || d < -16 {
			return false
		}
	}
	return true
}

// namedColors has the basic colours and those close to white.
var namedColors = map[string]color{
	"black": 0, "silver": 0xc0c0c0, "gray": 0x808080, "grey": 0x808080, "maroon": 0x800000, "red": 0xff0000,
	"purple": 0x800080, "fuchsia": 0xff00ff, "green": 0x008000, "lime": 0x00ff00, "olive": 0x808000,
	"yellow": 0xffff00, "navy": 0x000080, "blue": 0x0000ff, "teal": 0x008080, "aqua": 0x00ffff,
	"white": 0xffffff, "snow": 0xfffafa, "ivory": 0xfffff0, "ghostwhite": 0xf8f8ff, "whitesmoke": 0xf5f5f5,
	"floralwhite": 0xfffaf0, "mintcream": 0xf5fffa, "azure": 0xf0ffff, "aliceblue": 0xf0f8ff, "honeydew": 0xf0fff0,
}

func parseColor(v string) color {
	switch v {
	case "", "inherit", "unset", "none":
		return inherited
	case "transparent":
		return transparent
	}
	if digits, ok := strings.CutPrefix(v, "#"); ok {
		return hexColor(digits)
	}
	if c, ok := namedColors[v]; ok {
		return black | c
	}
	function, arguments, _ := strings.Cut(v, "(")
	if function != "rgb" && function != "rgba" {
		return unknownColor
	}
	channels := splitArguments(arguments)
	if len(channels) == 4 && isFaint(channels[3]) {
		return transparent
	}
	if len(channels) != 3 && (len(channels) != 4 || channels[3] != "1") {
		return unknownColor
	}
	c := black
	for i, channel := range channels[:3] {
		n, unit, ok := cutNumber(channel)
		if !ok {
			return unknownColor
		}
		if unit == "%" {
			n *= 2.55
		}
		c |= color(min(max(n, 0), 255)) << (16 - 8*i)
	}
	return c
}

func hexColor(digits string) color {
	n, err := strconv.ParseUint(digits, 16, 32)
	switch c := color(n); {
	case err != nil:
	case len(digits) == 3:
		return black | (c&0xf00<<8|c&0xf0<<4|c&0xf)*0x11
	case len(digits) == 6:
		return black | c
	case len(digits) == 4 && c&0xf == 0, len(digits) == 8 && c&0xff < 0x10:
		return transparent
	}
	return unknownColor
}

// attributeColor reads a colour in an HTML attribute, which may lack its "#".
func attributeColor(v string) color {
	v = strings.ToLower(textbuf.Trim(v))
	if c := parseColor(v); c != unknownColor || len(v) != 6 {
		return c
	}
	return hexColor(v)
}
