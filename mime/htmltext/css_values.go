package htmltext

import (
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/strconv"
)

// oneOf returns a test for a value that consists of some of the keywords.
func oneOf(keywords string) func(string) bool {
	list := strings.Fields(keywords)
	return func(v string) bool {
		if slices.Contains(list, v) {
			return true
		}
		for word := range strings.FieldsSeq(v) {
			if !slices.Contains(list, word) {
				return false
			}
		}
		return true
	}
}

var (
	isGlobalKeyword = oneOf("inherit initial unset revert revert-layer")
	isSizeKeyword   = oneOf("auto none fit-content min-content max-content stretch")
	isFontKeyword   = oneOf("xx-small x-small small medium large x-large xx-large xxx-large math " +
		"caption icon menu message-box small-caption status-bar")
	isOtherDisplay = oneOf("block inline flow flow-root flex grid table list-item run-in ruby ruby-text math inline-flex inline-grid " +
		"table-caption table-column table-column-group table-row-group table-header-group table-footer-group")
)

// isUnresolved reports whether a value may be valid for any property, but is not
// worked out: a function, a global keyword, or one browser's own.
func isUnresolved(v string) bool {
	return isFunction(v) || isForeignKeyword(v)
}

// isForeignKeyword is isUnresolved for a property that takes no functions.
func isForeignKeyword(v string) bool {
	return isGlobalKeyword(v) || slices.ContainsFunc([]string{"var(", "env(", "attr(", "if(", "-webkit-", "-moz-", "-apple-"},
		func(mark string) bool { return strings.Contains(v, mark) })
}

func isFunction(v string) bool  { return strings.Contains(v, "(") }
func isSomething(v string) bool { return v != "none" && v != "normal" }

func hasAmount(v string) bool {
	return strings.ContainsFunc(v, func(r rune) bool { return r >= '1' && r <= '9' })
}

func isNumber(v string) bool {
	_, unit, ok := cutNumber(v)
	return ok && (unit == "" || unit == "%")
}

func isSize(v string) bool {
	_, ok := pixels(v)
	return ok || isSizeKeyword(v)
}

func parseDisplay(v string) (display uint32, valid bool) {
	switch v {
	case "none":
		return displayNone, true
	case "inline", "contents":
		return displayInline, true
	case "inline-block":
		return displayInlineBlock, true
	case "block", "flex", "grid", "list-item":
		return displayBlock, true
	case "table", "inline-table", "table-row", "table-cell":
		return displayTable, true
	}
	return displayOther, isOtherDisplay(v) || isForeignKeyword(v)
}

func cutNumber(v string) (n float32, unit string, ok bool) {
	if inner, found := strings.CutPrefix(v, "calc("); found && !strings.ContainsAny(inner, "( */") {
		v = strings.TrimSuffix(inner, ")")
	}
	size := parse.Number([]byte(v))
	if size == 0 {
		return 0, "", false
	}
	f, _ := strconv.ParseFloat([]byte(v[:size]))
	return float32(f), v[size:], math.Abs(f) <= math.MaxFloat32
}

// pixels reads a length. A percentage is taken as that many pixels, which is
// near enough to tell nothing from something.
func pixels(v string) (float32, bool) {
	n, unit, ok := cutNumber(v)
	switch unit {
	case "", "px", "%", "q":
	case "pt":
		n *= 4.0 / 3
	case "mm", "vw", "vh", "vmin", "vmax", "vi", "vb", "dvw", "dvh", "svw", "svh", "lvw", "lvh", "cqw", "cqh", "cqi", "cqb":
		n *= 4
	case "em", "rem", "pc", "lh", "rlh", "ic", "cap":
		n *= normalFontSize
	case "ex", "ch", "rex", "rch":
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

func isTinyLength(n float32, v string) bool {
	return n == 0 || n > 0 && n <= 1 && !strings.HasSuffix(v, "%")
}

func isFarOffLength(n float32, _ string) bool { return n <= -900 }

func isTiny(v string) bool {
	n, ok := pixels(v)
	return ok && isTinyLength(n, v)
}

func isFarOff(v string) bool {
	n, ok := pixels(v)
	return ok && isFarOffLength(n, v)
}

func isFaint(v string) bool {
	n, unit, ok := cutNumber(v)
	return ok && (unit == "" && n <= 0.05 || unit == "%" && n <= 5)
}

// isFarAhead is isFarOff for "right" and "bottom", which count the other way.
func isFarAhead(v string) bool { return isFarOff("-" + v) }

// leavesNothing reports whether one of the functions that clip, transform or
// filter an element takes it all away.
func leavesNothing(v string) bool {
	for call := range strings.SplitSeq(v, ")") {
		function, arguments, _ := strings.Cut(strings.TrimSpace(call), "(")
		numbers := splitArguments(arguments)
		switch {
		case len(numbers) == 0:
		case function == "rect" && len(numbers) == 4 && (isTiny(numbers[1]) || isTiny(numbers[2])),
			function == "inset" && (numbers[0] == "50%" || numbers[0] == "100%"),
			function == "polygon" && !hasAmount(arguments),
			(function == "circle" || function == "opacity") && isFaint(numbers[0]),
			strings.HasPrefix(function, "scale") && slices.ContainsFunc(numbers[:min(len(numbers), 2)], isNothing),
			strings.HasPrefix(function, "translate") && slices.ContainsFunc(numbers, isFarOff):
			return true
		}
	}
	return false
}

// isNothing is isFaint for a factor, which mirrors if it is negative.
func isNothing(v string) bool { return isFaint(strings.TrimPrefix(v, "-")) }

func splitArguments(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r <= ' ' || r == ',' || r == '/' || r == ')' })
}

// words yields the parts of a value such as "no-repeat rgb(0, 0, 0)".
func words(v string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for depth, start, i := 0, 0, 0; i <= len(v); i++ {
			switch {
			case i == len(v), depth <= 0 && (v[i] <= ' ' || v[i] == '/'):
				if i > start && !yield(v[start:i]) {
					return
				}
				start = i + 1
			case v[i] == '(':
				depth++
			case v[i] == ')':
				depth--
			}
		}
	}
}

// parseFontSize returns the bits of a size in pixels or, if it is negative, of a
// multiple of the parent's size.
func parseFontSize(v string) (bits uint32, valid bool) {
	size, valid := pixels(v)
	n, unit, _ := cutNumber(v)
	switch {
	case v == "inherit" || v == "unset" || v == "smaller" || v == "larger":
		size, valid = -1, true
	case !valid:
		size, valid = normalFontSize, isFontKeyword(v) || isUnresolved(v)
	case unit == "" && n > 0:
		size = normalFontSize // only some clients take it for pixels
	case unit == "em":
		size = -n
	case unit == "%":
		size = -n / 100
	}
	return math.Float32bits(size), valid && n >= 0
}

// parseFont finds the size in a value such as "bold 12px/1.5 Arial".
func parseFont(v string) (bits uint32, valid bool) {
	for word := range strings.FieldsSeq(v) {
		word, _, _ = strings.Cut(word, "/")
		if n, unit, ok := cutNumber(word); ok && (unit != "" || n == 0) || isFontKeyword(word) {
			return parseFontSize(word)
		}
	}
	return parseFontSize(v)
}
