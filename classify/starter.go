package classify

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"bayesmilter/mime"
	"bayesmilter/model"
)

//go:embed data/starter.bin
var embeddedStarter string

// A starter is the model that gives a first opinion. It is read where it lies
// in the program's file, so it costs no start-up time. In little-endian order:
//
//	head     the version, the number of slots and the totals, 64 bits each
//	groups   for each 32 slots, which are in use and how many before them are, 32 bits each
//	entries  for each slot in use, the two weights and the two lesson counts, 16 bits each
type starter struct {
	totals          model.Totals
	groups, entries string
}

type starterHead struct {
	Version, Slots int64
	Totals         model.Totals
}

const (
	groupSlots = 32
	groupBytes = model.Slots / groupSlots * 8

	// A feature in fewer lessons says little, and could give away what one said.
	starterMinLessons = 3
)

func openStarter(data string) (starter, error) {
	var head starterHead
	n, err := binary.Decode([]byte(data[:min(len(data), binary.Size(head))]), binary.LittleEndian, &head)
	if err != nil || head.Slots != model.Slots || len(data) < n+groupBytes {
		return starter{}, errors.New("the starter model does not fit this build")
	}
	return starter{head.Totals, data[n : n+groupBytes], data[n+groupBytes:]}, nil
}

func word64(s string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(s[8*i : 8*i+8])) }

func (s *starter) at(slot model.Slot) model.Counts {
	group, mine := word64(s.groups, int(slot/groupSlots)), uint32(1)<<(slot%groupSlots)
	if uint32(group)&mine == 0 {
		return model.Counts{}
	}
	e := word64(s.entries, int(group>>32)+bits.OnesCount32(uint32(group)&(mine-1)))
	return model.Counts{
		Weight:  [2]uint32{uint32(uint16(e)), uint32(uint16(e >> 16))},
		Lessons: [2]uint32{uint32(uint16(e >> 32)), uint32(e >> 48)},
	}
}

// addTo adds the starter's counts to a site's.
func (s *starter) addTo(totals *model.Totals, features []model.Slot, counts []model.Counts) {
	// A site with one class thinks all mail is of it, and gives its next lessons
	// no weight, though the starter may have them wrong. So each gets a bonus,
	// which thins out as they get many.
	var bonus [2]int64
	for label := range bonus {
		bonus[label] = int64(model.Whole) / 4 * 20 / max(20, totals.Lessons[label])
		totals.Mass[label] += bonus[label]*totals.Features[label] + s.totals.Mass[label]
		totals.Weight[label] += bonus[label]*totals.Lessons[label] + s.totals.Weight[label]
		totals.Lessons[label] += s.totals.Lessons[label]
	}
	for i, slot := range features {
		c, own := &counts[i], s.at(slot)
		for label := range bonus {
			c.Weight[label] += uint32(bonus[label])*c.Lessons[label] + own.Weight[label]
			c.Lessons[label] += own.Lessons[label]
		}
	}
}

// BuildStarter returns a starter model, as this package embeds one, taught the
// samples. It holds hashed counts alone, and none from routing headers or
// other features that are particular to a site.
func BuildStarter(samples []Sample) ([]byte, error) {
	c, err := withoutStarter(DefaultSettings())
	if err != nil {
		return nil, err
	}
	// Without dates the order is that of the identities, which mixes the sources.
	key := func(s Sample) Key { return Key{Identity: s.Document.Identity, Label: s.Label} }
	x := &extractor{vocabulary: c.vocabulary}
	return encodeStarter(c.train(samples, key, func(d *mime.Document) Features {
		return x.extract(d).general()
	}))
}

func encodeStarter(t *model.Table) ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, starterHead{version, model.Slots, t.Totals()})
	if err != nil {
		return nil, err
	}
	var entries []byte
	for first := model.Slot(0); first < model.Slots; first += groupSlots {
		group := uint64(len(entries)/8) << 32
		for i := range model.Slot(groupSlots) {
			c := t.At(first + i)
			if c.Lessons[model.Ham]+c.Lessons[model.Spam] < starterMinLessons {
				continue
			}
			group |= 1 << i
			for _, pair := range [][2]uint32{c.Weight, c.Lessons} {
				// Counts this large matter by their ratio alone.
				divisor := 1 + max(pair[0], pair[1])/math.MaxUint16
				entries = binary.LittleEndian.AppendUint16(entries, uint16(pair[0]/divisor))
				entries = binary.LittleEndian.AppendUint16(entries, uint16(pair[1]/divisor))
			}
		}
		data = binary.LittleEndian.AppendUint64(data, group)
	}
	return append(data, entries...), nil
}
