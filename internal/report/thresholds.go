package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	"bayesmilter/internal/binomial"
	"bayesmilter/internal/histogram"
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// A Threshold is what one threshold makes of the period's judged mail.
type Threshold struct {
	Action policy.Action `json:"action"`
	Score  float64       `json:"score"`
	On     bool          `json:"on"`            // if not, Score is a usual one
	For    string        `json:"for,omitempty"` // the recipient whose own threshold it is

	Reached    int `json:"reached"`
	HamReached int `json:"known_ham_reached"`
	SpamMissed int `json:"known_spam_missed"`

	// HamLossAtMost bounds the share of all ham that reaches the threshold,
	// with 95% confidence. Enough says that it is within HamLossAllowed.
	HamLossAtMost  float64 `json:"ham_loss_at_most"`
	HamLossAllowed float64 `json:"ham_loss_allowed"`
	Enough         bool    `json:"enough"`

	// HamLossAtLeast is the bound from below. Unsafe says that it is too high.
	HamLossAtLeast float64 `json:"ham_loss_at_least"`
	Unsafe         bool    `json:"unsafe"`

	// MoreHam is how much more labelled ham would be enough, if none of it
	// reached the threshold.
	MoreHam int `json:"more_ham_needed"`
}

// risk is the chance that a bound is too low. There are two ways to one, and
// the lower is taken, so each gets half.
const risk = 0.05

func hamOf(h [2]histogram.Scores) histogram.Scores  { return h[model.Ham] }
func spamOf(h [2]histogram.Scores) histogram.Scores { return h[model.Spam] }

// thresholdsToTry returns the site's three, and then for each action the lowest
// that a recipient has, if that is lower.
func thresholdsToTry(site Site) []Threshold {
	// The harder a mistake is to undo, the rarer it must be.
	all := []Threshold{
		{Action: policy.Tag, Score: 5, HamLossAllowed: 1.0 / 100},
		{Action: policy.Quarantine, Score: 10, HamLossAllowed: 1.0 / 500},
		{Action: policy.Reject, Score: 15, HamLossAllowed: 1.0 / 2000},
	}
	for i := range all {
		t := &all[i]
		if own := site.Thresholds.Of(t.Action); own.On {
			t.Score, t.On = own.Score, true
		} else if i > 0 && t.Score <= all[i-1].Score {
			t.Score = all[i-1].Score + 5
		}
	}
	recipients := slices.Sorted(maps.Keys(site.Recipients))
	for _, t := range all {
		for _, name := range recipients {
			if own := site.Recipients[name].Thresholds.Of(t.Action); own.On && (!t.On || own.Score < t.Score) {
				t.Score, t.On, t.For = own.Score, true, name
			}
		}
		if t.For != "" {
			all = append(all, t)
		}
	}
	return all
}

// Name is such as "tag 5.0" or "reject 12.0 for example.org".
func (t Threshold) Name() string {
	name := fmt.Sprintf("%s %s", t.Action, policy.At(t.Score))
	if t.For != "" {
		name += " for " + t.For
	}
	return name
}

func thresholdsOf(s *history.Summary, site Site) []Threshold {
	all := thresholdsToTry(site)
	for i := range all {
		t := &all[i]
		t.Reached, t.HamReached = s.Scores.AtLeast(t.Score), hamOf(s.Known).AtLeast(t.Score)
		t.SpamMissed = below(spamOf(s.Known), t.Score)

		t.HamLossAtMost = min(lossBySorting(s, t.Score, 0), lossByReview(s, t.Score, site.Thresholds.SpamLine()))
		t.HamLossAtLeast = min(leastLoss(s, t.Score), t.HamLossAtMost)
		t.Unsafe = t.HamLossAtLeast > t.HamLossAllowed
		if t.Enough = t.HamLossAtMost <= t.HamLossAllowed; !t.Enough {
			t.MoreHam = sort.Search(math.MaxInt32, func(more int) bool { return lossBySorting(s, t.Score, more) <= t.HamLossAllowed })
		}
	}
	return all
}

func below(h histogram.Scores, threshold float64) int { return h.Total() - h.AtLeast(threshold) }

// lossBySorting takes the ham that people labelled as a sample of all ham,
// with more that stays below the threshold. Every known loss counts against
// the threshold, but only ham that was labelled regardless of its score counts
// for it: the review never shows sure spam, and once mail is tagged, an inbox
// holds only what was let through.
func lossBySorting(s *history.Summary, threshold float64, more int) float64 {
	lost := hamOf(s.Known).AtLeast(threshold)
	return binomial.UpperBound(lost, lost+below(s.SortedHam, threshold)+more, risk/2)
}

// lossByReview takes the reviewed mail as a sample of the unlabelled mail that
// reaches the threshold. With none reviewed, all of that might be ham. Mail
// below the spam line counts as ham unless it is known to be spam.
func lossByReview(s *history.Summary, threshold, spamLine float64) float64 {
	if hamOf(s.Known).Total()+spamOf(s.Known).Total() == 0 {
		return 1 // nothing shows that what was let through is ham
	}
	if threshold < spamLine {
		return 1 // the sample is drawn from the spam line up
	}
	lost, unlabelled, reviewedHam, reviewed := reaching(s, threshold)
	lost += int(math.Ceil(float64(unlabelled) * binomial.UpperBound(reviewedHam, reviewed, risk/4)))

	return binomial.UpperBound(lost, lost+below(s.Scores, spamLine)-below(spamOf(s.Known), spamLine), risk/4)
}

// leastLoss bounds the loss from below. The ham that is known to be lost, with
// the review's share of the rest, is at least that part of all that may be ham.
// The sorted ham tells more, unless it is mostly corrections, which are no sample.
func leastLoss(s *history.Summary, threshold float64) float64 {
	lost, unlabelled, reviewedHam, reviewed := reaching(s, threshold)
	lost += int(float64(unlabelled) * binomial.LowerBound(reviewedHam, reviewed, risk/4))
	least := binomial.LowerBound(lost, s.Scores.Total()-spamOf(s.Known).Total(), risk/4)
	if sortedLost := s.SortedHam.AtLeast(threshold); sortedLost <= below(s.SortedHam, threshold) {
		least = max(least, binomial.LowerBound(sortedLost, s.SortedHam.Total(), risk/2))
	}
	return least
}

// reaching counts the mail that reaches a threshold.
func reaching(s *history.Summary, threshold float64) (ham, unlabelled, reviewedHam, reviewed int) {
	ham, reviewedHam = hamOf(s.Known).AtLeast(threshold), hamOf(s.Reviewed).AtLeast(threshold)
	unlabelled = s.Scores.AtLeast(threshold) - ham - spamOf(s.Known).AtLeast(threshold)
	return ham, unlabelled, reviewedHam, reviewedHam + spamOf(s.Reviewed).AtLeast(threshold)
}

// Percent writes a share with as many decimals as its size calls for.
func Percent(share float64) string {
	switch {
	case share == 0 || share >= 0.1:
		return fmt.Sprintf("%.0f%%", 100*share)
	case share >= 0.01:
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.2g%%", 100*share)
}
