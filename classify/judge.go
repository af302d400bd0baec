package classify

import (
	"bayesmilter/mime"
	"bayesmilter/model"
)

// ReadyAt is how many lessons of each class make a model ready.
const ReadyAt = 200

const gtubeScore = 1000

// Ready reports whether a model has enough of the site's mail to be trusted
// with more than tagging.
func Ready(t model.Totals) bool { return min(t.Lessons[model.Ham], t.Lessons[model.Spam]) >= ReadyAt }

// A Result is the score of a document.
type Result struct {
	Score    float64 // log2 odds of spam
	Features int
	Unknown  int // features that are in none of the site's lessons
	SeenOnce int // features that are in one
	GTUBE    bool
}

// Judge returns the score that mail is given: that of its features, or 1000 for
// the GTUBE test string.
func (c *Classifier) Judge(t *model.Table, d *mime.Document) Result {
	result, _ := c.JudgeLayers(t, d, nil)
	return result
}

// JudgeLayers returns what Judge does, and also what it would with each of the
// layers on top of the table. It reads the document once.
func (c *Classifier) JudgeLayers(t *model.Table, d *mime.Document, layers []model.Layer) (common Result, each []Result) {
	s := c.scorer()
	defer c.scorers.Put(s)
	features := s.extract(d)
	common = s.result(d, features, s.score(t, features, nil))
	if len(layers) == 0 {
		return common, nil
	}
	s.beneath = append(s.beneath[:0], s.counts...)
	n, totals := len(features.Slots), s.totals
	for _, layer := range layers {
		copy(s.counts, s.beneath)
		layer.AddTo(s.counts[:n], features.Slots)
		layer.AddTo(s.counts[n:], features.Rest)
		s.totals = totals.Plus(layer.Totals())
		s.recount(n)
		each = append(each, s.result(d, features, s.scoreGathered(t, features)))
	}
	return common, each
}

func (s *scorer) result(d *mime.Document, f Features, score score) Result {
	r := Result{Score: score.total, Features: len(f.Slots), Unknown: s.unknown, SeenOnce: s.seenOnce, GTUBE: d.GTUBE}
	if r.GTUBE {
		r.Score = gtubeScore
	}
	return r
}
