package classify

import (
	"math"

	"bayesmilter/model"
)

const (
	// The fit aims to put ham under the one score and spam over the other. Most
	// mail falls far short, and mail that is like neither class scores about 0.
	hamAim  = -23.5
	spamAim = 26.0
	fitCost = 0.2 // of falling short, against that of large ratios
	passes  = 8

	// A rare word may have a larger ratio, by this power of its inverse document
	// frequency. The common ones tell corpora apart rather than classes.
	rarityPower   = 4.5
	typicalRarity = 6.0
)

// fitWords finds each slot's ratio as a linear support vector machine does, by
// dual coordinate descent (Hsieh and others, 2008), on the score that a site
// without lessons would give.
func fitWords(examples []example, messages []float32) []float32 {
	ratios, freedom := make([]float32, model.Slots), make([]float32, model.Slots)
	for slot, n := range messages {
		if n >= starterMinMessages {
			rarity := max(0, math.Log(float64(len(examples))/float64(n+starterMinMessages)))
			freedom[slot] = float32(math.Pow(rarity/typicalRarity, rarityPower))
		}
	}
	aims := [2]float64{model.Ham: hamAim, model.Spam: spamAim}
	pulls := make([]float64, len(examples)) // the dual variables, with the sign of the label
	for range passes {
		for i, e := range examples {
			if e.weight == 0 {
				continue
			}
			var sum, free float32
			for _, slot := range e.words {
				sum, free = sum+ratios[slot], free+freedom[slot]
			}
			unit, slack, aim := starterUnit(e.length), 1/(2*fitCost*e.weight), aims[e.label]
			pull := pulls[i] + (aim-unit*float64(sum)-slack*pulls[i])/(unit*unit*float64(free)+slack)
			if pull*aim < 0 { // it is past its aim
				pull = 0
			}
			step := float32((pull - pulls[i]) * unit)
			for _, slot := range e.words {
				ratios[slot] += step * freedom[slot]
			}
			pulls[i] = pull
		}
	}
	return ratios
}
