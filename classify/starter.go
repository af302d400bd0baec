package classify

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"bayesmilter/model"
)

//go:embed data/starter.bin
var embeddedStarter string

// A starter is the built-in model: a prior for each feature. It is read where it
// lies in the program's file, so it costs no start-up time. In little-endian order:
//
//	head     the version and the number of slots, 64 bits each
//	groups   for each 32 slots, which are in use and how many before them are, 32 bits each
//	entries  for each slot in use, the two numbers of its prior, 16 bits each; then a spare
type starter struct{ groups, entries string }

// A prior is what is known of a feature before the site's lessons.
type prior struct {
	ratio    int16  // log2 of how much likelier it is in spam, in 1/priorUnit
	strength uint16 // the weight of lessons that it takes to outweigh it, in 1/priorUnit of a message
}

const (
	priorUnit = 256 // as of a model.Weight

	headBytes  = 16
	groupSlots = 32
	groupBytes = model.Slots / groupSlots * 8
)

func openStarter(data string) (*starter, error) {
	if len(data) < headBytes+groupBytes || word64(data, 1) != model.Slots {
		return nil, errors.New("the starter model does not fit this build")
	}
	return &starter{data[headBytes:][:groupBytes], data[headBytes+groupBytes:]}, nil
}

func word64(s string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(s[8*i : 8*i+8])) }

// gather puts the prior of each slot at the same index of priors. Two passes
// without a branch let the processor wait for many slots at once.
func (s *starter) gather(priors []prior, slots []model.Slot) {
	var places [256]uint32 // an entry's number, doubled, and odd if it is the slot's
	for batch := range slices.Chunk(slots, len(places)) {
		for i, slot := range batch {
			group, shift := word64(s.groups, int(slot/groupSlots)), slot%groupSlots
			before := uint32(group>>32) + uint32(bits.OnesCount32(uint32(group)&(1<<shift-1)))
			places[i] = before<<1 | uint32(group)>>shift&1
		}
		for i, place := range places[:len(batch)] {
			at := int(place>>1) * 4
			entry := binary.LittleEndian.Uint32([]byte(s.entries[at:at+4])) & -(place & 1)
			priors[i] = prior{int16(entry), uint16(entry >> 16)}
		}
		priors = priors[len(batch):]
	}
}

// encodeStarter takes the prior of every slot.
func encodeStarter(priors []prior) []byte {
	order := binary.LittleEndian
	data := order.AppendUint64(order.AppendUint64(nil, version), model.Slots)
	var entries []byte
	for first := 0; first < model.Slots; first += groupSlots {
		group := uint64(len(entries)/4) << 32
		for i, p := range priors[first : first+groupSlots] {
			if p != (prior{}) {
				group |= 1 << i
				entries = order.AppendUint16(order.AppendUint16(entries, uint16(p.ratio)), p.strength)
			}
		}
		data = order.AppendUint64(data, group)
	}
	return order.AppendUint32(append(data, entries...), 0)
}
