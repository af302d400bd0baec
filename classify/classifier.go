package classify

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// ReadyAt is how many lessons of each class make a model ready.
const ReadyAt = 200

// Ready reports whether the site's lessons alone make the score.
func Ready(t model.Totals) bool { return min(t.Lessons[model.Ham], t.Lessons[model.Spam]) >= ReadyAt }

// A Classifier reads and scores documents. It is safe for concurrent use.
type Classifier struct {
	settings   Settings
	vocabulary *vocabulary
	extractors sync.Pool
}

// New returns a classifier with the given settings.
func New(s Settings) (*Classifier, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	v, err := newVocabulary(s)
	if err != nil {
		return nil, err
	}
	c := &Classifier{settings: s, vocabulary: v}
	c.extractors.New = func() any { return &extractor{vocabulary: v} }
	return c, nil
}

// Features returns the distinct features of a document.
func (c *Classifier) Features(d *mime.Document) []model.Slot {
	x := c.extractors.Get().(*extractor)
	defer c.extractors.Put(x)
	return slices.Clone(x.extract(d))
}

// Terms returns the same features as Features, by name.
func (c *Classifier) Terms(d *mime.Document) []Term {
	x := &extractor{vocabulary: c.vocabulary, naming: true}
	x.extract(d)
	return x.terms
}

// A Result is the score of a document.
type Result struct {
	Score    float64 // log2 odds of spam
	Features int
	Unknown  int // features that are in none of the site's lessons
	SeenOnce int // features that are in one
	GTUBE    bool
}

// Evidence is one feature's part of a score.
type Evidence struct {
	Name   string
	Weight float64
	Spans  []Span
}

// An Explanation is a result with its evidence, strongest first. The weights
// sum to the score.
type Explanation struct {
	Result
	Evidence []Evidence
}

// Ratio returns a feature's own weight: above 0 speaks for spam.
func (c *Classifier) Ratio(t *model.Table, s model.Slot) float64 {
	n, a := t.At(s), uint64(c.settings.Smoothing*float64(model.Whole))
	return float64(log2(uint64(n.Weight[model.Spam])+a)-log2(uint64(n.Weight[model.Ham])+a)) / bit
}

// Score returns the score by the site's lessons alone.
func (c *Classifier) Score(t *model.Table, features []model.Slot) float64 {
	sum := 0.0
	for _, s := range features {
		sum += c.Ratio(t, s)
	}
	return 2 * sum / math.Sqrt(float64(len(features)+1))
}

// Weigh returns the weight of a lesson that may be wrong.
func (c *Classifier) Weigh(t *model.Table, features []model.Slot, label model.Label) model.Weight {
	z := c.Score(t, features) / 3
	if label == model.Ham {
		z = -z
	}
	return 1 + model.Weight(255/(1+math.Exp(z-1))*max(1/(1+math.Exp(-z-3)), 0.05))
}

// Correct returns the weight of an administrator's lesson: enough, up to a
// cap, to put the document on the right side of the tag threshold.
func (c *Classifier) Correct(t *model.Table, d *mime.Document, label model.Label, tag float64) model.Weight {
	if (c.Judge(t, d).Score >= tag) != (label == model.Spam) {
		return 4 * model.Whole
	}
	return c.Weigh(t, c.Features(d), label)
}

// Judge returns the score as mail is given it.
func (c *Classifier) Judge(t *model.Table, d *mime.Document) Result {
	return c.result(t, d, c.Features(d))
}

func (c *Classifier) result(t *model.Table, d *mime.Document, features []model.Slot) Result {
	r := Result{Score: c.Score(t, features), Features: len(features), GTUBE: d.GTUBE}
	for _, s := range features {
		switch n := t.At(s).Lessons; n[model.Ham] + n[model.Spam] {
		case 0:
			r.Unknown++
		case 1:
			r.SeenOnce++
		}
	}
	if d.GTUBE {
		r.Score = 1000
	}
	return r
}

// Explain returns what Judge does, with the evidence.
func (c *Classifier) Explain(t *model.Table, d *mime.Document) Explanation {
	return c.ExplainSite(t, d)
}

// ExplainSite is Explain by the site's lessons alone.
func (c *Classifier) ExplainSite(t *model.Table, d *mime.Document) Explanation {
	x := &extractor{vocabulary: c.vocabulary, naming: true}
	e := Explanation{Result: c.result(t, d, x.extract(d))}
	if d.GTUBE {
		e.Evidence = []Evidence{{Name: "gtube", Weight: e.Score}}
		return e
	}
	for i, term := range x.terms {
		if w := 2 * c.Ratio(t, term.Slot) / math.Sqrt(float64(len(x.terms)+1)); w != 0 {
			e.Evidence = append(e.Evidence, Evidence{term.Name, w, x.spans[i]})
		}
	}
	slices.SortStableFunc(e.Evidence, func(a, b Evidence) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	return e
}
