package classify

import (
	"math"

	"bayesmilter/model"
)

// Throughout this package, conversions around products forbid fused arithmetic,
// and powers are made of square roots: both would differ between processors.

// A voter turns the counts of features into votes, for a table's totals.
type voter struct {
	smoothing    [2]uint64  // added to the weights, in 1/fine of their unit
	shift        int32      // added to the log ratio
	balance      [2]float32 // makes the classes' numbers of lessons comparable
	spamSay      int64      // what a vote for spam counts, in 1/fullTrust
	caution      float64    // taken off the score
	starterShare [2]float64 // of its view of a message, by the label that it favors

	minLessons, maxLessons uint32
}

const fine = 64

func newVoter(s *Settings, t model.Totals) voter {
	// The classes are evened out, so that feedback which is mostly spam does not
	// make common words spam. Only by the power 3/4: in full, a class could no
	// longer catch up by being taught.
	lean, added := evening(t.Mass[model.Ham]+restingMass, t.Mass[model.Spam]+restingMass), s.Smoothing*float64(model.Whole)*fine
	v := voter{smoothing: [2]uint64{model.Ham: max(1, uint64(added*lean)), model.Spam: max(1, uint64(added/lean))}}
	v.shift = log2(v.smoothing[model.Ham]) - log2(v.smoothing[model.Spam])
	ham, spam := t.Lessons[model.Ham], t.Lessons[model.Spam]
	balance := evening(spam+1, ham+1)
	v.balance = [2]float32{model.Ham: float32(balance), model.Spam: float32(1 / balance)}

	v.spamSay = int64(fullTrust * math.Sqrt(math.Sqrt(min(1, float64(spamPerHam*(ham+restingLessons))/float64(spam+restingLessons)))))
	excess := log2(uint64(t.Weight[model.Spam]+cautionWeight)) - log2(uint64(t.Weight[model.Ham]+cautionWeight))
	v.caution = min(maxCaution, float64(cautionPerDoubling*float64(max(0, excess)))/bit)

	untaught := starterLessons / (starterLessons + float64(min(ham, spam)))
	for label, least := range [2]float64{model.Ham: leastHamShare, model.Spam: leastSpamShare} {
		v.starterShare[label] = least + float64((1-least)*untaught)
	}

	v.minLessons, v.maxLessons = uint32(min(max(s.MinDocuments, 1), math.MaxInt32)), math.MaxUint32
	if s.MaxDocumentShare < 1 {
		v.maxLessons = uint32(s.MaxDocumentShare * float64(ham+spam))
	}
	return v
}

// evening returns a/b to the power 3/8. One class is multiplied by it, and the
// other divided.
func evening(a, b int64) float64 {
	root := math.Sqrt(math.Sqrt(math.Sqrt(float64(a) / float64(b))))
	return root * root * root
}

// A vote is what one feature says, or the sum for several.
type vote struct {
	weight  int64 // the log ratio by the site's lessons, times the trust in it
	spread  int64 // the square of the trust
	starter int64 // what is left of the starter's ratio, in 1/priorUnit
}

func (v vote) plus(o vote) vote {
	return vote{v.weight + o.weight, v.spread + o.spread, v.starter + o.starter}
}

func (v vote) minus(o vote) vote {
	return vote{v.weight - o.weight, v.spread - o.spread, v.starter - o.starter}
}

// cast puts what each feature says, by the site's counts and the starter's prior,
// at its index in votes.
//
// The prior's strength smooths the counts, so a feature that is common in mail
// at large needs many lessons to become evidence. The prior's ratio gives way as
// the site's weights outgrow that strength.
func (v *voter) cast(votes []vote, counts []model.Counts, priors []prior) {
	for i, c := range counts {
		p := priors[i]
		if n := c.Lessons[model.Ham] + c.Lessons[model.Spam]; n < v.minLessons {
			votes[i] = vote{spread: unknownTrust * unknownTrust, starter: int64(p.ratio)}
			continue
		} else if n > v.maxLessons {
			votes[i] = vote{}
			continue
		}
		strength := priorUnit + uint64(p.strength)
		ratio := int64(log2(uint64(c.Weight[model.Spam])*fine+v.smoothing[model.Spam]*strength/priorUnit) -
			log2(uint64(c.Weight[model.Ham])*fine+v.smoothing[model.Ham]*strength/priorUnit) + v.shift)
		ratio = min(ratio, ratio*v.spamSay/fullTrust)

		ham := float32(float32(c.Lessons[model.Ham]) * v.balance[model.Ham])
		spam := float32(float32(c.Lessons[model.Spam]) * v.balance[model.Spam])
		lean := int64((spam - ham) * trustRange / (spam + ham + trustLessons))
		trust := leastTrust + max(lean, -lean)

		taught := float32(float32(siteOverStarter) * float32(c.Weight[model.Ham]+c.Weight[model.Spam]))
		votes[i] = vote{ratio * trust, trust * trust, int64(float32(p.ratio) * float32(strength) / (float32(strength) + taught))}
	}
}
