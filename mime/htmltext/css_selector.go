package htmltext

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/cascadia"
	"github.com/tdewolff/parse/v2/css"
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
	key        *key   // something that the element must have; nil if none on the page does
	tests      int
	needs      need
	names      cascadia.Specificity // how many of the tests are plain IDs, classes and tag names
}

// subject returns the key of the elements that a selector matches.
func (s *selector) subject() *key { return s.steps[len(s.steps)-1].key }

const maxSpecificity = 1<<18 - 1

// parseSelectors returns those of a list that may match on this page. What we
// cannot work out in a selector is left out, so that it matches more, and the
// list is then not exact.
func (s *sheet) parseSelectors(list string) (live []selector, exact bool) {
	p := &s.selectors
	p.reset(list)
	exact = true
	for more := true; more && len(live) <= maxRules; {
		more = p.readSelector()
		for i := range p.steps {
			p.never = p.never || p.steps[i].key == nil
		}
		if !p.never {
			live = append(live, p.compile())
		}
		exact = exact && !p.widened
	}
	return live, exact
}

// A selectorReader splits selectors into steps, and lets through to cascadia
// only the tests whose cost is known.
type selectorReader struct {
	cssReader
	keys    *keyTable
	steps   []step
	widened bool
	never   bool // it asks for a key that the page lacks, a pseudo-element, the pointer or the focus
}

// readSelector reads up to a comma, and reports whether there was one.
func (p *selectorReader) readSelector() (more bool) {
	p.steps, p.widened, p.never = p.steps[:0], false, false
	from, between, combinator := p.at, true, byte(0)
	for {
		at := p.at
		switch kind, token := p.token(); {
		case kind == css.CommaToken, kind == css.ErrorToken:
			if p.widened = p.widened || len(p.steps) == 0 || combinator > ' '; p.widened {
				p.steps = p.steps[max(0, len(p.steps)-1):]
			}
			p.never = p.never || len(p.steps) == 0
			return kind == css.CommaToken
		case kind == css.WhitespaceToken:
			between, combinator = true, max(combinator, ' ')
		case token == ">", token == "+", token == "~":
			p.widened = p.widened || combinator > ' ' || len(p.steps) == 0
			between, combinator = true, token[0]
		default:
			if between {
				p.startStep(combinator)
				between, combinator = false, 0
			}
			if st := &p.steps[len(p.steps)-1]; p.readTest(st, kind, token) && p.at-from <= maxSelector {
				st.extend(p.source, at, p.at)
			} else {
				p.widened = true
			}
		}
	}
}

// extend adds a test to a step's text, without a copy if it follows the last.
func (st *step) extend(source string, from, to int) {
	if strings.HasSuffix(source[:from], st.text) {
		st.text = source[from-len(st.text) : to]
	} else {
		st.text += source[from:to]
	}
}

func (p *selectorReader) startStep(combinator byte) {
	if p.widened { // only the last step will count
		p.steps = p.steps[:0]
	}
	next := step{combinator: combinator, key: p.keys.any}
	if last := len(p.steps) - 1; last >= 0 {
		switch p.steps[last].needs |= needNode; combinator {
		case '>':
			p.steps[last].needs |= needChildren
		case '+', '~':
			next.needs = needSiblings
		}
	}
	p.steps = append(p.steps, next)
}

// readTest reads one simple selector, and reports whether we can work it out.
func (p *selectorReader) readTest(st *step, kind css.TokenType, token string) bool {
	st.tests++
	switch {
	case kind == css.IdentToken:
		if p.require(st, byName, foldValue(token)); st.tests == 1 {
			st.count(nameRank, token)
		}
	case kind == css.HashToken:
		p.require(st, byID, unescapeName(token[1:], nil))
		st.count(idRank, token[1:])
	case token == ".":
		kind, class := p.token()
		if p.require(st, byClass, unescapeName(class, nil)); kind == css.IdentToken {
			st.count(classRank, class)
		}
	case kind == css.LeftBracketToken:
		test, known := p.readArguments(st)
		name, value, _ := strings.Cut(strings.TrimSuffix(test, "]"), "=")
		if value = strings.Trim(value, `"'`); name == "class" && isPlainName(value) {
			p.require(st, byClass, value)
		} else if isPlainName(name) && isRareAttribute(strings.ToLower(name)) {
			p.require(st, byAttribute, strings.ToLower(name))
		}
		return known
	case kind == css.ColonToken:
		kind, name := p.token()
		name = strings.ToLower(name)
		if kind == css.ColonToken || slices.Contains([]string{"before", "after", "hover", "focus", "active", "visited"}, name) {
			if p.never = true; kind == css.ColonToken {
				_, name = p.token()
			}
			return !strings.HasPrefix(name, "-") // one browser's own voids the list in the others
		}
		known := knownPseudoClass(st, name)
		if kind == css.FunctionToken {
			_, knownArguments := p.readArguments(st)
			return known && knownArguments
		}
		return known
	default:
		return token == "*"
	}
	return true
}

func (p *selectorReader) require(st *step, kind keyKind, name string) {
	if st.key != nil {
		st.key = p.keys.find(kind, name)
	}
}

// The places in a specificity.
const (
	idRank = iota
	classRank
	nameRank
)

// isPlain reports whether cascadia is sure to take all of the step's tests, and
// need not be asked about them.
func (st *step) isPlain() bool {
	return st.names[idRank]+st.names[classRank]+st.names[nameRank] == st.tests
}

// count notes a test for a name, if that is plain.
func (st *step) count(rank int, name string) {
	if name != "" && isLetter(name[0]) && strings.IndexByte(name, '\\') < 0 {
		st.names[rank]++
	}
}

func isPlainName(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r == '\\' || r < utf8.RuneSelf && !isNameByte(byte(r)) })
}

func knownPseudoClass(st *step, name string) bool {
	name = strings.TrimSuffix(name, "(")
	if strings.HasSuffix(name, "-child") || strings.HasSuffix(name, "-of-type") {
		st.needs |= needSiblings
		return true
	}
	return name == "not" || name == "link" || name == "root"
}

// readArguments reads through the bracket that closes the one just opened. They
// are known unless they hold a chain of steps or one of cascadia's extensions.
func (p *selectorReader) readArguments(st *step) (text string, known bool) {
	from, negation := p.at, strings.HasSuffix(strings.ToLower(p.source[max(0, p.at-len("not(")):p.at]), "not(")
	known = true
	for depth, previous := 1, ""; depth > 0; st.tests++ {
		kind, token := p.token()
		if previous == ":" {
			known = known && knownPseudoClass(st, strings.ToLower(token))
		}
		switch previous = token; {
		case kind == css.ErrorToken:
			return "", false
		case kind == css.FunctionToken, kind == css.LeftParenthesisToken, kind == css.LeftBracketToken:
			depth++
		case kind == css.RightParenthesisToken, kind == css.RightBracketToken:
			depth--
		case token == "!", negation && (kind == css.WhitespaceToken || token == ">" || token == "+" || token == "~"):
			known = false
		}
	}
	text = p.source[from:p.at]
	return text, known && !strings.Contains(text, "#=")
}

func (p *selectorReader) compile() selector {
	sel := selector{steps: slices.Clone(p.steps)}
	sel.steps[0].combinator = 0
	var sum cascadia.Specificity
	for i := range sel.steps {
		st := &sel.steps[i]
		if st.isPlain() {
			sum = sum.Add(st.names)
		} else if tests, err := cascadia.Parse(st.text); err == nil {
			sum = sum.Add(tests.Specificity())
		} else {
			p.widened = true
		}
	}
	if sel.specificity = min(sum[0], 63)<<12 | min(sum[1], 63)<<6 | min(sum[2], 63); p.widened {
		sel.specificity = maxSpecificity
	}
	return sel
}
