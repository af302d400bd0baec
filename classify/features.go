package classify

import (
	"bayesmilter/mime"
	"bayesmilter/model"
)

// maxFeatures caps the work and the say of one message.
const maxFeatures = 4096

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

// An extractor collects the distinct features of one document at a time.
type extractor struct {
	*vocabulary
	tokenizer
	steps []step
	run   []byte

	slots []model.Slot
	seen  [2 * maxFeatures]uint16 // open addressing; 1 + an index into slots

	naming bool // also fill in terms and spans, in step with slots
	terms  []Term
	spans  [][]Span
}

// A family is the start of the names of some features, such as "subject:".
type family struct {
	prefix  string
	hash    hash
	ignored bool
}

func (x *extractor) family(name string) family {
	f := family{prefix: name, hash: hashOf(name)}
	f.ignored = len(x.ignored) > 0 && x.ignored[f.hash]
	return f
}

func (x *extractor) extract(d *mime.Document) []model.Slot {
	x.slots = x.slots[:0]
	clear(x.seen[:])
	x.addHeaders(d)
	x.addStructure(d)
	x.addText(x.family("subject:"), d.Subject, maxSubjectTokens)
	x.addText(x.family(""), d.Text, maxBodyTokens)
	return x.slots
}

// add notes the feature whose name has hash h. It returns the feature's index,
// or -1 if it is left out.
func (x *extractor) add(h hash) int {
	if len(x.slots) == maxFeatures || len(x.ignored) > 0 && x.ignored[h] {
		return -1
	}
	slot := h.slot()
	for i := uint(slot); ; i++ {
		entry := &x.seen[i%uint(len(x.seen))]
		if *entry == 0 {
			x.slots = append(x.slots, slot)
			*entry = uint16(len(x.slots))
		}
		if x.slots[*entry-1] == slot {
			return int(*entry - 1)
		}
	}
}

// addNamed adds a feature that has no place in the text.
func (x *extractor) addNamed(f family, name string) {
	if f.ignored {
		return
	}
	if i := x.add(f.hash.then(hashOf(name))); x.naming {
		x.name(i, f.prefix+name)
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
	x.terms[i].Count++
	x.spans[i] = append(x.spans[i], at...)
}
