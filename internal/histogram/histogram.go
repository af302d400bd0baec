// Package histogram counts messages by their scores.
package histogram

import (
	"math"
	"slices"
)

// Scores counts messages by score, in steps of 0.1. Scores beyond ±100
// count as ±100. It is nil while empty.
type Scores []int

const edge = 1000 // in tenths

// Add counts n messages with a score, which is given in tenths.
func (h *Scores) Add(tenths, n int) {
	if *h == nil {
		*h = make(Scores, 2*edge+1)
	}
	(*h)[max(-edge, min(tenths, edge))+edge] += n
}

// Total returns the number of messages.
func (h Scores) Total() int { return h.AtLeast(-edge) }

// AtLeast returns how many messages reach a threshold.
func (h Scores) AtLeast(threshold float64) (total int) {
	for _, n := range h[max(0, min(tenthsFrom(threshold)+edge, len(h))):] {
		total += n
	}
	return total
}

// Tenths is a score in steps of its one decimal.
func Tenths(score float64) int { return int(math.Round(max(-3000, min(score, 3000)) * 10)) }

// tenthsFrom returns the lowest step that is not below score.
func tenthsFrom(score float64) int {
	n := Tenths(score)
	if float64(n)/10 < score {
		n++
	}
	return n
}

// Plus returns the sum of two histograms, and changes neither.
func (h Scores) Plus(other Scores) Scores {
	sum := slices.Clone(h)
	for i, n := range other {
		sum.Add(i-edge, n)
	}
	return sum
}

// Distance returns the most by which the shares of two histograms above any
// one threshold differ: the Kolmogorov-Smirnov statistic.
func (h Scores) Distance(other Scores) (distance float64) {
	total, otherTotal := float64(h.Total()), float64(other.Total())
	if total == 0 || otherTotal == 0 {
		return 0
	}
	var gap float64
	for i := range h {
		gap += float64(h[i])/total - float64(other[i])/otherTotal
		distance = max(distance, gap, -gap)
	}
	return distance
}
