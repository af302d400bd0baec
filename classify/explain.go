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
	NotReady    Adjustment = "not-ready"
	Prior       Adjustment = "prior"
	Imbalance   Adjustment = "imbalance"
	Padding     Adjustment = "padding"
	HeaderLimit Adjustment = "header-limit"
)

var adjustmentNames = map[Adjustment]string{
	GTUBE:       "the GTUBE test string",
	NotReady:    "the model is not ready",
	Prior:       "the configured prior",
	Imbalance:   "spam lessons outweigh ham lessons",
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
	return c.explain(t, d, true)
}

// ExplainSite is Explain by the site's lessons alone.
func (c *Classifier) ExplainSite(t *model.Table, d *mime.Document) Explanation {
	return c.explain(t, d, false)
}

func (c *Classifier) explain(t *model.Table, d *mime.Document, withStarter bool) Explanation {
	r := c.newReading(true)
	r.read(d)
	e := Explanation{Result: r.judge(t, nil, withStarter)}
	places := map[string]int{}
	add := func(item Evidence) {
		if at, ok := places[item.Name]; ok {
			e.Evidence[at].Weight += item.Weight
		} else if item.Weight != 0 {
			places[item.Name] = len(e.Evidence)
			e.Evidence = append(e.Evidence, item)
		}
	}
	if e.GTUBE {
		add(GTUBE.evidence(e.Score))
		return e
	}
	r.site.explain(r.own.terms, r.own.spans, add)
	r.first.explain(r.plain.terms[r.plain.bounds[Shape]:], r.plain.spans[r.plain.bounds[Shape]:], add)
	add(NotReady.evidence(-r.first.scale() * starterCaution))
	add(Prior.evidence(c.prior))
	slices.SortStableFunc(e.Evidence, func(a, b Evidence) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	return e
}

// scale is what one of the opinion's sum adds to the score.
func (o *opinion) scale() float64 {
	if math.Abs(o.tally.best) <= plainUpTo {
		return o.share
	}
	return o.share * calibrate(o.tally.best) / o.tally.best
}

// explain shares out the opinion's part of the score among its features.
func (o *opinion) explain(terms []Term, spans [][]Span, add func(Evidence)) {
	scale := o.scale()
	for i, counts := range o.counts {
		if i < o.tally.dropFrom || i >= o.tally.dropTo {
			add(Evidence{Name: terms[i].Name, Weight: scale * o.tally.unit * float64(o.rule.vote(counts).weight), Spans: spans[i], Section: terms[i].Section})
		}
	}
	add(Imbalance.evidence(-scale * o.rule.caution))
	add(HeaderLimit.evidence(-scale * o.tally.withheld))
	if o.tally.dropTo > 0 {
		add(Padding.evidence(-scale * paddingMargin))
	}
}
