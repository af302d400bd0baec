package classify

import (
	"math"
	"slices"

	"bayesmilter/model"
)

// Throughout this package, conversions around products forbid fused arithmetic,
// which differs between processors.

// A voter turns the counts of features into votes, for a table's totals.
type voter struct {
	smoothing    [2]uint64  // added to the weights, in 1/fine of their unit
	shift        int32      // added to the log ratio
	balance      [2]float32 // makes the classes' numbers of lessons comparable
	caution      float64    // taken off the score
	starterShare float32    // of a prior's ratio

	minLessons, maxLessons uint32
}

const fine = 64

func newVoter(s *Settings, t model.Totals) voter {
	// The classes' weights are evened out, so that feedback which is mostly
	// spam does not make common words spam. Only by the power 3/4: in full, a
	// class could no longer catch up by being taught.
	root := math.Sqrt(math.Sqrt(math.Sqrt(float64(t.Mass[model.Ham]+restingMass) / float64(t.Mass[model.Spam]+restingMass))))
	lean, added := root*root*root, s.Smoothing*float64(model.Whole)*fine
	v := voter{smoothing: [2]uint64{model.Ham: max(1, uint64(added*lean)), model.Spam: max(1, uint64(added/lean))}}
	v.shift = log2(v.smoothing[model.Ham]) - log2(v.smoothing[model.Spam])

	balance := math.Sqrt(float64(t.Lessons[model.Spam]+1) / float64(t.Lessons[model.Ham]+1))
	v.balance = [2]float32{model.Ham: float32(balance), model.Spam: float32(1 / balance)}

	v.caution = min(maxCaution, float64(cautionPerWeight*spamExcess(t.Weight, cautionWeight))+
		float64(cautionPerLessons*spamExcess(t.Lessons, cautionLessons)))

	fewer := float64(min(t.Lessons[model.Ham], t.Lessons[model.Spam]))
	v.starterShare = float32(leastStarterShare + (1-leastStarterShare)*starterLessons/(starterLessons+fewer))

	v.minLessons, v.maxLessons = uint32(min(max(s.MinDocuments, 1), math.MaxInt32)), math.MaxUint32
	if s.MaxDocumentShare < 1 {
		v.maxLessons = uint32(s.MaxDocumentShare * float64(t.Lessons[model.Ham]+t.Lessons[model.Spam]))
	}
	return v
}

// spamExcess is log2 of spam's sum over ham's, both padded, if that is positive.
func spamExcess(sums [2]int64, padding int64) float64 {
	return float64(max(0, log2(uint64(sums[model.Spam]+padding))-log2(uint64(sums[model.Ham]+padding)))) / bit
}

// A vote is what one feature says, or the sum for several.
type vote struct {
	weight int64 // the log ratio times the trust in it
	spread int64 // the square of the trust
}

func (v vote) plus(o vote) vote  { return vote{v.weight + o.weight, v.spread + o.spread} }
func (v vote) minus(o vote) vote { return vote{v.weight - o.weight, v.spread - o.spread} }

// unit is what one of a sum's weight adds to the score.
func (v vote) unit() float64 { return gain / bit / math.Sqrt(float64(v.spread+leastSpread)) }

// vote returns what a feature says, by the site's counts and the starter's prior.
//
// The prior's strength smooths the counts, so a feature that is common in mail
// at large needs many lessons to become evidence. The prior's ratio gives way as
// the site's weights outgrow that strength.
func (v *voter) vote(c model.Counts, p prior) vote {
	starter := float32(p.ratio) * v.starterShare
	if n := c.Lessons[model.Ham] + c.Lessons[model.Spam]; n < v.minLessons {
		return vote{int64(starter) * (bit / priorUnit) * unknownTrust, unknownTrust * unknownTrust}
	} else if n > v.maxLessons {
		return vote{}
	}
	strength := priorUnit + uint64(p.strength)
	ratio := log2(uint64(c.Weight[model.Spam])*fine+v.smoothing[model.Spam]*strength/priorUnit) -
		log2(uint64(c.Weight[model.Ham])*fine+v.smoothing[model.Ham]*strength/priorUnit) + v.shift

	ham := float32(float32(c.Lessons[model.Ham]) * v.balance[model.Ham])
	spam := float32(float32(c.Lessons[model.Spam]) * v.balance[model.Spam])
	lean := int64((spam - ham) * trustRange / (spam + ham + trustLessons))
	trust := leastTrust + max(lean, -lean)

	cast := vote{int64(ratio) * trust, trust * trust}
	if p.ratio != 0 {
		taught := float32(float32(siteOverStarter) * float32(c.Weight[model.Ham]+c.Weight[model.Spam]))
		cast.weight += int64(starter*float32(strength)/(float32(strength)+taught)) * (bit / priorUnit) * unknownTrust
	}
	return cast
}

// A tally is the sum of the votes of a document's features.
type tally struct {
	vote
	ofHeaders int64   // the part of the weight that comes under the limit on headers
	tightened float64 // by which that limit is lowered
}

// withheld is what the limit on headers takes off the score.
func (t tally) withheld() float64 {
	unit := t.unit()
	headers, rest := float64(float64(t.ofHeaders)*unit), float64(float64(t.weight-t.ofHeaders)*unit)
	return max(0, headers-headerLimit+t.tightened-float64(headerBacking*max(0, rest)))
}

func (t tally) score() float64 { return float64(float64(t.weight)*t.unit()) - t.withheld() }

// sum turns the gathered counts into votes, and adds up those of the features
// that a lesson has.
func (s *scorer) sum(f Features) (t tally) {
	s.votes = slices.Grow(s.votes[:0], len(s.counts))[:len(s.counts)]
	for i, c := range s.counts {
		s.votes[i] = s.voter.vote(c, s.priors[i])
	}
	ham := s.totals.Lessons[model.Ham]
	for section := range NoSection {
		votes, forSpam := s.votes[f.Bounds[section]:f.Bounds[section+1]], int64(0)
		for i, v := range votes {
			if section == Sender || section == Shape {
				v = vote{v.weight * senderTimes, v.spread * senderTimes}
			}
			if section.isLocal() && s.starter != nil && v.weight > 0 {
				v.weight = v.weight * (ham + 1) / (ham + 1 + headerHam)
			}
			votes[i], t.vote = v, t.plus(v)
			if at := int(f.Bounds[section]) + i; section == Shape { // the starter's view is not from reports
				v.weight = senderTimes * s.voter.vote(s.counts[at], prior{strength: s.priors[at].strength}).weight
			}
			forSpam += max(0, v.weight)
		}
		// The limit is for mail that is unlike spam in some way. On a spam lesson
		// itself it would only make a correction of a blank mail take on weight in vain.
		if (section < Layout || section == Shape) && !s.allInSpam {
			t.ofHeaders += forSpam
		}
	}
	return t
}

// calibrate returns the log2 odds that a sum stands for.
func calibrate(sum float64) float64 {
	over := math.Abs(sum) - linearUpTo
	if over <= 0 {
		return sum
	}
	return math.Copysign(linearUpTo+float64(2*rootScale*(math.Sqrt(1+over/rootScale)-1)), sum)
}
