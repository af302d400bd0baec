package console

import (
	"math"

	"bayesmilter/classify"
	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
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

	Strongest []bar
	Rest      []classify.Evidence
	RestSum   float64
}

// A bar is a feature's weight, drawn from the middle: spam to the right.
type bar struct {
	classify.Evidence
	Side     string
	X, Width place
}

func (v *visit) read(doc *mime.Document) (*reading, error) {
	explained, err := v.site.Explain(v.ctx, doc)
	if err != nil {
		return nil, err
	}
	evidence := explained.Evidence
	r := &reading{
		Verdict: explained.Verdict, Document: doc, Hidden: plain.Text(doc.Hidden),
		Subject: highlight(doc.Subject, true, evidence), Text: highlight(doc.Text, false, evidence),
		Rest: evidence[min(strongest, len(evidence)):],
	}
	for _, e := range evidence[:len(evidence)-len(r.Rest)] {
		b := bar{Evidence: e, Side: sideOf(e), X: 50}
		if e.Weight != 0 {
			b.Width = place(50 * math.Abs(e.Weight/evidence[0].Weight))
		}
		if e.Weight < 0 {
			b.X -= b.Width
		}
		r.Strongest = append(r.Strongest, b)
	}
	for _, e := range r.Rest {
		r.RestSum += e.Weight
	}
	return r, nil
}

func sideOf(e classify.Evidence) string {
	if e.Weight > 0 {
		return "spam"
	}
	return "ham"
}
