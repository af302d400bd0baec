package htmltext

import (
	"slices"
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

// A selector is a chain of steps, outermost first, such as "td.a > p".
type selector struct {
	steps       []step
	specificity int
}

// A step is what a selector asks of one element.
type step struct {
	combinator byte   // ' ', '>', '+' or '~' before it; 0 for the first
	text       string // such as `td.a[lang="en"]`
	key        string // a ".class", "#id" or tag that the element must have, or "*"
	tests      int
	positional bool // it counts the element's siblings
}

const maxSpecificity = 1<<18 - 1

// parseSelectors reads a list. A selector that we cannot work out gives way to
// one that matches more, and the list is then not exact.
func parseSelectors(list string) (all []selector, exact bool) {
	exact = true
	for text := range strings.SplitSeq(list, ",") {
		if len(all) > maxRules {
			break
		}
		text = textbuf.Trim(text)
		if s, ok := parseSelector(text); ok {
			all = append(all, s)
		} else if text != "" && appliesAtRest(text) {
			all, exact = append(all, widen(text)), false
		}
	}
	return all, exact
}

func appliesAtRest(text string) bool {
	return strings.Contains(text, ":not(") || !slices.ContainsFunc(
		[]string{"::", ":before", ":after", ":hover", ":focus", ":active", ":visited"},
		func(mark string) bool { return strings.Contains(text, mark) })
}

// widen keeps no more of a selector than the start of its last step.
func widen(text string) selector {
	last, _ := textbuf.CutAny(text[strings.LastIndexAny(text, " \t\n>+~")+1:], ":[")
	s, ok := parseSelector(last)
	if !ok {
		s.steps = []step{{text: "*", key: "*"}}
	}
	s.specificity = maxSpecificity
	return s
}

func parseSelector(text string) (s selector, ok bool) {
	if text == "" || len(text) > 200 {
		return s, false
	}
	for combinator := byte(0); text != ""; {
		next := step{combinator: combinator, key: "*"}
		if !s.readStep(&next, text) {
			return s, false
		}
		s.steps = append(s.steps, next)
		text, combinator = textbuf.TrimLeft(text[len(next.text):]), ' '
		if text != "" && isCombinator(text[0]) {
			if text, combinator = textbuf.TrimLeft(text[1:]), text[0]; text == "" {
				return s, false
			}
		}
	}
	s.specificity = min(s.specificity, maxSpecificity)
	return s, true
}

func (s *selector) readStep(next *step, text string) bool {
	const perID, perClass = 1 << 12, 1 << 6
	i, nested := 0, 0
	for i < len(text) && (nested > 0 || !isCombinator(text[i])) {
		c, start := text[i], i
		for i++; (isNameByte(c) || c == '.' || c == '#' || c == ':') && i < len(text) && (isNameByte(text[i]) || text[i] == '\\'); i++ {
			if text[i] == '\\' { // as in ".sm\:block"
				if i++; i == len(text) || isNameByte(text[i]) {
					return false
				}
			}
		}
		word, key := strings.ReplaceAll(text[start:i], `\`, ""), ""
		switch next.tests++; {
		case c == ':' && (strings.HasSuffix(word, "-child") || strings.HasSuffix(word, "-of-type")):
			if strings.HasPrefix(text[i:], "(") {
				i += max(0, strings.IndexByte(text[i:], ')')+1)
			}
			next.positional = true
			s.specificity += perClass
		case word == ":link" || word == ":root":
			s.specificity += perClass
		case c == '[':
			test, _, closed := strings.Cut(text[i:], "]")
			// "#=" is goquery's own test by regular expression.
			if !closed || strings.Contains(test, "#=") || strings.Count(test, `"`)%2+strings.Count(test, "'")%2 > 0 {
				return false
			}
			i += len(test) + 1
			s.specificity += perClass
		case c == '(':
			nested++
		case c == ')':
			nested--
		case c == '#':
			key, s.specificity = word, s.specificity+perID
		case c == '.':
			key, s.specificity = word, s.specificity+perClass
		case isNameByte(c):
			key, s.specificity = strings.ToLower(word), s.specificity+1
		case c != '*' && word != ":not":
			return false
		}
		if key != "" && nested == 0 {
			next.key = key
		}
	}
	next.text = text[:i]
	return i > 0 && nested == 0
}

func isCombinator(c byte) bool { return c == '>' || c == '+' || c == '~' || textbuf.IsSpace(c) }

func isNameByte(c byte) bool {
	return (c|0x20)-'a' < 26 || c-'0' <= 9 || c == '-' || c == '_' || c >= 0x80
}
