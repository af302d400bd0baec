package classify

import (
	"slices"
	"sync"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Classifier reads and scores documents. It is safe for concurrent use.
type Classifier struct {
	settings   Settings
	prior      float64 // in log2 odds
	vocabulary *vocabulary
	starter    *starter // nil for none

	scorers *sync.Pool
	scales  *scaleCache
}

// New returns a classifier with the given settings and the built-in starter model.
func New(s Settings) (*Classifier, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	c := &Classifier{settings: s, scorers: new(sync.Pool), scales: new(scaleCache)}
	var err error
	if c.vocabulary, err = newVocabulary(s); err != nil {
		return nil, err
	}
	if s.Prior > 0 {
		const whole = 1 << 40
		c.prior = float64(log2(1+uint64(s.Prior*whole))-log2(1+uint64((1-s.Prior)*whole))) / bit
	}
	return c.WithStarter(embeddedStarter)
}

// WithStarter returns the classifier with a starter model from [BuildStarter]
// in place of its own.
func (c *Classifier) WithStarter(data string) (*Classifier, error) {
	other := *c
	var err error
	other.starter, err = openStarter(data)
	return &other, err
}

// WithoutStarter returns the classifier that goes by a table's lessons alone.
func (c *Classifier) WithoutStarter() *Classifier {
	other := *c
	other.starter = nil
	return &other
}

// Features returns the distinct features of a document.
func (c *Classifier) Features(d *mime.Document) Features {
	s := c.scorer()
	defer c.scorers.Put(s)
	f := s.extract(d)
	f.Slots, f.Rest = slices.Clone(f.Slots), slices.Clone(f.Rest)
	return f
}

// Terms returns the features that a lesson has, by name.
func (c *Classifier) Terms(d *mime.Document) []Term {
	x := &extractor{vocabulary: c.vocabulary, naming: true}
	learned := len(x.extract(d).Slots)
	return x.terms[:learned]
}

// Score returns the score of a document's features.
func (c *Classifier) Score(t *model.Table, features Features) float64 {
	s := c.scorer()
	defer c.scorers.Put(s)
	return s.score(t, features, nil).total
}

// Ratio returns a feature's own weight by the table's lessons, about log2 of how
// much likelier it is in spam. In a score it is divided by the root of the
// number of features.
func (c *Classifier) Ratio(t *model.Table, s model.Slot) float64 {
	v := newVoter(&c.settings, t.Totals())
	var own [1]vote
	v.cast(own[:], []model.Counts{t.At(s)}, []prior{{}})
	return float64(own[0].weight) / bit / fullTrust
}
