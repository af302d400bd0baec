package classify

import (
	"math"
	"sort"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// Weigh returns the weight of a lesson that may be wrong, such as a user's
// report. It is small if the model knew already, and small again if the model
// is sure of the opposite, but never 0.
func (c *Classifier) Weigh(t *model.Table, features Features, label model.Label) model.Weight {
	s := c.scorer()
	defer c.scorers.Put(s)
	features.Rest = nil
	s.gather(t, features, nil)
	return s.sum(features).weigh(label)
}

// WeighSample is [Classifier.Weigh] for a lesson from a fair sample, which the table
// has not been taught yet. It also returns the lesson's bin, for the scale.
func (c *Classifier) WeighSample(t *model.Table, features Features, label model.Label) (model.Weight, model.Bin) {
	s := c.scorer()
	defer c.scorers.Put(s)
	s.gather(t, features, nil)
	whole := s.sum(features)
	bin := s.bin(features, whole)
	return whole.weigh(label), bin
}

func (t tally) weigh(label model.Label) model.Weight {
	agreement := t.agreement(label)
	support := agreement
	if agreement < 0 { // the starter's view is no reason to doubt a lesson
		t.starterShare = [2]float64{}
		support = max(support, t.agreement(label))
	}
	return lessonWeight(agreement, max(logistic(support-doubtedAt), leastBelief))
}

// agreement is how far the votes put a document on a label's side.
func (t tally) agreement(label model.Label) float64 {
	if label == model.Ham {
		return -t.score()
	}
	return t.score()
}

func lessonWeight(agreement, belief float64) model.Weight {
	return max(1, model.Weight(float64(fullLesson)*logistic(settledAt-agreement)*belief))
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x/softness)) }

// Correct returns the weight of an administrator's lesson, which is not
// doubted. Once it is added, Judge puts the document over the tag threshold if
// it is spam, and under both that and 0 if it is ham, unless that would take
// more than 32 messages' weight. A spam is not pushed far past the threshold,
// so that one wrong click does not tag all mail from the same list.
func (c *Classifier) Correct(t *model.Table, d *mime.Document, label model.Label, tag float64) model.Weight {
	s := c.scorer()
	defer c.scorers.Put(s)
	features := s.extract(d)
	s.gather(t, features, nil)
	weight := lessonWeight(s.sum(features).agreement(label), 1)
	if d.GTUBE {
		return weight
	}
	// toClear returns the least weight that clears the threshold by a margin.
	toClear := func(margin float64) model.Weight {
		return 1 + model.Weight(sort.Search(int(maxCorrection-1), func(i int) bool {
			score := s.score(t, features, &trial{label, model.Weight(1 + i)}).total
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
