package classify

import (
	"math"
	"sort"

	"bayesmilter/mime"
	"bayesmilter/model"
)

const (
	fullLesson    = 2 * model.Whole // one that the model was far from getting right
	maxCorrection = 32 * model.Whole

	// The rest are in units of the score.
	settledAt = 4.0 // a lesson this far on its own side counts half
	softness  = 2.0 // how gradually a weight follows the score

	// A lesson this far on the other side is as likely a wrong click as not. Ham
	// has more benefit of the doubt, since losing it is worse.
	doubtedSpam = 5.0
	doubtedHam  = 6.0
	leastBelief = 0.03

	clearance = 2.0 // by which a correction clears the threshold
)

// Weigh returns the weight of a lesson that may be wrong, such as a user's
// report. It is small if the model knew already, and small again if the model
// is sure of the opposite, but never 0. The starter model has no say.
func (c *Classifier) Weigh(t *model.Table, features []model.Slot, label model.Label) model.Weight {
	agreement, doubted := c.agreement(t, features, label), doubtedSpam
	if label == model.Ham {
		doubted = doubtedHam
	}
	return toWeight(surprise(agreement) * max(logistic(agreement+doubted), leastBelief))
}

// agreement is how far the site's lessons put a document on a label's side.
func (c *Classifier) agreement(t *model.Table, features []model.Slot, label model.Label) float64 {
	whole := c.tally(t, features).whole
	if label == model.Ham {
		return -whole
	}
	return whole
}

func surprise(agreement float64) float64 { return logistic(settledAt - agreement) }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x/softness)) }

func toWeight(share float64) model.Weight { return max(1, model.Weight(share*float64(fullLesson))) }

// Correct returns the weight of an administrator's lesson, which is believed.
// Once it is added, Judge puts the document over the tag threshold if it is
// spam, and under both that and 0 if it is ham, unless that would take more
// than 32 messages' weight.
func (c *Classifier) Correct(t *model.Table, d *mime.Document, label model.Label, tag float64) model.Weight {
	r := c.readings.Get().(*reading)
	defer c.readings.Put(r)
	r.read(d)
	least := c.Weigh(t, r.own.slots, label)
	if d.GTUBE {
		return least
	}
	more := sort.Search(int(maxCorrection-least), func(more int) bool {
		score := r.judge(t, &trial{r.own, label, least + model.Weight(more)}, true).Score
		if label == model.Spam {
			return score >= tag+clearance
		}
		return score <= min(tag, 0)-clearance
	})
	return least + model.Weight(more)
}
