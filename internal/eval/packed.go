package eval

import (
	"bytes"
	"encoding/binary"
	"iter"

	"bayesmilter/classify"
	"bayesmilter/model"
)

// packed is a message's features, which are all that is kept of it and most of
// an evaluation's memory. They stay in their order, which the score depends on,
// at three bytes each: the slot, doubled, and odd if a count other than 1
// follows as a varint.
type packed []byte

func packSlots(slots []model.Slot) packed {
	p := make(packed, 0, 3*len(slots))
	for _, slot := range slots {
		p = p.with(slot, 1)
	}
	return p
}

func packTerms(terms []classify.Term) packed {
	var p packed
	for _, term := range terms {
		p = p.with(term.Slot, term.Count)
	}
	return bytes.Clone(p)
}

func (p packed) with(slot model.Slot, times int) packed {
	if times == 1 {
		return append(p, byte(slot<<1), byte(slot>>7), byte(slot>>15))
	}
	return binary.AppendUvarint(append(p, byte(slot<<1|1), byte(slot>>7), byte(slot>>15)), uint64(times))
}

// all yields each slot and how often its feature occurs.
func (p packed) all() iter.Seq2[model.Slot, int] {
	return func(yield func(model.Slot, int) bool) {
		for rest := p; len(rest) > 0; {
			slot := model.Slot(rest[0])>>1 | model.Slot(rest[1])<<7 | model.Slot(rest[2])<<15
			times, n := uint64(1), 0
			if rest[0]&1 == 1 {
				times, n = binary.Uvarint(rest[3:])
			}
			rest = rest[3+n:]
			if !yield(slot, int(times)) {
				return
			}
		}
	}
}

// unpack returns a sample's features in buffer, overwriting it.
func (s *sample) unpack(buffer classify.Features) classify.Features {
	return classify.Features{Slots: s.features.slots(buffer.Slots), Bounds: s.bounds, Rest: s.rest.slots(buffer.Rest)}
}

// slots unpacks into buffer, overwriting it.
func (p packed) slots(buffer []model.Slot) []model.Slot {
	buffer = buffer[:0]
	for slot := range p.all() {
		buffer = append(buffer, slot)
	}
	return buffer
}
