package mime

import (
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A match says that a rule applies to a node.
type match struct {
	node int32
	rule *rule
}

// A matcher applies selectors one step at a time. goquery tests each step's
// elements; given a whole selector it would backtrack, at a cost that no limit
// on the size of the markup can bound.
type matcher struct {
	*page
	budget   *budget
	byKey    map[string][]int32
	previous []int32 // each element's previous sibling, or 0
	marks    []int   // the last step that matched each element
	mark     int
	tree     []html.Node // the elements in goquery's form, by the page's numbering
}

// matchRules returns the matches in the order of their nodes. Rules that the
// budget cannot pay for are not applied.
func (p *page) matchRules(b *budget) []match {
	if len(p.rules) == 0 {
		return nil
	}
	m := matcher{page: p, budget: b, marks: make([]int, len(p.nodes))}
	m.index()
	var matches []match
	for i := range p.rules {
		for _, n := range m.apply(p.rules[i].selector) {
			matches = append(matches, match{n, &p.rules[i]})
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Compare(a.node, b.node) })
	return matches
}

// index lists the elements that have each key of the rules.
func (m *matcher) index() {
	m.byKey = make(map[string][]int32, len(m.rules))
	for i := range m.rules {
		for _, s := range m.rules[i].selector.steps {
			m.byKey[s.key] = nil
		}
	}
	var key []byte
	note := func(i int, mark, name string) {
		key = append(append(key[:0], mark...), name...)
		if nodes, wanted := m.byKey[string(key)]; wanted && (nodes == nil || nodes[len(nodes)-1] != int32(i)) {
			m.byKey[string(key)] = append(nodes, int32(i))
		}
	}
	_, anyElement := m.byKey["*"]
	m.previous = make([]int32, len(m.nodes))
	lastChild := make([]int32, len(m.nodes))
	for i := range m.nodes {
		n := &m.nodes[i]
		if n.tag == nil {
			continue
		}
		m.previous[i], lastChild[n.parent] = lastChild[n.parent], int32(i)
		if anyElement {
			note(i, "*", "")
		}
		note(i, "", strings.ToLower(n.text))
		if id := attribute(m.attributesOf(n), "id"); id != "" {
			note(i, "#", id)
		}
		for class := range strings.FieldsSeq(attribute(m.attributesOf(n), "class")) {
			note(i, ".", class)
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

func (m *matcher) apply(s selector) (nodes []int32) {
	for _, step := range s.steps {
		m.mark++
		for _, n := range nodes {
			m.marks[n] = m.mark
		}
		nodes = m.byKey[step.key]
		// A match is kept and sorted, so even a simple one has its price.
		if len(nodes) == 0 || !m.pay(32*len(nodes)) {
			return nil
		}
		if step.combinator != 0 {
			nodes = slices.DeleteFunc(slices.Clone(nodes), func(n int32) bool { return !m.followsMark(n, step.combinator) })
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

// followsMark reports whether an element stands to one that matched the step
// before as the combinator asks.
func (m *matcher) followsMark(n int32, combinator byte) bool {
	for n != htmlNode && m.pay(1) {
		if combinator == ' ' || combinator == '>' {
			n = m.nodes[n].parent
		} else if n = m.previous[n]; n == 0 {
			return false
		}
		if m.marks[n] == m.mark {
			return true
		}
		if combinator == '>' || combinator == '+' {
			break
		}
	}
	return false
}

func (m *matcher) filter(nodes []int32, s step) (kept []int32) {
	if m.tree == nil {
		m.buildTree()
	}
	all := &goquery.Selection{Nodes: make([]*html.Node, len(nodes))}
	for i, n := range nodes {
		all.Nodes[i] = &m.tree[n]
		cost := 8
		for _, a := range m.tree[n].Attr {
			if cost += 2; a.Key == "class" || strings.Contains(s.text, a.Key) {
				cost += len(a.Val)
			}
		}
		for sibling := m.tree[m.nodes[n].parent].FirstChild; s.positional && sibling != nil; sibling = sibling.NextSibling {
			cost++
		}
		if !m.pay(cost * s.tests) {
			return nil
		}
	}
	if !m.pay(100 * s.tests) { // for compiling it
		return nil
	}
	matched := all.Filter(s.text).Nodes
	for _, n := range nodes {
		if len(matched) > 0 && matched[0] == &m.tree[n] {
			kept, matched = append(kept, n), matched[1:]
		}
	}
	return kept
}

func (m *matcher) buildTree() {
	m.tree = make([]html.Node, len(m.nodes))
	for i := range m.nodes {
		n := &m.nodes[i]
		if n.tag == nil {
			continue
		}
		name := strings.ToLower(n.text)
		m.tree[i] = html.Node{Type: html.ElementNode, Data: name, DataAtom: atom.Lookup([]byte(name)), Attr: m.attributesOf(n)}
		parent := &m.tree[n.parent]
		if i == htmlNode {
			parent = &html.Node{Type: html.DocumentNode}
		}
		parent.AppendChild(&m.tree[i])
	}
}
