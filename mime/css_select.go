package mime

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A selector is known well enough to say where to try it and what that may
// cost. goquery does the matching.
type selector struct {
	text        string
	key         string // a ".class", "#id" or tag that its subject must have, or "*"
	specificity int
	ancestors   int // combinators that search through every ancestor
	siblings    int // and parts that search through every sibling
}

// parseSelector refuses selectors for states that a page at rest is not in.
func parseSelector(text string) (selector, bool) {
	s := selector{text: text, key: "*"}
	if text == "" || len(text) > 200 {
		return s, false
	}
	nested := 0 // inside [] or ()
	for i := 0; i < len(text); {
		c, start := text[i], i
		for i++; (isNameByte(c) || c == '.' || c == '#' || c == ':') && i < len(text) && isNameByte(text[i]); {
			i++
		}
		word := text[start:i]
		switch {
		case c == ':':
			switch name := strings.ToLower(word[1:]); {
			case strings.HasSuffix(name, "-child") || strings.HasSuffix(name, "-of-type"):
				s.siblings++
			case name != "not" && name != "link" && name != "root":
				return s, false
			}
			s.specificity += 1 << 6
		case c == '[' || c == '(':
			nested++
			s.specificity += 1 << 6
		case c == ']' || c == ')':
			nested--
		case c == '#' && strings.HasPrefix(text[i:], "="): // goquery's own regular expressions
			return s, false
		case c == '~' || c == '+':
			s.siblings++
			fallthrough
		case c == '>' || isSpace(c):
			if isSpace(c) && i < len(text) && !isSpace(text[i]) && !strings.ContainsAny(text[i:i+1]+lastByte(trimRight(text[:start])), ">+~") {
				s.ancestors++
			}
			if nested == 0 {
				s.key = "*"
			}
		case nested != 0:
		case c == '#':
			s.key, s.specificity = word, s.specificity+1<<12
		case c == '.':
			s.key, s.specificity = word, s.specificity+1<<6
		case isNameByte(c):
			s.key, s.specificity = strings.ToLower(word), s.specificity+1
		}
	}
	s.specificity = min(s.specificity, 1<<18-1)
	return s, true
}

func lastByte(s string) string { return s[max(0, len(s)-1):] }

func isNameByte(c byte) bool { return isLetter(c) || c-'0' <= 9 || c == '-' || c == '_' || c >= 0x80 }

// A match says that a rule applies to a node.
type match struct {
	node int32
	rule *rule
}

// matchRules returns the matches in the order of their nodes. A rule that
// could cost more than the budget has left is not applied.
func (p *page) matchRules(b *budget) []match {
	if len(p.rules) == 0 {
		return nil
	}
	candidates := p.candidates()
	var (
		matches []match
		tree    *mirror
	)
	for i := range p.rules {
		r := &p.rules[i]
		nodes := candidates[r.selector.key]
		if len(nodes) == 0 {
			continue
		}
		// A match is kept and sorted, so even a simple one has its price.
		simple, cost := r.selector.text == r.selector.key, 8.0
		if !simple {
			if tree == nil {
				tree = p.mirror()
			}
			cost += tree.cost(r.selector)
		}
		if cost *= float64(len(nodes)); cost > float64(maxSelectorSteps-b.selectorSteps) {
			p.cut = true
			continue
		}
		b.selectorSteps += int(cost)
		if !simple {
			nodes = tree.filter(nodes, r.selector.text)
		}
		for _, n := range nodes {
			matches = append(matches, match{n, r})
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Compare(a.node, b.node) })
	return matches
}

// candidates lists the elements that have each key of the rules.
func (p *page) candidates() map[string][]int32 {
	byKey := make(map[string][]int32, len(p.rules))
	for i := range p.rules {
		byKey[p.rules[i].selector.key] = nil
	}
	var key []byte
	note := func(i int, mark, name string) {
		key = append(append(key[:0], mark...), name...)
		if nodes, wanted := byKey[string(key)]; wanted && (nodes == nil || nodes[len(nodes)-1] != int32(i)) {
			byKey[string(key)] = append(nodes, int32(i))
		}
	}
	_, anyElement := byKey["*"]
	for i := range p.nodes {
		n := &p.nodes[i]
		if n.tag == nil {
			continue
		}
		if anyElement {
			note(i, "*", "")
		}
		note(i, "", strings.ToLower(n.text))
		if id := attribute(p.attributesOf(n), "id"); id != "" {
			note(i, "#", id)
		}
		for class := range strings.FieldsSeq(attribute(p.attributesOf(n), "class")) {
			note(i, ".", class)
		}
	}
	return byKey
}

// A mirror is a page's elements in the form that goquery works on.
type mirror struct {
	nodes          []html.Node // by the page's numbering
	depth, breadth int
	longestValue   int
}

func (p *page) mirror() *mirror {
	m := &mirror{nodes: make([]html.Node, len(p.nodes))}
	depths, children := make([]int, len(p.nodes)), make([]int, len(p.nodes))
	for i := range p.nodes {
		n := &p.nodes[i]
		if n.tag == nil {
			continue
		}
		m.nodes[i] = html.Node{Type: html.ElementNode, Data: strings.ToLower(n.text), Attr: p.attributesOf(n)}
		m.nodes[i].DataAtom = atom.Lookup([]byte(m.nodes[i].Data))
		for _, a := range m.nodes[i].Attr {
			m.longestValue = max(m.longestValue, len(a.Val))
		}
		if i == htmlNode {
			new(html.Node{Type: html.DocumentNode}).AppendChild(&m.nodes[i])
			continue
		}
		m.nodes[n.parent].AppendChild(&m.nodes[i])
		depths[i] = depths[n.parent] + 1
		children[n.parent]++
		m.depth, m.breadth = max(m.depth, depths[i]), max(m.breadth, children[n.parent])
	}
	return m
}

// cost is at least the steps that matching one element takes.
func (m *mirror) cost(s selector) float64 {
	steps := math.Pow(float64(m.breadth), float64(s.siblings))
	// The ways to choose that many ancestors, or fewer.
	for k := 1; k <= s.ancestors; k++ {
		steps *= float64(m.depth+k) / float64(k)
	}
	return steps * float64(1+len(s.text)/32) * float64(1+m.longestValue/1024)
}

func (m *mirror) filter(nodes []int32, selector string) (kept []int32) {
	all := &goquery.Selection{Nodes: make([]*html.Node, len(nodes))}
	for i, n := range nodes {
		all.Nodes[i] = &m.nodes[n]
	}
	matched := all.Filter(selector).Nodes
	for _, n := range nodes {
		if len(matched) > 0 && matched[0] == &m.nodes[n] {
			kept, matched = append(kept, n), matched[1:]
		}
	}
	return kept
}
