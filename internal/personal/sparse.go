package personal

import (
	"iter"
	"math/bits"
	"slices"

	"bayesmilter/model"
)

// A sparse table holds the counts of a few reports in about four bytes a
// feature. It never changes, and equal counts give equal entries.
type sparse struct {
	entries []entry // in order of key
	totals  model.Totals

	// The keys whose top bits are i begin at entries[starts[i]].
	starts []uint32
	shift  int
}

// A key is a slot and, in the lowest bit, a label.
type key uint32

const keyBits = 22

func keyOf(s model.Slot, label model.Label) key { return key(s)<<1 | key(label) }

func (k key) slot() model.Slot   { return model.Slot(k >> 1) }
func (k key) label() model.Label { return model.Label(k & 1) }

// An entry packs a key, 3 bits of lessons and 7 of weight. Counts that do not
// fit go on in more entries with the same key.
type entry uint32

const (
	entryLessons = 1<<3 - 1
	entryGrains  = 1<<7 - 1

	// A grain is the unit of weight. Reports are rounded to it.
	grain = int64(model.Whole / 16)
)

func (e entry) key() key       { return key(e >> 10) }
func (e entry) lessons() int64 { return int64(e >> 7 & entryLessons) }
func (e entry) grains() int64  { return int64(e & entryGrains) }

// A count is the sum over the reports that have a feature and a label.
type count struct{ lessons, grains int64 }

func appendCount(entries []entry, k key, c count) []entry {
	for c.lessons > 0 || c.grains > 0 {
		lessons, grains := min(max(c.lessons, 0), entryLessons), min(max(c.grains, 0), entryGrains)
		entries = append(entries, entry(k)<<10|entry(lessons)<<7|entry(grains))
		c = count{c.lessons - lessons, c.grains - grains}
	}
	return entries
}

func newSparse(entries []entry, totals model.Totals) sparse {
	const entriesPerStart = 16 // a cache line
	top := min(bits.Len(uint(len(entries)/entriesPerStart/2)), keyBits-1)
	t := sparse{entries: entries, totals: totals, starts: make([]uint32, 1<<top+1), shift: keyBits - top}
	for _, e := range entries {
		t.starts[e.key()>>t.shift+1]++
	}
	for i := range t.starts[1:] {
		t.starts[i+1] += t.starts[i]
	}
	return t
}

// featuresPerReport bounds a user's memory. It leaves out only the end of a long text.
const featuresPerReport = 640

// changed returns the table with a report added, or with sign -1 taken out.
// One that weighs less than half a grain told nothing new, and takes no room.
func (t *sparse) changed(features []model.Slot, label model.Label, weight model.Weight, sign int64) sparse {
	features = features[:min(len(features), featuresPerReport)]
	grains := (int64(weight) + grain/2) / grain
	totals := t.totals
	totals.Lessons[label] += sign
	if grains == 0 {
		return newSparse(t.entries, totals)
	}
	totals.Weight[label] += sign * grains * grain
	totals.Features[label] += sign * int64(len(features))
	totals.Mass[label] += sign * grains * grain * int64(len(features))

	entries, rest := make([]entry, 0, len(t.entries)+len(features)), t.entries
	for _, s := range slices.Sorted(slices.Values(features)) {
		k, c, at := keyOf(s, label), count{sign, sign * grains}, 0
		for at < len(rest) && rest[at].key() < k {
			at++
		}
		entries, rest = append(entries, rest[:at]...), rest[at:]
		for ; len(rest) > 0 && rest[0].key() == k; rest = rest[1:] {
			c = count{c.lessons + rest[0].lessons(), c.grains + rest[0].grains()}
		}
		entries = appendCount(entries, k, c)
	}
	return newSparse(append(entries, rest...), totals)
}

// counts yields each key in use.
func (t *sparse) counts() iter.Seq2[key, count] {
	return func(yield func(key, count) bool) {
		var c count
		for i, e := range t.entries {
			c = count{c.lessons + e.lessons(), c.grains + e.grains()}
			if i+1 < len(t.entries) && t.entries[i+1].key() == e.key() {
				continue
			}
			if !yield(e.key(), c) {
				return
			}
			c = count{}
		}
	}
}

// batch is how many slots a layer looks up at a time. It goes over them in
// several short loops, in each of which the processor waits for many at once.
const batch = 64

// AddTo implements [model.Layer].
func (t *sparse) AddTo(counts []model.Counts, slots []model.Slot) {
	var from [batch]uint32
	var first [batch]entry
	for last := uint32(len(t.entries) - 1); len(slots) > 0 && len(t.entries) > 0; {
		n := min(len(slots), batch)
		for i, s := range slots[:n] {
			from[i] = min(t.starts[keyOf(s, model.Ham)>>t.shift], last)
		}
		for i := range n {
			first[i] = t.entries[from[i]]
		}
		for i, s := range slots[:n] {
			for at, e := from[i], first[i]; e.key().slot() <= s; e = t.entries[at] {
				if k := e.key(); k.slot() == s {
					counts[i].Lessons[k.label()] += uint32(e.lessons())
					counts[i].Weight[k.label()] += uint32(e.grains() * grain)
				}
				if at++; at > last {
					break
				}
			}
		}
		counts, slots = counts[n:], slots[n:]
	}
}

// Totals implements [model.Layer].
func (t *sparse) Totals() model.Totals { return t.totals }
