package model

// A Bin is the score, rounded, that a lesson's message had before it was
// learned. The classifier fits its scale to these. Only a lesson from a fair
// sample of the site's mail has one; the others have 0.
type Bin uint8

// A Histogram counts the lessons in each [Bin], for each [Label].
type Histogram [2][256]uint32

// Histogram returns the bins of the table's lessons. The result never changes:
// a change to the table makes another.
func (t *Table) Histogram() *Histogram { return t.histogram.Load() }

// Tally counts n more lessons in a bin, or fewer if n is negative.
func (t *Table) Tally(label Label, bin Bin, n int) {
	if bin == 0 {
		return
	}
	next := *t.Histogram()
	next[label][bin] += uint32(n)
	t.histogram.Store(&next)
}
