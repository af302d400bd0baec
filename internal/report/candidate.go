package report

import (
	"context"

	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// examples is how many disagreements a comparison lists.
const examples = 10

// A Comparison sets the candidate's scores beside the live model's, on the
// mail that both scored and at the thresholds of the time.
type Comparison struct {
	Messages int `json:"messages"`
	Differ   int `json:"differ"`

	Changes []Change `json:"changes,omitempty"`

	KnownHam   int      `json:"known_ham"`
	KnownSpam  int      `json:"known_spam"`
	HamLost    Mistakes `json:"ham_lost"`
	SpamMissed Mistakes `json:"spam_missed"`

	Examples []history.Record `json:"examples,omitempty"` // the newest that differ
}

// A Change counts the messages that the two models treat in two given ways.
type Change struct {
	Live      policy.Action `json:"live"`
	Candidate policy.Action `json:"candidate"`
	Messages  int           `json:"messages"`
	KnownHam  int           `json:"known_ham"`
	KnownSpam int           `json:"known_spam"`
}

// Mistakes counts one kind of mistake for each model.
type Mistakes struct {
	Live      int `json:"live"`
	Candidate int `json:"candidate"`
}

func (m *Mistakes) add(n int, live, candidate bool) {
	if live {
		m.Live += n
	}
	if candidate {
		m.Candidate += n
	}
}

func compare(ctx context.Context, h *history.History, scope Scope, key int64, p *history.Pairings) (*Comparison, error) {
	c := new(Comparison)
	if p == nil {
		return c, nil
	}
	for live := policy.None; live <= policy.Reject; live++ {
		for candidate := policy.None; candidate <= policy.Reject; candidate++ {
			n := Change{live, candidate, p.All[live][candidate], p.Known[model.Ham][live][candidate], p.Known[model.Spam][live][candidate]}
			c.Messages += n.Messages
			c.KnownHam += n.KnownHam
			c.KnownSpam += n.KnownSpam
			c.HamLost.add(n.KnownHam, live != policy.None, candidate != policy.None)
			c.SpamMissed.add(n.KnownSpam, live == policy.None, candidate == policy.None)
			if live != candidate && n.Messages > 0 {
				c.Differ += n.Messages
				c.Changes = append(c.Changes, n)
			}
		}
	}
	page, err := h.Search(ctx, history.Query{Since: scope.Since, Until: scope.Until, Recipient: scope.Recipient, Candidate: key, Limit: examples})
	c.Examples = page.Records
	return c, err
}
