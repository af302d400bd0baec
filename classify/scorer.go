package classify

import (
	"slices"

	"bayesmilter/model"
)

// A scorer is the working space for scoring one document.
type scorer struct {
	*Classifier
	*extractor

	totals model.Totals
	voter  voter

	// These are in step with the features, and then with the rest of the text.
	counts []model.Counts
	priors []prior
	votes  []vote

	beneath []model.Counts // the table's counts, while a layer is on top
	running []vote         // sums of the text's votes, for the search for padding

	unknown, seenOnce int
	allInSpam         bool // every feature is in one of the site's spam lessons
}

func (c *Classifier) newScorer() *scorer {
	return &scorer{Classifier: c, extractor: &extractor{vocabulary: c.vocabulary}}
}

// scorer returns one from the pool, for the caller to put back.
func (c *Classifier) scorer() *scorer {
	s, ok := c.scorers.Get().(*scorer)
	if !ok {
		return c.newScorer()
	}
	s.Classifier = c
	return s
}

// A trial counts the document as if the table held it as a lesson.
type trial struct {
	label  model.Label
	weight model.Weight
}

// gather finds each feature's counts and prior, and the voter that reads them.
func (s *scorer) gather(t *model.Table, f Features, extra *trial) {
	n := len(f.Slots)
	s.counts = slices.Grow(s.counts[:0], n+len(f.Rest))[:n+len(f.Rest)]
	t.Gather(s.counts[:n], f.Slots)
	t.Gather(s.counts[n:], f.Rest)
	if s.totals = t.Totals(); extra != nil {
		s.totals = s.totals.With(n, extra.label, extra.weight)
		for i := range n {
			s.counts[i].Weight[extra.label] += uint32(extra.weight)
			s.counts[i].Lessons[extra.label]++
		}
	}
	s.recount(n)

	s.priors = slices.Grow(s.priors[:0], len(s.counts))[:len(s.counts)]
	if s.starter == nil {
		clear(s.priors)
		return
	}
	s.starter.gather(s.priors[:n], f.Slots)
	s.starter.gather(s.priors[n:], f.Rest)
	// A local feature may share its slot with a word on which the starter takes a side.
	for i := range f.Bounds[firstGeneral] {
		s.priors[i].ratio = 0
	}
	for i := f.Bounds[Shape]; i < f.Bounds[Shape+1]; i++ {
		s.priors[i].ratio = s.starter.traits[f.Slots[i]]
	}
}

// recount follows a change to the totals, or to the counts of the n features.
func (s *scorer) recount(n int) {
	s.voter = newVoter(&s.settings, s.totals)
	s.unknown, s.seenOnce, s.allInSpam = 0, 0, true
	for _, c := range s.counts[:n] {
		s.allInSpam = s.allInSpam && c.Lessons[model.Spam] > 0
		switch c.Lessons[model.Ham] + c.Lessons[model.Spam] {
		case 0:
			s.unknown++
		case 1:
			s.seenOnce++
		}
	}
}

// A score is a document's score, and how it came about.
type score struct {
	passage
	unscaled float64 // before the site's scale
	stretch  float64 // what calibration and the scale's slope multiply the sum by
	offset   float64 // the scale's
	total    float64
}

func (s *scorer) score(t *model.Table, f Features, extra *trial) score {
	s.gather(t, f, extra)
	return s.scoreGathered(t, f)
}

// scoreGathered is score for the counts at hand. The table gives only its scale.
func (s *scorer) scoreGathered(t *model.Table, f Features) score {
	scale, whole := s.scales.of(t.Histogram()), s.sum(f)
	whole.headerLimit = scale.headerLimit(s.totals)
	best := s.bestPassage(f, whole)
	sum := best.score() - s.voter.caution
	result := score{passage: best, unscaled: calibrate(sum), stretch: scale.slope, offset: scale.offset}
	if sum != 0 {
		result.stretch *= result.unscaled / sum
	}
	result.total = float64(scale.slope*result.unscaled) + scale.offset + s.prior
	return result
}
