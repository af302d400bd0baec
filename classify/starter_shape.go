package classify

import (
	"maps"
	"math"
	"slices"

	"bayesmilter/model"
)

const (
	shapeSmoothing = 0.005 // is added to the share of mail that has a trait

	// Weak traits differ between corpora as much as between the classes, so they
	// say nothing: these are taken off a log ratio.
	hamTraitMargin  = 1.0
	spamTraitMargin = 0.5
)

// shapeRatios compares how common each trait is in spam and in ham. A trait speaks
// for spam only if it is rarer in the ham of every corpus. For ham, the corpora
// that have it count alike.
func shapeRatios(examples []example) map[model.Slot]int16 {
	const allSpam = -1
	groups := map[int][]example{}
	for _, e := range examples {
		group := e.corpus
		if e.label == model.Spam {
			group = allSpam
		}
		groups[group] = append(groups[group], e)
	}
	type shares struct {
		spam float64
		ham  []float64
	}
	traits := map[model.Slot]shares{}
	for _, number := range slices.Sorted(maps.Keys(groups)) {
		for slot, share := range traitShares(groups[number]) {
			t := traits[slot]
			if number == allSpam {
				t.spam = share
			} else {
				t.ham = append(t.ham, share)
			}
			traits[slot] = t
		}
	}
	ratios := map[model.Slot]int16{}
	for slot, t := range traits {
		var mean, most float64
		for _, share := range t.ham {
			mean, most = mean+share/float64(len(t.ham)), max(most, share)
		}
		over := func(ham float64) float64 { return math.Log2((t.spam + shapeSmoothing) / (ham + shapeSmoothing)) }
		ratios[slot] = int16(math.Round(priorUnit * (min(0, over(mean)+hamTraitMargin) + max(0, over(most)-spamTraitMargin))))
	}
	return ratios
}

// traitShares returns the share of some examples that has each trait.
func traitShares(examples []example) map[model.Slot]float64 {
	shares := map[model.Slot]float64{}
	for _, e := range examples {
		for _, slot := range e.shape {
			shares[slot] += 1 / (float64(len(examples)) + smallCorpus)
		}
	}
	return shares
}
