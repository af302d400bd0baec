package model

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"bayesmilter/internal/hugepages"
)

// Slots is the fixed size of every [Table]. It is part of the stored format.
const Slots = 1 << 21

// A Slot is the place of a feature in a [Table]. Features may share one.
type Slot uint32

// SlotOf returns the slot of the feature with the given 64-bit hash.
func SlotOf(hash uint64) Slot {
	slot, _ := bits.Mul64(hash, Slots)
	return Slot(slot)
}

// A Weight says how much a lesson counts, in 256ths of a message.
type Weight uint32

// Whole is the weight of a lesson that counts as one message.
const Whole Weight = 256

// Counts are the sums over the lessons that have a feature, indexed by [Label].
type Counts struct {
	Weight  [2]uint32
	Lessons [2]uint32
}

// Totals are the sums over all lessons, indexed by [Label].
type Totals struct {
	Lessons  [2]int64
	Weight   [2]int64
	Features [2]int64 // the number of features in each lesson, summed
	Mass     [2]int64 // features times weight, summed
}

// With returns the totals with one more lesson, which has so many features.
func (t Totals) With(features int, label Label, weight Weight) Totals {
	return t.changed(features, label, weight, 1)
}

func (t Totals) changed(features int, label Label, weight Weight, sign int64) Totals {
	w := sign * int64(weight)
	t.Lessons[label] += sign
	t.Weight[label] += w
	t.Features[label] += sign * int64(features)
	t.Mass[label] += w * int64(features)
	return t
}

// A Table is the sum of a set of lessons. It holds nothing but integer sums,
// so the order of adding does not matter and Remove undoes Add exactly.
//
// Any number of goroutines may read it while one changes it. A reader never
// waits, and may see a lesson half added.
type Table struct {
	cells     []Counts // read and changed atomically once the table is shared
	totals    atomic.Pointer[Totals]
	histogram atomic.Pointer[Histogram]
	layers    []Layer // see [Table.With]
	private   bool    // see [Table.Privately]
}

// NewTable returns an empty table.
func NewTable() *Table { return tableOf(hugepages.Make[Counts](Slots)) }

// blankCells are never written to, so the system gives them no memory.
var blankCells [Slots]Counts

// BlankTable returns an empty table that takes no memory, and must not be changed.
func BlankTable() *Table { return tableOf(blankCells[:]) }

func tableOf(cells []Counts) *Table {
	t := &Table{cells: cells}
	t.totals.Store(new(Totals))
	t.histogram.Store(new(Histogram))
	return t
}

// At returns the counts in a slot.
func (t *Table) At(s Slot) Counts {
	if len(t.layers) == 0 {
		return t.cells[s].load()
	}
	counts := make([]Counts, 1)
	t.Gather(counts, []Slot{s})
	return counts[0]
}

func (c *Counts) load() Counts {
	return Counts{
		Weight:  [2]uint32{atomic.LoadUint32(&c.Weight[Ham]), atomic.LoadUint32(&c.Weight[Spam])},
		Lessons: [2]uint32{atomic.LoadUint32(&c.Lessons[Ham]), atomic.LoadUint32(&c.Lessons[Spam])},
	}
}

// Totals returns the sums over all lessons.
func (t *Table) Totals() Totals { return *t.totals.Load() }

// Add counts a lesson whose features are the given distinct slots.
func (t *Table) Add(features []Slot, label Label, weight Weight) {
	t.change(features, label, weight, 1)
}

// Remove takes back an Add with the same arguments.
func (t *Table) Remove(features []Slot, label Label, weight Weight) {
	t.change(features, label, weight, -1)
}

func (t *Table) change(features []Slot, label Label, weight Weight, sign int64) {
	w := sign * int64(weight)
	for _, s := range features {
		if c := &t.cells[s]; t.private {
			c.Weight[label] += uint32(w)
			c.Lessons[label] += uint32(sign)
		} else {
			atomic.AddUint32(&c.Weight[label], uint32(w))
			atomic.AddUint32(&c.Lessons[label], uint32(sign))
		}
	}
	t.totals.Store(new(t.Totals().changed(len(features), label, weight, sign)))
}

// Privately calls change, during which no other goroutine may read the table.
// Lessons are then added several times as fast.
func (t *Table) Privately(change func()) {
	t.private = true
	defer func() { t.private = false }()
	change()
}

// set fills a slot of a table that is not shared yet.
func (t *Table) set(s Slot, c Counts) { t.cells[s] = c }

// Clone returns a copy of a table that nobody is changing.
func (t *Table) Clone() *Table {
	clone := NewTable()
	copy(clone.cells, t.cells)
	clone.totals.Store(t.totals.Load())
	clone.histogram.Store(t.Histogram())
	return clone
}

// Equal reports whether two tables that nobody is changing hold the same counts.
func (t *Table) Equal(other *Table) bool {
	return t.Totals() == other.Totals() && *t.Histogram() == *other.Histogram() && slices.Equal(t.cells, other.cells)
}
