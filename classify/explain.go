package classify

import (
	"cmp"
	"math"
	"slices"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// An Adjustment identifies evidence that is not a feature. Its value is stable.
type Adjustment string

// The adjustments.
const (
	GTUBE       Adjustment = "gtube"
	SiteScale   Adjustment = "scale"
	Prior       Adjustment = "prior"
	Imbalance   Adjustment = "imbalance"
	Padding     Adjustment = "padding"
	HeaderLimit Adjustment = "header-limit"
)

var adjustmentNames = map[Adjustment]string{
	GTUBE:       "the GTUBE test string",
	SiteScale:   "the scale fitted to this site's mail",
	Prior:       "the configured prior",
	Imbalance:   "caution, as the model has had to learn more from spam than from ham",
	Padding:     "part of the text was set aside as padding",
	HeaderLimit: "the headers say more than the rest bears out",
}

func (a Adjustment) evidence(weight float64) Evidence {
	return Evidence{Name: adjustmentNames[a], Weight: weight, Section: NoSection, Adjustment: a}
}

// Evidence is the part of a score that one feature or adjustment gave.
type Evidence struct {
	Name   string // the feature's, or the adjustment in English
	Weight float64
	Spans  []Span // none if the feature is not of the subject's or the text's words

	Section    Section
	Adjustment Adjustment // empty for a feature
}

// An Explanation is a result with its evidence, strongest first. The weights
// sum to the score. Features that have no say are left out.
type Explanation struct {
	Result
	Evidence []Evidence
}

// Explain returns what Judge does, with the evidence.
func (c *Classifier) Explain(t *model.Table, d *mime.Document) Explanation {
	s := c.newScorer()
	s.naming = true
	features := s.extract(d)
	score := s.score(t, features, nil)
	e := Explanation{Result: s.result(d, features, score)}
	add := func(item Evidence) {
		if item.Weight != 0 {
			e.Evidence = append(e.Evidence, item)
		}
	}
	if e.GTUBE {
		add(GTUBE.evidence(e.Score))
		return e
	}
	for i, term := range s.terms {
		if score.reads(features, i) {
			add(Evidence{Name: term.Name, Weight: score.stretch * score.part(s.votes[i], term.Section), Spans: s.spans[i], Section: term.Section})
		}
	}
	add(Imbalance.evidence(-score.stretch * s.voter.caution))
	if withheld := score.withheld(); withheld > 1e-9 { // less is rounding
		add(HeaderLimit.evidence(-score.stretch * withheld))
	}
	add(Padding.evidence(-score.stretch * score.margin))
	add(SiteScale.evidence(score.offset))
	add(Prior.evidence(c.prior))
	slices.SortStableFunc(e.Evidence, func(a, b Evidence) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	return e
}
