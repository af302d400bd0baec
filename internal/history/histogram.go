package history

import "slices"

// A Histogram counts messages by score, in steps of 0.1. Scores beyond ±100
// count as ±100. It is nil while empty.
type Histogram []int

const histogramEdge = 1000 // in tenths

func (h *Histogram) add(tenths, n int) {
	if *h == nil {
		*h = make(Histogram, 2*histogramEdge+1)
	}
	(*h)[max(-histogramEdge, min(tenths, histogramEdge))+histogramEdge] += n
}

// Total returns the number of messages.
func (h Histogram) Total() int { return h.AtLeast(-histogramEdge) }

// AtLeast returns how many messages reach a threshold.
func (h Histogram) AtLeast(threshold float64) (total int) {
	for _, n := range h[max(0, min(tenthsFrom(threshold)+histogramEdge, len(h))):] {
		total += n
	}
	return total
}

// tenthsFrom returns the lowest step that is not below score.
func tenthsFrom(score float64) int {
	n := tenths(score)
	if float64(n)/10 < score {
		n++
	}
	return n
}

// Plus returns the sum of two histograms, and changes neither.
func (h Histogram) Plus(other Histogram) Histogram {
	sum := slices.Clone(h)
	for i, n := range other {
		sum.add(i-histogramEdge, n)
	}
	return sum
}

// Distance returns the most by which the shares of two histograms above any
// one threshold differ: the Kolmogorov-Smirnov statistic.
func (h Histogram) Distance(other Histogram) (distance float64) {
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
