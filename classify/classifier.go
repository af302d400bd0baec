package classify

import (
	"slices"
	"sync"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Classifier reads and scores documents. It is safe for concurrent use.
type Classifier struct {
	settings Settings
	prior    float64 // in log2 odds

	vocabulary *vocabulary
	standard   *vocabulary // the starter model's; the same, unless the site has its own
	starter    starter

	readings sync.Pool
}

// New returns a classifier with the given settings.
func New(s Settings) (*Classifier, error) {
	c, err := withoutStarter(s)
	if err != nil {
		return nil, err
	}
	if c.starter, err = openStarter(embeddedStarter); err != nil {
		return nil, err
	}
	return c, nil
}

func withoutStarter(s Settings) (*Classifier, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	c := &Classifier{settings: s}
	var err error
	if c.vocabulary, err = newVocabulary(s); err != nil {
		return nil, err
	}
	c.standard = c.vocabulary
	if len(s.Dictionary)+len(s.StopWords)+len(s.Ignore) > 0 || s.GeneralStopWords {
		if c.standard, err = newVocabulary(DefaultSettings()); err != nil {
			return nil, err
		}
	}
	if s.Prior > 0 {
		const whole = 1 << 40
		c.prior = float64(log2(1+uint64(s.Prior*whole))-log2(1+uint64((1-s.Prior)*whole))) / bit
	}
	c.readings.New = func() any { return c.newReading(false) }
	return c, nil
}

// Features returns the distinct features of a document.
func (c *Classifier) Features(d *mime.Document) Features {
	r := c.readings.Get().(*reading)
	defer c.readings.Put(r)
	f := r.own.extract(d)
	f.Slots = slices.Clone(f.Slots)
	return f
}

// Terms returns the same features as Features, by name.
func (c *Classifier) Terms(d *mime.Document) []Term {
	x := &extractor{vocabulary: c.vocabulary, naming: true}
	x.extract(d)
	return x.terms
}

// Score returns the score of a document's features by the site's lessons alone.
func (c *Classifier) Score(t *model.Table, features Features) float64 {
	return calibrate(c.tally(t, features).best) + c.prior
}

func (c *Classifier) tally(t *model.Table, features Features) tally {
	r := c.readings.Get().(*reading)
	defer c.readings.Put(r)
	r.site.assess(&c.settings, t, features, nil)
	return r.site.tally
}

// Ratio returns a feature's own weight, about log2 of how much likelier it is in
// spam. In a score it is divided by the root of the number of features.
func (c *Classifier) Ratio(t *model.Table, s model.Slot) float64 {
	r := newRule(&c.settings, t.Totals())
	return float64(r.vote(t.At(s)).weight) / bit / fullTrust
}
