package classify

import (
	"math"
	"slices"

	"bayesmilter/model"
)

// A tally is the sum of the votes of a document's features.
type tally struct {
	vote
	length      int     // the features of its content
	shape       int64   // the starter's ratios for the shape, which count whatever the length
	ofHeaders   int64   // the part of the weight that comes under the limit on headers
	headerLimit float64 // that limit

	starterShare [2]float64 // as the voter has it
}

// sum turns the gathered counts into votes, and adds up those of the features
// that a lesson has.
func (s *scorer) sum(f Features) tally {
	s.votes = slices.Grow(s.votes[:0], len(s.counts))[:len(s.counts)]
	s.voter.cast(s.votes, s.counts, s.priors)
	t, ham := tally{length: f.contentLength(), headerLimit: headerLimit, starterShare: s.voter.starterShare}, s.totals.Lessons[model.Ham]
	for section := range NoSection {
		votes, say, forSpam := s.votes[f.Bounds[section]:f.Bounds[section+1]], sectionSay[section], int64(0)
		for i, v := range votes {
			v.weight, v.spread = v.weight*say/fullSay, v.spread*say/fullSay
			if section.isLocal() && s.starter != nil && v.weight > 0 {
				v.weight = v.weight * (ham + 1) / (ham + 1 + headerHam)
			}
			votes[i], forSpam = v, forSpam+max(0, v.weight)
			if section == Shape {
				t.shape, v.starter = t.shape+v.starter, 0
			}
			t.vote = t.plus(v)
		}
		// The limit is for mail that is unlike spam in some way. On a spam lesson
		// itself it would only make a correction of a blank mail take on weight in vain.
		if (section < Layout || section == Shape) && !s.allInSpam {
			t.ofHeaders += forSpam
		}
	}
	return t
}

// unit is what one of the sum's weight adds to the score.
func (t tally) unit() float64 { return gain / bit / math.Sqrt(float64(t.spread+leastSpread)) }

// starterUnit is what a word's ratio in the starter adds to the score of content
// with so many features. Headers, of which the starter knows nothing, do not thin it.
func starterUnit(length int) float64 { return 1 / math.Sqrt(float64(length)+leastLength) }

// starterView returns what the starter says of the document, and the share of that which counts.
func (t tally) starterView() (view, share float64) {
	view = (float64(float64(t.starter)*starterUnit(t.length)) + min(float64(t.shape), shapeLimit*priorUnit)) / priorUnit
	if view < 0 {
		return view, t.starterShare[model.Ham]
	}
	return view, t.starterShare[model.Spam]
}

// part is what one of its votes adds to the score, before the limits.
func (t tally) part(v vote, section Section) float64 {
	_, share := t.starterView()
	if section != Shape {
		share *= starterUnit(t.length)
	}
	return float64(float64(v.weight)*t.unit()) + float64(share*float64(v.starter)/priorUnit)
}

// withheld is what the limits on headers and shape take off the sum of the parts.
func (t tally) withheld() float64 {
	return t.part(t.vote, Text) + t.part(vote{starter: t.shape}, Shape) - t.score()
}

func (t tally) score() float64 {
	view, share := t.starterView()
	unit := t.unit()
	headers, rest := float64(float64(t.ofHeaders)*unit), float64(float64(t.weight-t.ofHeaders)*unit)+float64(view*share)
	return rest + min(headers, t.headerLimit+float64(headerBacking*max(0, rest)))
}

// calibrate returns the log2 odds that a sum stands for.
func calibrate(sum float64) float64 {
	over := math.Abs(sum) - linearUpTo
	if over <= 0 {
		return sum
	}
	return math.Copysign(linearUpTo+float64(2*rootScale*(math.Sqrt(1+over/rootScale)-1)), sum)
}
