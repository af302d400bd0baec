package eval

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"bayesmilter/classify"
	"bayesmilter/model"
)

// packed is a message's features, which are all that is kept of it. They are
// most of an evaluation's memory, so they are stored in ascending order as
// varints, at about two bytes each: the gap from the slot before, doubled, and
// odd if a count other than 1 follows.
type packed []byte

// A counted is a slot in the upper half and its count in the lower, so that
// plain integer order is slot order.
type counted uint64

func packSlots(slots []model.Slot) packed {
	features := make([]counted, len(slots))
	for i, slot := range slots {
		features[i] = counted(slot)<<32 | 1
	}
	return pack(features)
}

func packTerms(terms []classify.Term) packed {
	features := make([]counted, len(terms))
	for i, term := range terms {
		features[i] = counted(term.Slot)<<32 | counted(term.Count)
	}
	return pack(features)
}

func pack(features []counted) packed {
	slices.Sort(features)
	out := make([]byte, 0, 3*len(features))
	var last uint64
	for _, f := range features {
		slot, times := uint64(f>>32), uint64(uint32(f))
		if times == 1 {
			out = binary.AppendUvarint(out, (slot-last)<<1)
		} else {
			out = binary.AppendUvarint(binary.AppendUvarint(out, (slot-last)<<1|1), times)
		}
		last = slot
	}
	return bytes.Clone(out)
}

// all yields each slot and how often its feature occurs.
func (p packed) all() iter.Seq2[model.Slot, int] {
	return func(yield func(model.Slot, int) bool) {
		var slot model.Slot
		for rest := p; len(rest) > 0; {
			gap, n := binary.Uvarint(rest)
			rest = rest[n:]
			times := uint64(1)
			if gap&1 == 1 {
				times, n = binary.Uvarint(rest)
				rest = rest[n:]
			}
			slot += model.Slot(gap >> 1)
			if !yield(slot, int(times)) {
				return
			}
		}
	}
}

// slots unpacks into buffer, overwriting it.
func (p packed) slots(buffer []model.Slot) []model.Slot {
	buffer = buffer[:0]
	for slot := range p.all() {
		buffer = append(buffer, slot)
	}
	return buffer
}
