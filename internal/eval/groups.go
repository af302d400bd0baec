package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"bayesmilter/mime"
)

// groupOf returns a hash of what must not be on both sides of a split, or 0 if
// the message has no such thing.
func groupOf(doc *mime.Document, split Split) uint64 {
	var name string
	switch split {
	case BySender:
		name = doc.Sender()
	case BySubject:
		name = topic(doc.Subject)
	case Auto, ByTime, Random:
	}
	if name == "" {
		return 0
	}
	return xxh3.HashString(name)
}

// topic reduces a subject to what a thread or a campaign has in common: its
// letters, without the marks of replies and forwards.
func topic(subject string) string {
	var letters strings.Builder
	for part := range strings.FieldsFuncSeq(strings.ToLower(subject), func(r rune) bool {
		return strings.ContainsRune(":：[]", r)
	}) {
		switch strings.TrimSpace(part) {
		case "re", "fw", "fwd", "aw", "wg", "回复", "答复", "转发", "回覆", "轉寄":
			continue
		}
		for _, r := range part {
			if unicode.IsLetter(r) {
				letters.WriteRune(r)
			}
		}
	}
	return letters.String()
}

// deal hands whole groups to parts, so that each part gets close to its share
// of each class. A message without a group is one of its own, which makes the
// random split the case where none has any.
func deal(messages run, shares []float64, split Split, seed uint64) ([]run, error) {
	type group struct {
		size Tally
		lot  uint64 // from the seed and the group alone, not the order of sources
		part int
	}
	var groups []*group
	named := map[uint64]*group{}
	groupAt := make([]*group, len(messages))
	for i, s := range messages {
		g := named[s.group]
		if g == nil {
			g = &group{lot: xxh3.HashString(fmt.Sprint(seed, cmp.Or(s.group, s.content)))}
			groups = append(groups, g)
			if s.group != 0 {
				named[s.group] = g
			}
		}
		g.size.add(s.label)
		groupAt[i] = g
	}
	if split != Random && len(named) == 0 {
		return nil, fmt.Errorf("no message has a %s to split by: use --split random", split)
	}

	// The large groups go first, while the small ones can still even things out.
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(b.size.Total(), a.size.Total()), cmp.Compare(a.lot, b.lot))
	})
	all := messages.tally()
	dealt := make([]Tally, len(shares))
	for _, g := range groups {
		emptiest := math.Inf(1)
		for part, share := range shares {
			full := (fullness(dealt[part].Ham, g.size.Ham, all.Ham) + fullness(dealt[part].Spam, g.size.Spam, all.Spam)) / share
			if full < emptiest {
				emptiest, g.part = full, part
			}
		}
		dealt[g.part].Ham += g.size.Ham
		dealt[g.part].Spam += g.size.Spam
	}

	parts := make([]run, len(shares))
	for i, s := range messages {
		parts[groupAt[i].part] = append(parts[groupAt[i].part], s)
	}
	return parts, nil
}

// fullness is the share of a class that a part holds half way through taking
// n more, weighted by the share of the class that n is.
func fullness(held, n, all int) float64 {
	return (float64(held) + float64(n)/2) / float64(all) * float64(n) / float64(all)
}
