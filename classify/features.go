package classify

import (
	"math"
	"slices"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// maxFeatures caps the work for one message. Each part of a document has a cap
// of its own, and together they stay below this one.
const maxFeatures = math.MaxUint16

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

	sender string // the From address
	linked linked

	section Section // the one being read
	slots   []model.Slot
	bounds  Bounds
	seen    [2 * (maxFeatures + 1)]uint16 // open addressing; 1 + an index into slots

	naming bool // also fill in terms and spans, in step with slots
	terms  []Term
	spans  [][]Span
}

// extract returns a document's features, which are good until the next call.
func (x *extractor) extract(d *mime.Document) Features {
	x.forget()
	x.sender = d.Sender()
	x.linked = linked{labels: x.linked.labels[:0]}
	x.begin(Headers)
	x.addHeaders(d.Headers)
	x.begin(Sender)
	x.addSender(d)
	x.begin(List)
	x.addList(d.Header("list-id"))
	x.begin(Layout)
	x.addMarkup(d)
	x.addSubjectForm(d.Subject)
	x.begin(Structure)
	x.addStructure(d)
	x.begin(Links)
	x.addLinks(d.Links)
	x.begin(Subject)
	x.addSubject(d.Subject)
	x.begin(Text)
	read := x.addBody(d.Text)
	x.begin(Shape)
	x.addShape(d, x.folded)
	x.begin(NoSection)
	x.addRest(d, read)
	return x.features()
}

func (x *extractor) begin(s Section) { x.section, x.bounds[s] = s, uint16(len(x.slots)) }

func (x *extractor) features() Features {
	end := x.bounds[NoSection]
	return Features{Slots: x.slots[:end], Bounds: x.bounds, Rest: x.slots[end:]}
}

// forget empties seen, from the last entry to the first so that no chain breaks.
func (x *extractor) forget() {
	for _, slot := range slices.Backward(x.slots) {
		*x.entry(slot) = 0
	}
	x.slots = x.slots[:0]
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
