package classify

import (
	"slices"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// ReadyAt is how many lessons of each class make a model ready.
const ReadyAt = 200

const (
	gtubeScore = 1000

	// The starter's mail has few receipts and notices, so it overrates them.
	starterCaution = 1.5
)

// Ready reports whether the site's lessons alone make the score.
func Ready(t model.Totals) bool { return siteShare(t) == 1 }

// siteShare is the site's part of the score. The starter model has the rest.
func siteShare(t model.Totals) float64 {
	return float64(min(t.Lessons[model.Ham], t.Lessons[model.Spam], ReadyAt)) / ReadyAt
}

// A Result is the score of a document.
type Result struct {
	Score    float64 // log2 odds of spam
	Words    float64 // the part of it that the subject and the text gave
	Features int
	Unknown  int // features that are in none of the site's lessons
	SeenOnce int // features that are in one
	GTUBE    bool
}

// Judge returns the score that mail is given: with the starter model's share
// until the site is ready, and 1000 for the GTUBE test string.
func (c *Classifier) Judge(t *model.Table, d *mime.Document) Result {
	r := c.readings.Get().(*reading)
	defer c.readings.Put(r)
	r.read(d)
	return r.judge(t, nil, true)
}

// An opinion is one model's view of a document.
type opinion struct {
	share  float64 // of the score
	rule   rule
	totals model.Totals
	counts []model.Counts
	tally  tally
}

// A trial is a lesson that is counted as if the table held it.
type trial struct {
	features *extractor
	label    model.Label
	weight   model.Weight
}

// gather copies out the counts first: in a loop this short, the processor waits
// for many of them at once.
func (o *opinion) gather(t *model.Table, features []model.Slot, extra *trial) {
	o.totals = t.Totals()
	o.counts = slices.Grow(o.counts[:0], len(features))[:len(features)]
	for i, slot := range features {
		o.counts[i] = t.At(slot)
	}
	if extra == nil {
		return
	}
	o.totals = o.totals.With(len(extra.features.slots), extra.label, extra.weight)
	for i, slot := range features {
		if *extra.features.entry(slot) != 0 {
			o.counts[i].Weight[extra.label] += uint32(extra.weight)
			o.counts[i].Lessons[extra.label]++
		}
	}
}

// assess forms the opinion of a table.
func (o *opinion) assess(s *Settings, t *model.Table, features Features, extra *trial) {
	o.gather(t, features.Slots, extra)
	o.sum(s, features)
}

func (o *opinion) sum(s *Settings, features Features) {
	o.rule = newRule(s, o.totals)
	o.tally = o.rule.tally(features, o.counts)
}

func (o *opinion) score() float64 { return float64(o.share * calibrate(o.tally.best)) }

func (o *opinion) words(f Features) (sum float64) {
	for i := int(f.Bounds[Subject]); i < len(f.Slots) && o.share > 0; i++ {
		if i < o.tally.dropFrom || i >= o.tally.dropTo {
			sum += float64(o.rule.vote(o.counts[i]).weight)
		}
	}
	return sum * o.scale() * o.tally.unit
}

// A reading is the working space for judging one document.
type reading struct {
	*Classifier
	document *mime.Document

	own     *extractor
	plain   *extractor // with the starter's vocabulary; own, if that is the site's
	isPlain bool       // plain holds this document

	site, first opinion
}

func (c *Classifier) newReading(naming bool) *reading {
	r := &reading{Classifier: c, own: &extractor{vocabulary: c.vocabulary, naming: naming}}
	r.plain = r.own
	if c.standard != c.vocabulary {
		r.plain = &extractor{vocabulary: c.standard, naming: naming}
	}
	return r
}

func (r *reading) read(d *mime.Document) {
	r.own.extract(d)
	r.document, r.isPlain = d, r.plain == r.own
}

func (r *reading) judge(t *model.Table, extra *trial, withStarter bool) Result {
	r.site.assess(&r.settings, t, r.own.features(), extra)
	r.site.share, r.first.share = 1, 0
	if withStarter && !Ready(r.site.totals) {
		r.site.share = siteShare(r.site.totals)
		r.first.share = 1 - r.site.share
		r.askStarter(t, extra)
	}
	result := Result{Score: r.site.score() + r.first.score() + r.prior, Features: len(r.own.slots), GTUBE: r.document.GTUBE}
	result.Words = r.site.words(r.own.features()) + r.first.words(r.plain.features().general())
	for _, c := range r.site.counts {
		switch c.Lessons[model.Ham] + c.Lessons[model.Spam] {
		case 0:
			result.Unknown++
		case 1:
			result.SeenOnce++
		}
	}
	if result.GTUBE {
		result.Score = gtubeScore
	}
	return result
}

// askStarter forms the first opinion: the starter's counts with the site's on
// top, so that a lesson tells at once and yet one class alone has something to
// be compared with. Local features stay out, as the starter has none.
func (r *reading) askStarter(t *model.Table, extra *trial) {
	if !r.isPlain {
		r.plain.extract(r.document)
		r.isPlain = true
	}
	features := r.plain.features().general()
	r.first.gather(t, features.Slots, extra)
	r.starter.addTo(&r.first.totals, features.Slots, r.first.counts)
	standard := DefaultSettings()
	r.first.sum(&standard, features)
	r.first.tally.best -= starterCaution
}
