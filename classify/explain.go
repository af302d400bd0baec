package classify

import (
	"cmp"
	"math"
	"slices"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// The names of the evidence that is not a feature.
const (
	NameGTUBE     = "the GTUBE test string"
	NameNotReady  = "the model is not ready"
	NamePrior     = "the configured prior"
	NameImbalance = "more spam than ham was taught"
	NamePadding   = "part of the text was set aside as padding"
	NameHeaders   = "the headers say more than the rest bears out"
)

// Evidence is one feature's part of a score.
type Evidence struct {
	Name   string
	Weight float64
	Spans  []Span // none if the feature is not of the subject's or the text's words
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
		add(Evidence{Name: NameGTUBE, Weight: e.Score})
		return e
	}
	r.site.explain(r.own.terms, r.own.spans, add)
	r.first.explain(r.plain.terms[r.plain.local:], r.plain.spans[r.plain.local:], add)
	add(Evidence{Name: NameNotReady, Weight: -r.first.scale() * starterCaution})
	add(Evidence{Name: NamePrior, Weight: c.prior})
	slices.SortStableFunc(e.Evidence, func(a, b Evidence) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	return e
}

// scale is what one of the opinion's sum adds to the score.
func (o *opinion) scale() float64 {
	if math.Abs(o.tally.best) <= plainUpTo {
		return o.share
	}
	return o.share * bent(o.tally.best) / o.tally.best
}

// explain shares out the opinion's part of the score among its features.
func (o *opinion) explain(terms []Term, spans [][]Span, add func(Evidence)) {
	scale := o.scale()
	for i, counts := range o.counts {
		if i < o.tally.dropFrom || i >= o.tally.dropTo {
			add(Evidence{terms[i].Name, scale * o.tally.unit * float64(o.rule.vote(counts).weight), spans[i]})
		}
	}
	add(Evidence{Name: NameImbalance, Weight: -scale * o.rule.caution})
	add(Evidence{Name: NameHeaders, Weight: -scale * o.tally.withheld})
	if o.tally.dropTo > 0 {
		add(Evidence{Name: NamePadding, Weight: -scale * paddingToll})
	}
}
