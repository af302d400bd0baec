package console

import (
	"math"

	"bayesmilter/internal/evidence"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/mime"
)

// strongest is how many features are shown before the rest is unfolded.
const strongest = 14

// A reading is a document with the live model's evidence on it.
type reading struct {
	policy.Verdict
	Document      *mime.Document
	Subject, Text []passage
	Hidden        string
	Lessons       learner.Lessons

	Kinds, Strongest, Rest []bar
	RestSum                float64
}

// A bar is a weight, drawn from the middle: spam to the right.
type bar struct {
	Phrase string
	Name   string // as the commands and the config have it, unless the phrase shows that
	Weight float64

	Side     string
	X, Width place
}

func (v *visit) read(doc *mime.Document, recipients []string) (*reading, error) {
	explained, err := v.site.Explain(v.ctx, site.Explaining{Document: doc, Recipients: recipients})
	if err != nil {
		return nil, err
	}
	all := explained.Evidence
	r := &reading{
		Verdict: explained.Verdict, Document: doc, Lessons: explained.Lessons, Hidden: plain.Text(doc.Hidden),
		Subject: highlight(doc.Subject, true, all), Text: highlight(doc.WholeText(), false, all),
	}
	for _, sum := range evidence.Sums(all) {
		r.Kinds = append(r.Kinds, bar{Phrase: v.phrase(string(sum.Kind)), Weight: sum.Weight})
	}
	for rank, e := range all {
		b := bar{Phrase: evidence.Language(v.phrase).Phrase(e, explained.Signals), Weight: e.Weight}
		if evidence.HasRawName(e) {
			b.Name = e.Name
		}
		if rank < strongest {
			r.Strongest = append(r.Strongest, b)
		} else {
			r.Rest, r.RestSum = append(r.Rest, b), r.RestSum+e.Weight
		}
	}
	arrangeBars(r.Kinds)
	arrangeBars(r.Strongest)
	return r, nil
}

// arrangeBars lets the longest fill its half.
func arrangeBars(bars []bar) {
	longest := math.SmallestNonzeroFloat64
	for _, b := range bars {
		longest = max(longest, math.Abs(b.Weight))
	}
	for i := range bars {
		b := &bars[i]
		b.Side, b.X, b.Width = sideOf(b.Weight), 50, place(50*math.Abs(b.Weight)/longest)
		if b.Weight < 0 {
			b.X -= b.Width
		}
	}
}

func sideOf(weight float64) string {
	if weight > 0 {
		return "spam"
	}
	return "ham"
}
