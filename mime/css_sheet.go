package mime

import "strings"

// A rule is one selector of a style sheet with what it declares.
type rule struct {
	selector selector
	style    style
	screens  screens
}

// screens is a set of the two screens that a page is judged on.
type screens uint8

const (
	wideScreen screens = 1 << iota
	narrowScreen
	allScreens = wideScreen | narrowScreen

	// someScreens is where a condition that we cannot judge holds. Its rules
	// can then show text, but not hide it.
	someScreens = narrowScreen
)

func (s screens) width() float32 {
	if s == wideScreen {
		return 1024
	}
	return 375
}

func (p *page) parseSheet(sheet string, on screens, depth int) {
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
		prelude = trim(strings.TrimPrefix(trim(prelude), "-->"))
		if !strings.HasPrefix(prelude, "@") {
			p.addRules(prelude, body, on)
		} else if query, ok := strings.CutPrefix(strings.ToLower(prelude), "@media"); ok {
			p.parseSheet(body, on&matchMedia(query), depth+1)
		} else if strings.HasPrefix(query, "@supports") || strings.HasPrefix(query, "@layer") {
			p.parseSheet(body, on&someScreens, depth+1)
		}
	}
}

func (p *page) addRules(selectors, declarations string, on screens) {
	var declared style
	declared.parse(declarations, rankSheet)
	if declared == (style{}) {
		return
	}
	for text := range strings.SplitSeq(selectors, ",") {
		sel, ok := parseSelector(trim(text))
		if !ok {
			continue
		}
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
		for _, screen := range [...]screens{wideScreen, narrowScreen} {
			query, negated := strings.CutPrefix(trim(query), "not ")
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
		n, _ := pixels(trim(value))
		switch trim(name) {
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
			if screen&someScreens == 0 {
				return false
			}
		}
	}
	return true
}
