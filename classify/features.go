package classify

import (
	"bayesmilter/mime"
	"bayesmilter/model"
)

// maxFeatures caps the work for one message. Each part of a document has a cap
// of its own, and together they stay below this one.
const maxFeatures = 1 << 12

// Two features also show the layout of a bare list of slots.
const (
	headerMarker = "any header"  // follows those of the headers, if there are any
	textMarker   = "any message" // stands in front of those of the text
)

// A Term is a feature with its name.
type Term struct {
	Name  string
	Slot  model.Slot
	Count int // how often the part of the document that was read has it
}

// A Span is where a feature was found: byte offsets into the document's Text,
// or into its Subject.
type Span struct {
	Subject    bool
	Start, End int
}

// An extractor collects the distinct features of one document at a time, in
// this order: the local ones, headers first; structure and subject; the text,
// from top to bottom.
//
// Local features mean something only at one site and time, so the starter model
// has none: they are the routing headers, the form of the subject, and the use
// of HTML, which in the starter's old mail was a sure sign of spam.
type extractor struct {
	*vocabulary
	tokenizer
	run   []byte // Han characters, without what stood between them
	steps []step

	slots []model.Slot
	local int                     // how many of them are local
	seen  [2 * maxFeatures]uint16 // open addressing; 1 + an index into slots

	naming bool // also fill in terms and spans, in step with slots
	terms  []Term
	spans  [][]Span
}

func (x *extractor) extract(d *mime.Document) []model.Slot {
	x.slots = x.slots[:0]
	clear(x.seen[:])
	x.addHeaders(d.Headers)
	x.addMarkup(d)
	x.addSubjectForm(d.Subject)
	x.local = len(x.slots)
	x.addStructure(d)
	x.addLinks(d.Links)
	x.addSubject(d.Subject)
	x.addBody(d.Text)
	return x.slots
}

// A family is a kind of feature. Its members are named "family:something".
type family struct {
	name    string
	hash    hash // of the name and its colon
	ignored bool
}

func (x *extractor) family(name string) family {
	f := family{name: name, hash: hashOf(name).thenByte(':')}
	f.ignored = len(x.ignored) > 0 && x.ignored[f.hash.sum]
	return f
}

// entry returns the place of a slot in seen, which holds 0 if it is new.
func (x *extractor) entry(slot model.Slot) *uint16 {
	for i := uint(slot); ; i++ {
		entry := &x.seen[i%uint(len(x.seen))]
		if *entry == 0 || x.slots[*entry-1] == slot {
			return entry
		}
	}
}

// add notes the feature whose name has hash h. It returns the feature's index,
// or -1 if it is left out.
func (x *extractor) add(h hash) int {
	if len(x.ignored) > 0 && x.ignored[h.sum] {
		return -1
	}
	slot := h.slot()
	entry := x.entry(slot)
	if *entry == 0 && len(x.slots) < maxFeatures {
		x.slots = append(x.slots, slot)
		*entry = uint16(len(x.slots))
	}
	return int(*entry) - 1
}

func (x *extractor) addMarker(name string) {
	if i := x.add(hashOf(name)); x.naming {
		x.name(i, name)
	}
}

// addNamed adds the member of a family whose name is the parts, joined.
func (x *extractor) addNamed(f family, parts ...string) {
	if f.ignored {
		return
	}
	h := f.hash
	for _, part := range parts {
		h = h.then(hashOf(part))
	}
	if i := x.add(h); x.naming {
		name := []byte(f.name + ":")
		for _, part := range parts {
			name = append(name, part...)
		}
		x.name(i, string(name))
	}
}

// name records an occurrence of the feature that add returned.
func (x *extractor) name(i int, name string, at ...Span) {
	if i < 0 {
		return
	}
	if i == len(x.terms) {
		x.terms = append(x.terms, Term{Name: name, Slot: x.slots[i]})
		x.spans = append(x.spans, nil)
	}
	if n := len(x.spans[i]); len(at) > 0 && n > 0 && x.spans[i][n-1] == at[0] {
		return // a Chinese word of two characters is a pair of them too
	}
	x.terms[i].Count++
	x.spans[i] = append(x.spans[i], at...)
}
