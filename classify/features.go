package classify

import (
	"bayesmilter/mime"
	"bayesmilter/model"
)

// maxFeatures caps the work for one message. Each part of a document has a cap
// of its own, and together they stay below this one.
const maxFeatures = 1 << 12

// Every message has these, so they learn how the classes' weights compare.
const (
	headerMarker = "any header"
	textMarker   = "any message"
)

// A Term is a feature with its name.
type Term struct {
	Name    string
	Slot    model.Slot
	Section Section
	Count   int // how often the part of the document that was read has it
}

// A Span is where a feature was found: byte offsets into the document's Text,
// or into its Subject.
type Span struct {
	Subject    bool
	Start, End int
}

// An extractor collects the distinct features of one document at a time.
type extractor struct {
	*vocabulary
	tokenizer
	run   []byte // Han characters, without what stood between them
	steps []step

	section Section // the one being read
	slots   []model.Slot
	bounds  Bounds
	seen    [2 * maxFeatures]uint16 // open addressing; 1 + an index into slots

	naming bool // also fill in terms and spans, in step with slots
	terms  []Term
	spans  [][]Span
}

// extract returns a document's features, which are good until the next call.
func (x *extractor) extract(d *mime.Document) Features {
	x.slots = x.slots[:0]
	clear(x.seen[:])
	x.begin(Headers)
	x.addHeaders(d.Headers)
	x.begin(Sender)
	x.addSender(d)
	x.begin(List)
	x.addList(d.Header("list-id"))
	x.begin(Layout)
	x.addMarkup(d)
	x.addSubjectForm(d.Subject)
	x.begin(Shape)
	x.begin(Structure)
	x.addStructure(d)
	x.begin(Links)
	x.addLinks(d.Links)
	x.begin(Subject)
	x.addSubject(d.Subject)
	x.begin(Text)
	x.addBody(d.Text)
	x.begin(NoSection)
	return x.features()
}

func (x *extractor) begin(s Section) { x.section, x.bounds[s] = s, uint16(len(x.slots)) }

func (x *extractor) features() Features { return Features{x.slots, x.bounds} }

// general returns the features that mean the same at every site.
func (f Features) general() Features {
	skipped := f.Bounds[Shape]
	f.Slots = f.Slots[skipped:]
	for s, bound := range f.Bounds {
		f.Bounds[s] = max(bound, skipped) - skipped
	}
	return f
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
		x.terms = append(x.terms, Term{Name: name, Slot: x.slots[i], Section: x.section})
		x.spans = append(x.spans, nil)
	}
	if n := len(x.spans[i]); len(at) > 0 && n > 0 && x.spans[i][n-1] == at[0] {
		return // a Chinese word of two characters is a pair of them too
	}
	x.terms[i].Count++
	x.spans[i] = append(x.spans[i], at...)
}
