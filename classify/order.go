package classify

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Key is what [Order] needs to know of a lesson.
type Key struct {
	Identity [16]byte
	Label    model.Label
	Sent     time.Time // zero if unknown
}

// Order returns the indices of keys in the order to teach them. A lesson's
// weight depends on those before it, so the classes are spread evenly through
// each other. The same lessons come out in the same order, however given.
func Order(keys []Key) []int {
	var classes [2][]int
	for i, key := range keys {
		classes[key.Label] = append(classes[key.Label], i)
	}
	for _, class := range classes {
		slices.SortFunc(class, func(a, b int) int {
			return cmp.Or(keys[a].Sent.Compare(keys[b].Sent), bytes.Compare(keys[a].Identity[:], keys[b].Identity[:]))
		})
	}
	ham, spam := classes[model.Ham], classes[model.Spam]
	order := make([]int, 0, len(keys))
	for h, s := 0, 0; len(order) < len(keys); {
		// Take from the class whose next lesson is due at the smaller fraction.
		if s == len(spam) || h < len(ham) && (2*h+1)*len(spam) <= (2*s+1)*len(ham) {
			order = append(order, ham[h])
			h++
		} else {
			order = append(order, spam[s])
			s++
		}
	}
	return order
}

// A Sample is a labelled document.
type Sample struct {
	Document *mime.Document
	Label    model.Label
}

// Train returns a new table that was taught a fair sample of mail, in [Order].
func (c *Classifier) Train(samples []Sample) *model.Table {
	keys := make([]Key, len(samples))
	for i, s := range samples {
		keys[i] = Key{s.Document.Identity, s.Label, s.Document.Date()}
	}
	table := model.NewTable()
	for _, i := range Order(keys) {
		c.Teach(table, c.Features(samples[i].Document), samples[i].Label)
	}
	return table
}

// Teach adds a lesson from a fair sample to a table.
func (c *Classifier) Teach(t *model.Table, features Features, label model.Label) {
	weight, bin := c.WeighSample(t, features, label)
	t.Apply(model.Delta{Label: label, Weight: weight, Bin: bin, Features: features.Slots})
}
