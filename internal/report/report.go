// Package report turns history into what a postmaster decides on: what each
// threshold costs, whether to leave shadow, whether the mail has drifted from
// the model, and how a candidate compares.
package report

import (
	"context"
	"errors"
	"strings"

	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
)

// Site is what a report needs to know besides history.
type Site struct {
	Rules
	Ready     bool  // the model
	Candidate int64 // its key in history; 0 if there is none
}

// A Report is on the mail of one scope.
type Report struct {
	Scope
	Messages int `json:"messages"`
	Judged   int `json:"judged"` // by the model, and not by a list or GTUBE

	Done     Actions `json:"done"`
	InShadow Actions `json:"in_shadow"` // what would have been done

	KnownHam        int     `json:"known_ham"`
	KnownSpam       int     `json:"known_spam"`
	HamLost         Actions `json:"ham_lost"`
	HamLostInShadow Actions `json:"ham_lost_in_shadow"`

	Thresholds []Threshold `json:"thresholds"`
	Evidence   Evidence    `json:"evidence"`
	Drift      Drift       `json:"drift"`
	Candidate  *Comparison `json:"candidate,omitempty"`
}

// Actions counts messages by what was, or would have been, done with them.
type Actions struct {
	Tag        int `json:"tag"`
	Quarantine int `json:"quarantine"`
	Reject     int `json:"reject"`
}

func actionsOf(counts [4]int) Actions {
	return Actions{counts[policy.Tag], counts[policy.Quarantine], counts[policy.Reject]}
}

// Build makes a report. It widens the period to whole hours.
func Build(ctx context.Context, h *history.History, scope Scope, site Site) (Report, error) {
	if !scope.Since.Before(scope.Until) {
		return Report{}, errors.New("the period ends before it starts")
	}
	scope = Scope{scope.InWholeHours(), policy.Mailbox(strings.TrimLeft(scope.Recipient, "@"))}
	site.Rules = site.within(scope.Recipient)
	s, err := scope.summary(ctx, h)
	if err != nil {
		return Report{}, err
	}
	r := Report{
		Scope: scope, Messages: s.Verdicts.Total(), Judged: s.Scores.Total(),
		Done: actionsOf(s.Verdicts[policy.Enforce]), InShadow: actionsOf(s.Verdicts[policy.Shadow]),
		KnownHam: s.KnownHam.Total(), KnownSpam: spamOf(s.Known).Total(),
		HamLost: actionsOf(s.KnownHam[policy.Enforce]), HamLostInShadow: actionsOf(s.KnownHam[policy.Shadow]),
		Thresholds: thresholdsOf(&s, site),
	}
	r.Evidence = evidenceOf(&r, site)
	if site.Candidate != 0 {
		if r.Candidate, err = compare(ctx, h, scope, site.Candidate, s.Candidates[site.Candidate]); err != nil {
			return Report{}, err
		}
	}
	r.Drift, err = DriftAt(ctx, h, scope.Until)
	return r, err
}

// share is part of whole, or 0 of nothing.
func share[N int | float64](part N, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
