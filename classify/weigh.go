package classify

import (
	"math"
	"sort"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// These are in units of the score, on the side of the lesson's label.
const (
	settledAt = 4.0  // a lesson that scores this is half known
	doubtedAt = -5.5 // one that scores this is as likely a wrong click as not
	softness  = 2.0  // how gradually a weight follows the score

	clearance = 2.0 // by which a correction clears the threshold
	overshoot = 7.0 // and by which, at most, it takes a spam past it
)

const (
	fullLesson    = 2 * model.Whole // for a typical mail that is all news
	typicalLength = 500             // in features
	leastBelief   = 0.06            // so that a few reports can undo a wrong lesson
	maxCorrection = 32 * model.Whole
)

// Weigh returns the weight of a lesson that may be wrong, such as a user's
// report. It is small if the model knew already, and small again if the model
// is sure of the opposite, but never 0. The starter model has no say.
func (c *Classifier) Weigh(t *model.Table, features Features, label model.Label) model.Weight {
	agreement := c.agreement(t, features, label)
	return lessonWeight(agreement, max(logistic(agreement-doubtedAt), leastBelief), len(features.Slots))
}

// agreement is how far the site's lessons put a document on a label's side.
func (c *Classifier) agreement(t *model.Table, features Features, label model.Label) float64 {
	whole := c.tally(t, features).whole
	if label == model.Ham {
		return -whole
	}
	return whole
}

// lessonWeight favours short lessons a little: a long one moves more counts.
func lessonWeight(agreement, belief float64, features int) model.Weight {
	brevity := math.Sqrt(math.Sqrt(typicalLength / float64(features+10)))
	return max(1, model.Weight(float64(fullLesson)*logistic(settledAt-agreement)*belief*brevity))
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x/softness)) }

// Correct returns the weight of an administrator's lesson, which is not
// doubted. Once it is added, Judge puts the document over the tag threshold if
// it is spam, and under both that and 0 if it is ham, unless that would take
// more than 32 messages' weight. A spam is not pushed far past the threshold,
// so that one wrong click does not tag all mail from the same list.
func (c *Classifier) Correct(t *model.Table, d *mime.Document, label model.Label, tag float64) model.Weight {
	r := c.readings.Get().(*reading)
	defer c.readings.Put(r)
	r.read(d)
	weight := lessonWeight(c.agreement(t, r.own.features(), label), 1, len(r.own.slots))
	if d.GTUBE {
		return weight
	}
	// toClear returns the least weight that clears the threshold by a margin.
	toClear := func(margin float64) model.Weight {
		return 1 + model.Weight(sort.Search(int(maxCorrection-1), func(i int) bool {
			score := r.judge(t, &trial{r.own, label, model.Weight(1 + i)}, true).Score
			if label == model.Spam {
				return score >= tag+margin
			}
			return score <= min(tag, 0)-margin
		}))
	}
	if label == model.Spam {
		weight = min(weight, toClear(overshoot))
	}
	return max(weight, toClear(clearance))
}
