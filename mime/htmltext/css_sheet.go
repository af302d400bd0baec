package htmltext

import (
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

// A rule is one selector of a style sheet with what it declares.
type rule struct {
	selector selector
	style    style
	screens  screens
}

// screens is a set of the screens that a page is judged on: a wide and a narrow
// one, and each of them again with every condition that we cannot judge taken
// for true. Rules under such a condition can thus show text, but not hide it.
type screens uint8

const (
	screenCount = 4

	allScreens      screens = 0b1111
	narrowScreens   screens = 0b1010
	doubtfulScreens screens = 0b1100
)

func (s screens) width() float32 {
	if s&narrowScreens != 0 {
		return 375
	}
	return 1024
}

func (p *tree) parseSheet(sheet string, on screens, depth int) {
	if depth == 0 {
		sheet = stripComments(sheet)
	}
	for on != 0 && depth < 4 {
		prelude, body, rest := cutBlock(sheet)
		if body == "" && rest == "" {
			return
		}
		sheet = rest
		prelude = prelude[strings.LastIndexByte(prelude, ';')+1:] // after an @import
		prelude = textbuf.Trim(strings.TrimPrefix(textbuf.Trim(prelude), "-->"))
		if !strings.HasPrefix(prelude, "@") {
			p.addRules(prelude, body, on)
		} else if query, ok := strings.CutPrefix(strings.ToLower(prelude), "@media"); ok {
			p.parseSheet(body, on&matchMedia(query), depth+1)
		} else if !strings.Contains(query, "keyframes") { // such as @supports
			p.parseSheet(body, on&doubtfulScreens, depth+1)
		}
	}
}

func (p *tree) addRules(selectors, declarations string, on screens) {
	var declared style
	declared.parse(declarations, rankSheet)
	if declared == (style{}) {
		return
	}
	list, exact := parseSelectors(selectors)
	if !exact {
		on &= doubtfulScreens
	}
	for _, sel := range list {
		if len(p.rules) == maxRules {
			p.cut = true
			return
		}
		r := rule{sel, declared, on}
		for i, s := range r.style {
			if s != 0 {
				r.style[i] += setting(sel.specificity<<10|len(p.rules)) << 32
			}
		}
		p.rules = append(p.rules, r)
	}
}

// cutBlock splits "prelude { body } rest" at braces that match.
func cutBlock(s string) (prelude, body, rest string) {
	prelude, s, _ = strings.Cut(s, "{")
	for i, depth := 0, 1; i < len(s); i++ {
		switch s[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return prelude, s[:i], s[i+1:]
			}
		}
	}
	return prelude, s, ""
}

func stripComments(css string) string {
	if !strings.Contains(css, "/*") {
		return css
	}
	var out strings.Builder
	for css != "" {
		before, after, _ := strings.Cut(css, "/*")
		out.WriteString(before)
		_, css, _ = strings.Cut(after, "*/")
	}
	return out.String()
}

// matchMedia returns the screens that a list of media queries applies to.
func matchMedia(queries string) (on screens) {
	for query := range strings.SplitSeq(strings.ToLower(queries), ",") {
		for i := range screenCount {
			screen := screens(1) << i
			query, negated := strings.CutPrefix(textbuf.Trim(query), "not ")
			if matchesQuery(query, screen) != negated {
				on |= screen
			}
		}
	}
	return on
}

func matchesQuery(query string, screen screens) bool {
	for term := range strings.SplitSeq(strings.TrimPrefix(query, "only "), "and") {
		name, value, _ := strings.Cut(strings.Trim(term, "() \t\r\n"), ":")
		n, _ := pixels(textbuf.Trim(value))
		switch textbuf.Trim(name) {
		case "", "all", "screen":
		case "min-width", "min-device-width":
			if screen.width() < n {
				return false
			}
		case "max-width", "max-device-width":
			if screen.width() > n {
				return false
			}
		case "print", "speech":
			return false
		default: // dark mode, one client's quirk
			if screen&doubtfulScreens == 0 {
				return false
			}
		}
	}
	return true
}
