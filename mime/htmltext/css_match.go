package htmltext

import (
	"slices"
	"strconv"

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

// matchRules fills in t.matches. Rules that the budget cannot pay for are not
// applied.
func (t *tree) matchRules(b *Budget) {
	rules := t.sheet.rules
	if len(rules) == 0 {
		return
	}
	m := matcher{tree: t, budget: b}
	m.index(t.root)
	t.matches = make(map[*html.Node][]*rule, 32)
	for i := range rules {
		for _, n := range m.apply(rules[i].selector) {
			t.matches[n] = append(t.matches[n], &rules[i])
		}
	}
}

// index lists the nodes with each key of the rules.
func (m *matcher) index(parent *html.Node) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type != html.ElementNode {
			continue
		}
		keys := m.element(n).keys
		if keys == nil {
			keys = []*key{m.sheet.keys.any, m.sheet.keys.find(byName, n.Data)}
		}
		if !m.pay(2 * len(keys)) {
			return
		}
		for _, k := range keys {
			if k != nil && k.needs != 0 && (k.nodes == nil || k.nodes[len(k.nodes)-1] != n) {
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

func (m *matcher) apply(s selector) (nodes []*html.Node) {
	for _, step := range s.steps {
		before := nodes
		nodes = step.key.nodes
		// A match is kept and merged, so even a simple one has its price.
		if len(nodes) == 0 || !m.pay(32*len(nodes)) {
			return nil
		}
		if step.combinator != 0 {
			marked := make(map[*html.Node]bool, len(before))
			for _, n := range before {
				marked[n] = true
			}
			nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *html.Node) bool { return !m.follows(n, marked, step.combinator) })
		}
		if step.compiled != nil && (step.tests > 1 || step.text[0] == ':') {
			nodes = m.filter(nodes, step)
		}
	}
	return nodes
}

// follows reports whether an element stands to a marked one as the combinator
// asks.
func (m *matcher) follows(n *html.Node, marked map[*html.Node]bool, combinator byte) bool {
	for m.pay(2) {
		if combinator == ' ' || combinator == '>' {
			n = n.Parent
		} else {
			n = n.PrevSibling
		}
		if n == nil || marked[n] || n.Type == html.ElementNode && (combinator == '>' || combinator == '+') {
			return marked[n]
		}
	}
	return false
}

func (m *matcher) filter(nodes []*html.Node, s step) []*html.Node {
	for _, n := range nodes {
		size := len(m.element(n).raw)
		cost := 8 + size/16
		for sibling := n.Parent.FirstChild; s.needs&needSiblings != 0 && sibling != nil; sibling = sibling.NextSibling {
			m.restoreName(sibling)
			cost++
		}
		if m.restoreName(n); len(n.Attr) == 1 && m.pay(size/4) {
			m.restoreAttributes(n)
		}
		if !m.pay(cost * s.tests) {
			return nil
		}
	}
	return (&goquery.Selection{Nodes: nodes}).FilterMatcher(cascadia.Selector(s.compiled.Match)).Nodes
}

// restoreName gives a node the name that it was written with. Its number stays
// in its first attribute.
func (m *matcher) restoreName(n *html.Node) {
	if n.Type != html.ElementNode {
		return
	}
	if e := m.element(n); e.name != "" && e.name != n.Data {
		n.Data, n.DataAtom = e.name, atom.Lookup([]byte(e.name))
		n.Attr = []html.Attribute{{Key: numberAttribute, Val: strconv.Itoa(e.number)}}
	}
}

func (m *matcher) restoreAttributes(n *html.Node) {
	m.scanner = scanner{rest: m.element(n).raw, tag: unknownTag, attributes: m.scanner.attributes[:0]}
	m.scanner.next()
	n.Attr = slices.Grow(slices.Clip(n.Attr), len(m.scanner.attributes))
	for _, a := range m.scanner.attributes {
		n.Attr = append(n.Attr, html.Attribute{Key: a.name, Val: unescapeValue(a.value)})
	}
}
