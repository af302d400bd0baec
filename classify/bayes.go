package classify

import (
	"math"
	"slices"

	"bayesmilter/model"
)

// The calibration. With these, a score reads as log2 odds.
const (
	gain = 1.7

	// Beyond plainUpTo the sum overstates the odds: the features of a near copy
	// of one lesson are not independent. There it grows as its root.
	plainUpTo = 7.0
	bend      = 4.0

	maxCaution = 4.0
)

// headerLimit is the most that headers say for spam on their own. When a site
// gets a new relay and its users report only missed spam, the relay's headers
// are in spam lessons alone, and yet on all mail. So they reach the default tag
// threshold at most, and beyond it only back up other evidence, by half.
const headerLimit = 5.0

// Padding is answered by also scoring the text without its start or its end.
const (
	cutStep       = 32  // features between the cuts that are tried
	minKept       = 40  // features of the text
	minDropped    = 250 // likewise
	paddingMargin = 1.5 // what the best of so many tries must beat the whole by
)

// A rule turns the counts of features into evidence, for a table's totals.
type rule struct {
	smoothing [2]uint64  // added to the weights, in 1/fine of their unit
	shift     int32      // added to the log ratio
	balance   [2]float32 // makes the classes' numbers of lessons comparable
	caution   float64    // taken off the score

	minLessons, maxLessons uint32
}

const fine = 64

func newRule(s *Settings, t model.Totals) rule {
	// The classes' weights are evened out, so that feedback which is mostly
	// spam does not make common words spam. Only by the power 3/4: in full, a
	// class could no longer catch up by being taught.
	const restingMass = 1000 * int64(model.Whole)
	root := math.Sqrt(math.Sqrt(math.Sqrt(float64(t.Mass[model.Ham]+restingMass) / float64(t.Mass[model.Spam]+restingMass))))
	lean, added := root*root*root, s.Smoothing*float64(model.Whole)*fine
	r := rule{smoothing: [2]uint64{model.Ham: max(1, uint64(added*lean)), model.Spam: max(1, uint64(added/lean))}}
	r.shift = log2(r.smoothing[model.Ham]) - log2(r.smoothing[model.Spam])

	balance := math.Sqrt(float64(t.Lessons[model.Spam]+1) / float64(t.Lessons[model.Ham]+1))
	r.balance = [2]float32{model.Ham: float32(balance), model.Spam: float32(1 / balance)}

	// A model that is taught more spam than ham learns that most mail is spam.
	// That reflects who reports what, and good mail must not pay for it.
	r.caution = min(maxCaution, float64(2*spamExcess(t.Weight, 20*int64(model.Whole))+spamExcess(t.Lessons, 50)/2)/bit)

	r.minLessons, r.maxLessons = uint32(min(max(s.MinDocuments, 1), math.MaxInt32)), math.MaxUint32
	if s.MaxDocumentShare < 1 {
		r.maxLessons = uint32(s.MaxDocumentShare * float64(t.Lessons[model.Ham]+t.Lessons[model.Spam]))
	}
	return r
}

// spamExcess is log2 of spam's sum over ham's, both padded, if that is positive.
func spamExcess(sums [2]int64, padding int64) int32 {
	return max(0, log2(uint64(sums[model.Spam]+padding))-log2(uint64(sums[model.Ham]+padding)))
}

// A vote is what one feature says, or the sum for several.
type vote struct {
	weight int64 // the log ratio times the trust in it
	spread int64 // the square of the trust
}

func (v vote) plus(o vote) vote  { return vote{v.weight + o.weight, v.spread + o.spread} }
func (v vote) minus(o vote) vote { return vote{v.weight - o.weight, v.spread - o.spread} }

const (
	fullTrust     = 256
	unknownSpread = fullTrust * fullTrust * 7 / 10 // unknown features make a score less sure
	leastSpread   = fullTrust * fullTrust * 5
)

// vote weighs a feature's log ratio by how one-sided its plain counts are. The
// weights follow the hard lessons, and so the wrong ones; the counts follow all.
func (r *rule) vote(c model.Counts) vote {
	if n := c.Lessons[model.Ham] + c.Lessons[model.Spam]; n < r.minLessons {
		return vote{spread: unknownSpread}
	} else if n > r.maxLessons {
		return vote{}
	}
	ratio := log2(uint64(c.Weight[model.Spam])*fine+r.smoothing[model.Spam]) -
		log2(uint64(c.Weight[model.Ham])*fine+r.smoothing[model.Ham]) + r.shift
	// The conversions forbid fused arithmetic, which differs between processors.
	ham := float32(float32(c.Lessons[model.Ham]) * r.balance[model.Ham])
	spam := float32(float32(c.Lessons[model.Spam]) * r.balance[model.Spam])
	lean := int64((spam - ham) * 1.125 * fullTrust / (spam + ham + 5))
	trust := fullTrust/4 + max(lean, -lean)
	return vote{int64(ratio) * trust, trust * trust}
}

// unit is what one of a sum's weight adds to the score.
func (v vote) unit() float64 { return gain / bit / math.Sqrt(float64(v.spread+leastSpread)) }

// score returns the score of a sum and what was withheld from it, given the
// part of its weight that is of headers and speaks for spam.
func (v vote) score(ofHeaders int64) (score, withheld float64) {
	unit := v.unit()
	headers, rest := float64(float64(ofHeaders)*unit), float64(float64(v.weight-ofHeaders)*unit)
	allowed := min(headers, headerLimit+max(0, rest)/2)
	return rest + allowed, headers - allowed
}

// A tally is the Bayes sum over a document's features.
type tally struct {
	whole float64 // the score of them all, before calibration
	best  float64 // the same, more if the text is padded, less the rule's caution

	unit             float64
	withheld         float64 // from best, by the limit on headers
	dropFrom, dropTo int     // the features that best leaves out as padding
}

// tally sums the votes of features, whose counts are given in the same order.
func (r *rule) tally(features Features, counts []model.Counts) tally {
	type cut struct {
		at     int
		before vote
	}
	var room [maxFeatures/cutStep + 1]cut
	cuts, next := room[:0], int(features.Bounds[Text])
	var sum vote
	var ofHeaders int64
	for i, c := range counts {
		if i == next {
			cuts, next = append(cuts, cut{i, sum}), next+cutStep
		}
		v := r.vote(c)
		if sum = sum.plus(v); i < int(features.Bounds[Layout]) {
			ofHeaders += max(0, v.weight)
		}
	}
	// The limit is for mail that is unlike spam in some way. On a spam lesson
	// itself it would only make a correction of a blank mail take on weight in vain.
	if !slices.ContainsFunc(counts, func(c model.Counts) bool { return c.Lessons[model.Spam] == 0 }) {
		ofHeaders = 0
	}
	whole, withheld := sum.score(ofHeaders)
	t := tally{whole: whole, best: whole, unit: sum.unit(), withheld: withheld}
	try := func(from, to cut) {
		dropped := to.at - from.at
		if dropped < minDropped || len(counts)-cuts[0].at-dropped < minKept {
			return
		}
		kept := sum.minus(to.before.minus(from.before))
		if score, withheld := kept.score(ofHeaders); score-paddingMargin > t.best {
			t = tally{whole: whole, best: score - paddingMargin, unit: kept.unit(), withheld: withheld, dropFrom: from.at, dropTo: to.at}
		}
	}
	for _, c := range cuts {
		try(cuts[0], c)
		try(c, cut{len(counts), sum})
	}
	t.best -= r.caution
	return t
}

// calibrate returns the calibrated score for a sum.
func calibrate(sum float64) float64 {
	over := math.Abs(sum) - plainUpTo
	if over <= 0 {
		return sum
	}
	return math.Copysign(plainUpTo+float64(2*bend*(math.Sqrt(1+over/bend)-1)), sum)
}
