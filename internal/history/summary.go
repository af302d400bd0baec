package history

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"bayesmilter/internal/histogram"
	"bayesmilter/internal/policy"
)

// Outcomes counts messages by [policy.Mode] and [policy.Action].
type Outcomes [2][4]int

// Of returns the count of an action, carried out or in shadow.
func (o Outcomes) Of(a policy.Action) int { return o[policy.Shadow][a] + o[policy.Enforce][a] }

// Total returns the number of messages.
func (o Outcomes) Total() int { return o.Of(policy.None) + o.Flagged() }

// Flagged returns how many were, or would have been, acted on.
func (o Outcomes) Flagged() int {
	return o.Of(policy.Tag) + o.Of(policy.Quarantine) + o.Of(policy.Reject)
}

func (o *Outcomes) add(outcome, n int) { o[outcome>>2&1][outcome&3] += n }

// A Summary adds up the verdicts of a period. Counts of known mail take each
// message once, however many copies of it came.
type Summary struct {
	Verdicts Outcomes
	KnownHam Outcomes

	// The rest is of judged mail only; see [Record.Judged].
	Scores   histogram.Scores
	Known    [2]histogram.Scores // labelled by people, by [model.Label]
	Reviewed [2]histogram.Scores // the part of Known that the review picked

	// SortedHam is the part of the known ham on whose label the score had no
	// bearing: it came in shadow, and the review did not pick it.
	SortedHam histogram.Scores

	// Unknown and SeenOnce are the sums, over WithFeatures messages, of the
	// share of a message's features that the model had met never and once.
	WithFeatures      int
	Unknown, SeenOnce float64

	// NewSpam is the spam that was reported in the period, whenever it came,
	// and Missed is the part of it that had got through.
	NewSpam, Missed int

	Candidates map[int64]*Pairings // by [Candidate.Key]
}

// Pairings counts messages by the live model's action and a candidate's.
type Pairings struct {
	All   [4][4]int
	Known [2][4][4]int // by [model.Label]
}

func (s *Summary) add(k counter, count int64) {
	n := int(count)
	switch k.kind {
	case verdictsKind:
		s.Verdicts.add(k.index, n)
	case knownHamKind:
		s.KnownHam.add(k.index, n)
	case scoresKind:
		s.Scores.Add(k.index, n)
	case hamScoresKind, spamScoresKind:
		s.Known[k.kind-hamScoresKind].Add(k.index, n)
	case reviewedHamKind, reviewedSpamKind:
		s.Reviewed[k.kind-reviewedHamKind].Add(k.index, n)
	case sortedHamKind:
		s.SortedHam.Add(k.index, n)
	case featuresKind:
		switch k.index {
		case withFeatures:
			s.WithFeatures += n
		case unknownShare:
			s.Unknown += float64(count) / million
		case seenOnceShare:
			s.SeenOnce += float64(count) / million
		}
	case newSpamKind:
		s.NewSpam += n
		s.Missed += k.index * n
	case candidateKind:
		s.addPairing(k, n)
	}
}

func (s *Summary) addPairing(k counter, n int) {
	if s.Candidates == nil {
		s.Candidates = map[int64]*Pairings{}
	}
	p := s.Candidates[k.candidate]
	if p == nil {
		p = new(Pairings)
		s.Candidates[k.candidate] = p
	}
	table := &p.All
	if class := k.index >> 4; class > 0 {
		table = &p.Known[(class-1)&1]
	}
	table[k.index>>2&3][k.index&3] += n
}

// Summary adds up the whole hours that a period touches.
func (h *History) Summary(ctx context.Context, since, until time.Time) (Summary, error) {
	var s Summary
	err := h.eachHour(ctx, []time.Time{since, until.Add(time.Hour - time.Nanosecond)}, func(_ int, k counter, n int64) { s.add(k, n) })
	return s, err
}

// Summaries returns a summary of each period between two neighbouring edges,
// which ascend. An edge counts as the start of the hour that it lies in.
func (h *History) Summaries(ctx context.Context, edges []time.Time) ([]Summary, error) {
	all := make([]Summary, max(0, len(edges)-1))
	return all, h.eachHour(ctx, edges, func(period int, k counter, n int64) { all[period].add(k, n) })
}

// Volume is like [History.Summaries] for the verdicts alone, and takes little
// memory for hundreds of periods.
func (h *History) Volume(ctx context.Context, edges []time.Time) ([]Outcomes, error) {
	all := make([]Outcomes, max(0, len(edges)-1))
	return all, h.eachHour(ctx, edges, func(period int, k counter, n int64) {
		if k.kind == verdictsKind {
			all[period].add(k.index, int(n))
		}
	})
}

// SummaryFor is [History.Summary] of the mail to one address or domain. It is
// made from the verdicts themselves, and so reaches back only as far as they do.
func (h *History) SummaryFor(ctx context.Context, recipient string, since, until time.Time) (s Summary, err error) {
	recipient = policy.Mailbox(recipient)
	user, domain, _ := strings.Cut(recipient, "@")
	addressed := func(to string) bool {
		to = policy.Mailbox(to)
		return to == recipient || domain == "" && strings.HasSuffix(to, "@"+recipient)
	}
	sums := hours{}
	err = h.read(ctx, func(v *view) error {
		return v.eachRow(func(r *row) {
			if slices.ContainsFunc(r.Recipients, addressed) {
				if sums.countVerdict(&r.Record); r.counted {
					sums.countMark(&r.Record, 1)
				}
			}
		}, `search CROSS JOIN verdicts USING (seq) WHERE text GLOB ?`, recipientsField.pattern(user))
	})
	for hour, counters := range sums {
		if hourOf(since) <= hour && hour < hourOf(until.Add(time.Hour-time.Nanosecond)) {
			for k, n := range counters {
				s.add(k, n)
			}
		}
	}
	return s, err
}

func (h *History) eachHour(ctx context.Context, edges []time.Time, do func(period int, k counter, n int64)) error {
	return h.read(ctx, func(v *view) error {
		for period := range len(edges) - 1 {
			err := v.Each(func(r *sql.Rows) error {
				var data sql.RawBytes
				if err := r.Scan(&data); err != nil {
					return err
				}
				return eachCounter(data, func(k counter, n int64) { do(period, k, n) })
			}, `SELECT counters FROM hours WHERE hour >= ? AND hour < ?`, hourOf(edges[period]), hourOf(edges[period+1]))
			if err != nil {
				return err
			}
		}
		return nil
	})
}
