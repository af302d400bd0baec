package site

import (
	"context"

	"bayesmilter/classify"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
)

// Reading returns the options that mail must be parsed with for this site.
func (s *Site) Reading(context.Context, None) (mime.Options, error) { return s.Config().Reading, nil }

// Scan scores documents as the milter would, and records nothing.
func (s *Site) Scan(_ context.Context, docs []*mime.Document) ([]policy.Verdict, error) {
	live, p := s.learner.Live(), s.Policy()
	verdicts := make([]policy.Verdict, len(docs))
	for i, doc := range docs {
		result := live.Classifier.Judge(live.Table, doc)
		verdicts[i] = decide(p, live, doc, result, policy.Input{})
	}
	return verdicts, nil
}

// Explained is a verdict with its evidence, strongest first.
type Explained struct {
	policy.Verdict
	Evidence []classify.Evidence
}

// Explain is [Site.Scan] for one document, with the evidence.
func (s *Site) Explain(_ context.Context, doc *mime.Document) (Explained, error) {
	live := s.learner.Live()
	e := live.Classifier.Explain(live.Table, doc)
	return Explained{decide(s.Policy(), live, doc, e.Result, policy.Input{}), e.Evidence}, nil
}

// decide adds what the document and its score say to what the envelope does.
func decide(p *policy.Policy, m *learner.Model, doc *mime.Document, result classify.Result, in policy.Input) policy.Verdict {
	in.Score, in.GTUBE, in.Ready = result.Score, result.GTUBE, classify.Ready(m.Table.Totals())
	if p.Lists.Len() > 0 {
		in.From, in.SeveralFrom = doc.Sender(), severalFrom(doc)
	}
	v := p.Decide(in)
	v.Model, v.Precise = m.Name(), result.Score
	return v
}

func severalFrom(doc *mime.Document) bool {
	count := 0
	for _, h := range doc.Headers {
		if h.Name == "from" {
			count++
		}
	}
	return count > 1
}
