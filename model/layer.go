package model

import "slices"

// A Layer holds counts that are read on top of a [Table]'s without being added
// to it, such as those of one user's reports.
type Layer interface {
	// AddTo adds the layer's counts in each slot to those at the same index.
	AddTo(counts []Counts, slots []Slot)
	Totals() Totals
}

// Plus returns the totals of two sets of lessons together.
func (t Totals) Plus(other Totals) Totals {
	for label := range t.Lessons {
		t.Lessons[label] += other.Lessons[label]
		t.Weight[label] += other.Weight[label]
		t.Features[label] += other.Features[label]
		t.Mass[label] += other.Mass[label]
	}
	return t
}

// With returns the table with a layer on top, to read at once and not to
// change. It copies no counts.
func (t *Table) With(layer Layer) *Table {
	layered := &Table{cells: t.cells, layers: append(slices.Clip(t.layers), layer)}
	layered.totals.Store(new(t.Totals().Plus(layer.Totals())))
	layered.histogram.Store(t.Histogram())
	return layered
}

// Gather puts the counts in each slot at the same index of counts. It is
// quicker than [Table.At]: in a loop this short, the processor waits for many
// slots at once.
func (t *Table) Gather(counts []Counts, slots []Slot) {
	for i, s := range slots {
		counts[i] = t.cells[s].load()
	}
	for _, layer := range t.layers {
		layer.AddTo(counts, slots)
	}
}
