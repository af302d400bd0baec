package htmltext

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/css"

	"bayesmilter/mime/internal/textbuf"
)

// A sheet holds those rules of a page's style elements that may apply to it.
type sheet struct {
	rules []rule
	keys  *keyTable
	cut   bool // rules were left out

	selectors selectorReader
	declared  [maxBlockDepth + 1]style // by each of the blocks that are open
}

// A rule is one selector with what it declares.
type rule struct {
	selector selector
	style    style
	needs    need // of that style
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

// read parses an outline's style elements, and marks the elements that they need.
func (s *sheet) read(o *outline) {
	s.keys, s.selectors.keys = &o.keys, &o.keys
	for _, element := range o.sheets {
		o.css.reset(element.text)
		s.readBlock(&o.css, nil, matchMedia(element.media), 0)
	}
	if len(s.rules) == 0 {
		return
	}
	for i := range s.rules {
		s.rules[i].selector.subject().needs |= s.rules[i].needs
	}
	markElements(o.elements)
	// Most rules set only sizes, which hide nothing by themselves.
	s.rules = slices.DeleteFunc(s.rules, func(r rule) bool { return r.needs == 0 && !r.selector.subject().laidOut })
	for i := range s.rules {
		for _, step := range s.rules[i].selector.steps {
			step.key.needs |= step.needs | needNumber
		}
	}
	markElements(o.elements)
}

func markElements(elements []*element) {
	for _, e := range elements {
		for _, k := range e.keys {
			e.needs |= k.needs
		}
		if e.laidOut() {
			for _, k := range e.keys {
				k.laidOut = true
			}
		}
	}
}

// readBlock reads up to the end of a block. It holds declarations if there are
// selectors, and in any case rules.
func (s *sheet) readBlock(r *cssReader, selectors []selector, on screens, depth int) {
	declared := &s.declared[depth]
	*declared = style{}
	afterJunk := false
	for {
		text, end := r.statement()
		switch {
		case end == css.LeftBraceToken && afterJunk: // browsers take it for part of the selector
			s.readRule(r, text, selectors, on&doubtfulScreens, depth+1)
		case end == css.LeftBraceToken:
			s.readRule(r, text, selectors, on, depth+1)
		case selectors != nil:
			declared.parse(text, rankSheet)
		}
		if end == css.ErrorToken || end == css.RightBraceToken && depth > 0 {
			s.addRules(selectors, declared, on)
			return
		}
		afterJunk = selectors == nil && end != css.LeftBraceToken && !strings.HasPrefix(text, "@")
	}
}

// readRule reads the block that follows a selector list or an at-rule.
func (s *sheet) readRule(r *cssReader, prelude string, selectors []selector, on screens, depth int) {
	atRule := strings.HasPrefix(prelude, "@")
	if atRule {
		prelude = "@" + foldValue(prelude[1:])
		if query, ok := strings.CutPrefix(prelude, "@media"); ok {
			on &= matchMedia(query)
		} else if strings.Contains(prelude, "keyframes") || prelude == "@font-face" {
			on = 0
		} else { // such as @supports
			on &= doubtfulScreens
		}
	} else {
		nested, exact := selectors != nil, false
		if selectors, exact = s.parseSelectors(prelude); nested || !exact {
			on &= doubtfulScreens
		}
	}
	if on == 0 || depth > maxBlockDepth || !atRule && selectors == nil {
		r.skipBlock()
		return
	}
	s.readBlock(r, selectors, on, depth)
}

func (s *sheet) addRules(selectors []selector, declared *style, on screens) {
	if *declared == (style{}) {
		return
	}
	needs := declared.needs()
	for _, sel := range selectors {
		if len(s.rules) == maxRules {
			s.cut = true
			return
		}
		r := rule{sel, *declared, needs, on}
		for i, set := range r.style {
			if set != 0 {
				r.style[i] += setting(sel.specificity<<10|len(s.rules)) << 32
			}
		}
		s.rules = append(s.rules, r)
	}
}

// matchMedia returns the screens that a list of media queries applies to.
func matchMedia(queries string) (on screens) {
	for query := range strings.SplitSeq(strings.ToLower(queries), ",") {
		query, negated := strings.CutPrefix(textbuf.Trim(query), "not ")
		matched := allScreens
		for term := range strings.SplitSeq(strings.TrimPrefix(query, "only "), "and") {
			matched &= matchMediaTerm(strings.Trim(term, "() \t\r\n"))
		}
		if negated {
			matched ^= allScreens
		}
		on |= matched
	}
	return on
}

func matchMediaTerm(term string) (on screens) {
	name, value, _ := strings.Cut(term, ":")
	switch name = textbuf.Trim(name); name {
	case "", "all", "screen":
		return allScreens
	case "print", "speech":
		return 0
	case "min-width", "min-device-width", "max-width", "max-device-width":
		limit, _ := pixels(textbuf.Trim(value))
		holds := func(width float32) bool { return width == limit || width > limit == strings.HasPrefix(name, "min") }
		if holds(375) {
			on |= narrowScreens
		}
		if holds(1024) {
			on |= allScreens &^ narrowScreens
		}
		return on
	}
	return doubtfulScreens // dark mode, one client's quirk
}
