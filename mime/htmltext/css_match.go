package htmltext

import (
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
)

// A matcher applies selectors one step at a time. goquery tests each step's
// elements; given a whole selector it would backtrack, at a cost that no limit
// on the size of the markup can bound.
type matcher struct {
	*tree
	budget *Budget
	byKey  map[string][]*html.Node
}

// matchRules fills in p.matches. Rules that the budget cannot pay for are not
// applied.
func (p *tree) matchRules(b *Budget) {
	if len(p.rules) == 0 {
		return
	}
	m := matcher{tree: p, budget: b}
	m.index()
	p.matches = map[*html.Node][]*rule{}
	for i := range p.rules {
		for _, n := range m.apply(p.rules[i].selector) {
			p.matches[n] = append(p.matches[n], &p.rules[i])
		}
	}
}

// index lists the elements that have each key of the rules.
func (m *matcher) index() {
	m.byKey = make(map[string][]*html.Node, len(m.rules))
	for i := range m.rules {
		for _, s := range m.rules[i].selector.steps {
			m.byKey[s.key] = nil
		}
	}
	note := func(n *html.Node, mark, name string) {
		if nodes, wanted := m.byKey[mark+name]; wanted && (nodes == nil || nodes[len(nodes)-1] != n) {
			m.byKey[mark+name] = append(nodes, n)
		}
	}
	for n := range m.root.Descendants() {
		if n.Type != html.ElementNode {
			continue
		}
		note(n, "*", "")
		note(n, "", n.Data)
		if id := attribute(n.Attr, "id"); id != "" {
			note(n, "#", id)
		}
		for class := range strings.FieldsSeq(attribute(n.Attr, "class")) {
			if !m.pay(2) {
				return
			}
			note(n, ".", class)
		}
	}
}

func (m *matcher) pay(steps int) bool {
	if m.budget.selectorSteps += steps; m.budget.selectorSteps > maxSelectorSteps {
		m.cut = true
		return false
	}
	return true
}

func (m *matcher) apply(s selector) (nodes []*html.Node) {
	for _, step := range s.steps {
		before := nodes
		nodes = m.byKey[step.key]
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
		if step.text != step.key && len(nodes) > 0 {
			nodes = m.filter(nodes, step)
		}
		if len(nodes) == 0 {
			return nil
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
		cost := 8
		for _, a := range n.Attr {
			if cost += 2; a.Key == "class" || strings.Contains(s.text, a.Key) {
				cost += len(a.Val)
			}
		}
		for sibling := n.Parent.FirstChild; s.positional && sibling != nil; sibling = sibling.NextSibling {
			cost++
		}
		if !m.pay(cost * s.tests) {
			return nil
		}
	}
	if !m.pay(100 * s.tests) { // for compiling it
		return nil
	}
	return (&goquery.Selection{Nodes: nodes}).Filter(s.text).Nodes
}
