package htmltext

import (
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A matcher applies selectors one step at a time. goquery tests each step's
// elements; given a whole selector it would backtrack, at a cost that no limit
// on the size of the markup can bound.
type matcher struct {
	*tree
	budget  *Budget
	scanner scanner
}

// matchRules gives each node its rules. Those that the budget cannot pay for are
// not applied.
func (t *tree) matchRules(b *Budget) {
	rules := t.sheet.rules
	if len(rules) == 0 {
		return
	}
	m := matcher{tree: t, budget: b}
	m.index(t.root)
	for i := range rules {
		for _, n := range m.apply(rules[i].selector) {
			n.rules = append(n.rules, &rules[i])
		}
	}
}

// index lists the nodes with each key of the rules.
func (m *matcher) index(parent *node) {
	for n := parent.first; n != nil; n = n.next {
		if n.element == nil {
			continue
		}
		keys := n.element.keys
		if keys == nil {
			keys = []*key{m.sheet.keys.any, m.sheet.keys.find(byName, n.Data)}
		}
		if !m.pay(2 * len(keys)) {
			return
		}
		for _, k := range keys {
			if k != nil && k.needs&needNumber != 0 && (k.nodes == nil || k.nodes[len(k.nodes)-1] != n) {
				k.nodes = append(k.nodes, n)
			}
		}
		m.index(n)
	}
}

func (m *matcher) pay(steps int) bool {
	if m.budget.selectorSteps += steps; m.budget.selectorSteps > maxSelectorSteps {
		m.sheet.cut = true
		return false
	}
	return true
}

func (m *matcher) apply(s selector) (nodes []*node) {
	for i := range s.steps {
		before, step := nodes, &s.steps[i]
		nodes = step.key.nodes
		// A match is kept and merged, so even a simple one has its price.
		if len(nodes) == 0 || !m.pay(32*len(nodes)) {
			return nil
		}
		if step.combinator != 0 {
			for _, n := range before {
				n.before = step
			}
			nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !m.follows(n, step) })
		}
		if len(nodes) > 0 && (step.tests > 1 || strings.HasPrefix(step.text, ":")) {
			nodes = m.filter(nodes, step)
		}
	}
	return nodes
}

// follows reports whether an element stands as the step's combinator asks to one
// that matched the steps before.
func (m *matcher) follows(n *node, s *step) bool {
	for m.pay(2) {
		if s.combinator == ' ' || s.combinator == '>' {
			n = n.parent
		} else {
			n = n.previous
		}
		if n == nil || n.before == s || n.element != nil && (s.combinator == '>' || s.combinator == '+') {
			return n != nil && n.before == s
		}
	}
	return false
}

// filter returns the nodes that pass a step's tests. If cascadia cannot read
// those, the key alone decides.
func (m *matcher) filter(nodes []*node, s *step) (passed []*node) {
	tests, err := cascadia.Parse(s.text)
	if err != nil {
		return nodes
	}
	selection := goquery.Selection{Nodes: make([]*html.Node, len(nodes))}
	for i, n := range nodes {
		size := len(n.element.raw)
		cost := 8 + size/16
		for sibling := n.parent.first; s.needs&needSiblings != 0 && sibling != nil; sibling = sibling.next {
			sibling.restoreName()
			cost++
		}
		if n.restoreName(); !n.restored && size > 0 && m.pay(size/4) {
			m.restoreAttributes(n)
		}
		if !m.pay(cost * s.tests) {
			return nil
		}
		selection.Nodes[i] = n.Node
	}
	matched := selection.FilterMatcher(cascadia.Selector(tests.Match)).Nodes
	for _, n := range nodes {
		if len(passed) < len(matched) && n.Node == matched[len(passed)] {
			passed = append(passed, n)
		}
	}
	return passed
}

// restoreName gives a node the name that it was written with.
func (n *node) restoreName() {
	if e := n.element; e != nil && e.name != "" && e.name != n.Data {
		n.Data, n.DataAtom = e.name, atom.Lookup([]byte(e.name))
	}
}

func (m *matcher) restoreAttributes(n *node) {
	m.scanner = scanner{rest: n.element.raw, tag: unknownTag, attributes: m.scanner.attributes[:0]}
	m.scanner.next()
	n.Attr, n.restored = make([]html.Attribute, 0, len(m.scanner.attributes)), true
	for _, a := range m.scanner.attributes {
		n.Attr = append(n.Attr, html.Attribute{Key: a.name, Val: unescapeValue(a.value)})
	}
}
