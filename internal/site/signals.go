package site

import (
	"cmp"
	"math"
	"slices"
	"time"

	"bayesmilter/classify"
	"bayesmilter/internal/personal"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/sender"
	"bayesmilter/internal/signals"
	"bayesmilter/mime"
)

// examine finds out who is writing, the same way for every entrance.
func (s *Site) examine(p *policy.Policy, doc *mime.Document, in policy.Input) *sender.Finding {
	return s.senders.Examine(sender.Arrival{
		Document: doc, Time: time.Now(), Envelope: sender.Envelope{Sender: in.Sender, Recipients: in.Recipients},
		Owners: s.learner.Live().Users.Owners(in.Recipients), AuthservID: p.AuthservID, Weights: p.Signals,
	})
}

// withSignals returns a result's score with the signals that count for it.
func withSignals(result personal.Result, found []signals.Signal) (float64, []signals.Signal) {
	if result.GTUBE {
		return result.Score, nil
	}
	if result.Junked() { // which says more than that they once wrote
		found = slices.DeleteFunc(slices.Clone(found), func(s signals.Signal) bool { return s.Weight < 0 && s.Name != signals.OwnBounce })
	}
	return signals.Apply(result.Score, found)
}

// withSignalEvidence adds signals to the evidence, which stays strongest first.
func withSignalEvidence(evidence []classify.Evidence, found []signals.Signal) []classify.Evidence {
	for _, s := range found {
		evidence = append(evidence, classify.Evidence{
			Name: s.String(), Weight: s.Weight, Section: classify.NoSection, Adjustment: classify.Adjustment("signal:" + s.Name),
		})
	}
	slices.SortStableFunc(evidence, func(a, b classify.Evidence) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	return evidence
}
