package site

import (
	"context"

	"bayesmilter/classify"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/personal"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/sender"
	"bayesmilter/mime"
)

// Reading returns the options that mail must be parsed with for this site.
func (s *Site) Reading(context.Context, None) (mime.Options, error) { return s.Config().Reading, nil }

// A Scanning is documents to score, as mail to some recipients or to anyone.
type Scanning struct {
	Documents  []*mime.Document
	Recipients []string
}

// Scan scores documents as the milter would, and records nothing.
func (s *Site) Scan(_ context.Context, q Scanning) ([]policy.Verdict, error) {
	live, p := s.learner.Live(), s.Policy()
	verdicts, to := make([]policy.Verdict, len(q.Documents)), audience(p, q.Recipients)
	in := policy.Input{Recipients: q.Recipients}
	s.syncSenders()
	for i, doc := range q.Documents {
		verdicts[i] = decide(p, live, s.examine(p, doc, in), live.Judge(doc, to), in)
	}
	return verdicts, nil
}

// An Explaining is a document to explain, as mail to some recipients or to anyone.
type Explaining struct {
	Document   *mime.Document
	Recipients []string
}

// Explained is a verdict with its evidence, strongest first.
type Explained struct {
	policy.Verdict
	Evidence []classify.Evidence
	Lessons  learner.Lessons // for this very message
}

// Explain is [Site.Scan] for one document, with the evidence.
func (s *Site) Explain(ctx context.Context, q Explaining) (Explained, error) {
	live, p := s.learner.Live(), s.Policy()
	result, evidence := live.Explain(q.Document, audience(p, q.Recipients))
	lessons, err := s.learner.LessonsOn(ctx, q.Document.Identity)
	in := policy.Input{Recipients: q.Recipients}
	s.syncSenders()
	verdict := decide(p, live, s.examine(p, q.Document, in), result, in)
	return Explained{verdict, withSignalEvidence(evidence, verdict.Signals), lessons}, err
}

func audience(p *policy.Policy, recipients []string) personal.Audience {
	return personal.Audience{Recipients: recipients, Thresholds: p.ThresholdsFor(recipients)}
}

// decide adds what the document, its sender and its score say to what the envelope does.
func decide(p *policy.Policy, m *learner.Model, who *sender.Finding, result personal.Result, in policy.Input) policy.Verdict {
	score, found := withSignals(result, who.Signals)
	in.Score, in.Raised, in.GTUBE, in.Ready = score, score-result.Score, result.GTUBE, result.Ready
	if p.Lists.Len() > 0 {
		in.From, in.SeveralFrom = who.Document.Sender(), sender.SeveralAuthors(who.Document)
	}
	v := p.Decide(in)
	v.Model, v.Precise, v.Own, v.Signals = m.Name(), score, policy.Round(result.Own), found
	return v
}
