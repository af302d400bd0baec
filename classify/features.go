package classify

import (
	"math"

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

	section  Section // the one being read
	slots    []model.Slot
	distinct int // how many of them are known to have no repeats
	bounds   Bounds
	seen     [model.Slots / 64]uint64 // a bit for each of those

	naming bool // also fill in terms and spans, in step with slots
	terms  []Term
	spans  [][]Span
	index  map[model.Slot]int // into those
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

func (x *extractor) begin(s Section) {
	x.dropRepeats()
	x.section, x.bounds[s] = s, uint16(len(x.slots))
}

func (x *extractor) features() Features {
	x.dropRepeats()
	end := x.bounds[NoSection]
	return Features{Slots: x.slots[:end], Bounds: x.bounds, Rest: x.slots[end:]}
}

func (x *extractor) forget() {
	for _, slot := range x.slots {
		x.seen[slot/64] = 0
	}
	x.slots, x.distinct = x.slots[:0], 0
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

// noSlot stands for a feature that is ignored.
const noSlot = model.Slots

// add notes the feature whose name has hash h, and returns its slot.
func (x *extractor) add(h hash) model.Slot {
	if len(x.ignored) > 0 && x.ignored[h.sum] {
		return noSlot
	}
	slot := h.slot()
	x.slots = append(x.slots, slot)
	return slot
}

// dropRepeats leaves the first of each slot. In one short loop with no branch on
// what it reads, the processor waits for many bits at once.
func (x *extractor) dropRepeats() {
	slots, n := x.slots, x.distinct
	for _, slot := range slots[n:] {
		if n == maxFeatures {
			break
		}
		seen := &x.seen[slot/64]
		slots[n] = slot
		n += int(^*seen >> (slot % 64) & 1)
		*seen |= 1 << (slot % 64)
	}
	x.slots, x.distinct = slots[:n], n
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
	if slot := x.add(h); x.naming {
		name := []byte(f.name + ":")
		for _, part := range parts {
			name = append(name, part...)
		}
		x.name(slot, string(name))
	}
}

// name records an occurrence of the feature that add returned.
func (x *extractor) name(slot model.Slot, name string, at ...Span) {
	if x.index == nil {
		x.index = map[model.Slot]int{}
	}
	if x.dropRepeats(); len(x.terms) < len(x.slots) { // it is new
		x.index[slot] = len(x.terms)
		x.terms = append(x.terms, Term{Name: name, Slot: slot, Section: x.section})
		x.spans = append(x.spans, nil)
	}
	i, counts := x.index[slot]
	if !counts {
		return
	}
	if n := len(x.spans[i]); len(at) > 0 && n > 0 && x.spans[i][n-1] == at[0] {
		return // a Chinese word of two characters is a pair of them too
	}
	x.terms[i].Count++
	x.spans[i] = append(x.spans[i], at...)
}
