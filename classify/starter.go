package classify

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"maps"
	"math/bits"
	"slices"

	"bayesmilter/model"
)

//go:embed data/starter.bin
var embeddedStarter string

// A starter is the built-in model: a prior for each feature. It is read where it
// lies in the program's file, so it costs no start-up time. In little-endian order:
//
//	head     the version, the number of slots and that of traits, 64 bits each
//	traits   for each trait of the shape, its slot and its ratio, 32 bits each
//	groups   for each 32 slots, which are in use and how many before them are, 32 bits each
//	entries  for each slot in use, the two numbers of its prior, 16 bits each; then a spare
type starter struct {
	groups, entries string

	// A trait's ratio goes into a score undivided, so it must never be that of a
	// word which shares its slot.
	traits map[model.Slot]int16
}

// A prior is what is known of a feature before the site's lessons.
type prior struct {
	ratio    int16  // log2 of how much likelier it is in spam, in 1/priorUnit
	strength uint16 // the weight of lessons that it takes to outweigh it, in 1/priorUnit of a message
}

const (
	priorUnit = 256 // as of a model.Weight

	headWords  = 3
	groupSlots = 32
	groupBytes = model.Slots / groupSlots * 8
)

func openStarter(data string) (*starter, error) {
	if len(data) < 8*headWords || word64(data, 1) != model.Slots || word64(data, 2) > model.Slots ||
		len(data) < 8*(headWords+int(word64(data, 2)))+groupBytes {
		return nil, errors.New("the starter model does not fit this build")
	}
	s, end := &starter{traits: map[model.Slot]int16{}}, headWords+int(word64(data, 2))
	for i := headWords; i < end; i++ {
		trait := word64(data, i)
		s.traits[model.Slot(uint32(trait))] = int16(trait >> 32)
	}
	s.groups, s.entries = data[8*end:][:groupBytes], data[8*end+groupBytes:]
	return s, nil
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

// encodeStarter takes what fitPriors returns.
func encodeStarter(priors []prior, traits map[model.Slot]int16) []byte {
	order := binary.LittleEndian
	data := order.AppendUint64(order.AppendUint64(nil, version), model.Slots)
	data = order.AppendUint64(data, uint64(len(traits)))
	for _, slot := range slices.Sorted(maps.Keys(traits)) {
		data = order.AppendUint32(order.AppendUint32(data, uint32(slot)), uint32(traits[slot]))
	}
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
