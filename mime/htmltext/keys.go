package htmltext

import "strings"

// A key is something by which a selector finds elements: a tag's name, a class,
// an ID, the name of an attribute, or "*".
type key struct {
	needs   need // what rules need of the elements that have it
	laidOut bool // of one of them
	nodes   []*node
}

type keyKind int

const (
	byName keyKind = iota
	byClass
	byID
	byAttribute
)

// A keyTable holds the keys that a page has.
type keyTable struct {
	byKind [byAttribute + 1]map[string]*key
	any    *key
	arena  arena[key]
}

func (t *keyTable) reset() {
	for kind := range t.byKind {
		if t.byKind[kind] == nil {
			t.byKind[kind] = map[string]*key{}
		}
		clear(t.byKind[kind])
	}
	t.arena = t.arena.emptied()
	t.any = t.add(byName, "*")
	for _, implied := range []string{"html", "head", "body", "tbody", "tr", "p"} {
		t.add(byName, implied)
	}
}

// find returns nil if no element has the key.
func (t *keyTable) find(kind keyKind, name string) *key { return t.byKind[kind][name] }

func (t *keyTable) add(kind keyKind, name string) *key {
	k := t.find(kind, name)
	if k == nil {
		k = t.arena.next()
		t.byKind[kind][name] = k
	}
	return k
}

// appendKeys appends the keys of a start tag.
func (t *keyTable) appendKeys(keys []*key, name string, all attributes) []*key {
	keys = append(keys, t.any, t.add(byName, name))
	for _, a := range all {
		switch {
		case a.name == "class":
			for class := range strings.FieldsSeq(unescapeValue(a.value)) {
				keys = append(keys, t.add(byClass, class))
			}
		case a.name == "id":
			keys = append(keys, t.add(byID, unescapeValue(a.value)))
		case isRareAttribute(a.name):
			keys = append(keys, t.add(byAttribute, a.name))
		}
	}
	return keys
}

// isRareAttribute reports whether a name is worth being a key.
func isRareAttribute(name string) bool {
	switch name {
	case "", "class", "id", "style", "width", "height", "align", "valign", "border", "cellpadding", "cellspacing",
		"bgcolor", "role", "src", "alt", "href", "target":
		return false
	}
	return true
}
