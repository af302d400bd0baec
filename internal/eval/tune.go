package eval

import (
	"fmt"
	"io"
	"math"
	"strings"

	"bayesmilter/internal/binomial"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

const (
	// lowestTag is odds of 2 to 1. However clean the held-out ham, mail that
	// the model thinks about as likely good as bad is not to be tagged.
	lowestTag = 1

	// actionStep keeps each stronger action 32 times surer than the one before.
	actionStep = 5

	// doubt is the chance left over by 95% confidence.
	doubt = 0.05
)

// A Tuning is thresholds chosen from held-out scores.
type Tuning struct {
	Description string `json:"description"`
	Messages    Tally  `json:"messages"`
	MaxHamLost  Share  `json:"max_ham_lost"`

	// Actions has those on that were on before, and always tag.
	Actions policy.Thresholds `json:"actions"`

	// Supported says whether there was enough ham that losing none of it would
	// show, with 95% confidence, a loss under MaxHamLost.
	Supported bool `json:"supported"`
	HamNeeded int  `json:"ham_needed"`

	Tag           Confusion   `json:"tag"`
	HamLostAtMost Share       `json:"ham_lost_at_most"` // with 95% confidence
	Sweep         []Confusion `json:"sweep"`
	Notes         []string    `json:"notes"`

	quarantine, reject float64 // to suggest, even if they are off
	present            float64
}

// Tune finds the tag threshold that catches the most spam while losing no more
// than the given share of the held-out ham. With too little ham to support
// that figure it never goes under the threshold that r was measured at.
// Quarantine and reject are never turned on or lowered, only raised clear of
// tag and of every held-out ham.
func (r *Result) Tune(maxHamLost Share, present policy.Thresholds) *Tuning {
	t := &Tuning{
		Description: r.Description,
		Messages:    r.Messages,
		MaxHamLost:  maxHamLost,
		HamNeeded:   int(min(math.Ceil(math.Log(doubt)/math.Log1p(-float64(maxHamLost))), math.MaxInt32)),
		Notes:       r.Notes,
		present:     r.Confusion.Threshold,
	}
	t.Supported = r.Messages.Ham >= t.HamNeeded

	tag := r.ranking.bestThreshold(maxHamLost, t.present)
	if !t.Supported {
		tag = max(tag, t.present)
	}
	t.Tag = r.ranking.at(tag)
	t.HamLostAtMost = Share(binomial.UpperBound(t.Tag.HamLost, r.Messages.Ham, doubt))
	t.Sweep = r.ranking.ladder(tag, t.present)

	clearOfHam := justOver(r.ranking.highestKept(0))
	stronger := func(present policy.Threshold, usual, milder float64) float64 {
		if present.On && present.Score > milder {
			return max(present.Score, clearOfHam)
		}
		return policy.Round(max(usual, milder+actionStep, clearOfHam))
	}
	t.quarantine = stronger(present.Quarantine, usualReject-actionStep, tag)
	t.Actions.Tag = policy.At(tag)
	milder := t.quarantine
	if present.Quarantine.On {
		t.Actions.Quarantine = policy.At(t.quarantine)
	} else if present.Reject.On {
		milder = tag
	}
	t.reject = stronger(present.Reject, usualReject, milder)
	if present.Reject.On {
		t.Actions.Reject = policy.At(t.reject)
	}
	return t
}

// justOver returns the lowest threshold of one decimal that score does not reach.
func justOver(score float64) float64 { return policy.Round(policy.Round(score) + 0.1) }

// bestThreshold returns a threshold that catches all the spam that the budget
// allows. Where there is room below the next spam, it keeps a point clear of
// the ham, or stays at the present threshold: hugging the highest ham seen
// would lose the next one like it.
func (r ranking) bestThreshold(lost Share, present float64) float64 {
	lowest := max(justOver(r.highestKept(lost)), lowestTag)
	best := max(policy.Round(lowest+1), present)
	if spam, missed := r[model.Spam], r.at(lowest).SpamMissed; missed < len(spam) {
		best = min(best, policy.Round(spam[missed]))
	}
	return best
}

// WriteText writes the reasoning as comments and then the [actions] block, so
// that all of it is valid in a config file.
func (t *Tuning) WriteText(w io.Writer) error {
	var why strings.Builder
	paragraph := func(format string, args ...any) {
		why.WriteByte('\n')
		writeWrapped(&why, "", "", strings.Fields(fmt.Sprintf(format, args...)), " ")
	}
	paragraph("%s Held out: %v.", t.Description, t.Messages)
	sweep := thresholdTable(t.Sweep, t.Tag)
	for i, c := range t.Sweep {
		switch c.Threshold {
		case t.Tag.Threshold:
			sweep.Rows[i][0] += " (chosen)"
		case t.present:
			sweep.Rows[i][0] += " (now)"
		}
	}
	sweep.writeText(&why)
	paragraph("At %s, ham lost is %s and spam caught is %s. With 95%% confidence, mail like this loses at most %s of its ham.",
		bits(t.Tag.Threshold), outOf(t.Tag.HamLost, t.Messages.Ham), outOf(t.Tag.SpamCaught, t.Messages.Spam), t.HamLostAtMost.Percent())
	if !t.Supported {
		paragraph("Warning: too little ham to support %v. That takes at least %s held-out ham, and there are %s. So tag is not put under %s, where it is now.",
			t.MaxHamLost, count(t.HamNeeded), count(t.Messages.Ham), bits(t.present))
	}
	if t.Tag.SpamCaught < t.Tag.SpamMissed {
		paragraph("Warning: this threshold misses most spam. Run eval and read its worst mistakes: spam filed as ham pushes the threshold up.")
	}
	for _, note := range t.Notes {
		paragraph("Note: %s", note)
	}

	var out strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(why.String(), "\n")) {
		out.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
	fmt.Fprintf(&out, "\n[actions]\ntag = %v\n", t.Actions.Tag)
	action := func(name string, threshold policy.Threshold, suggested float64) {
		if threshold.On {
			fmt.Fprintf(&out, "%s = %v\n", name, threshold)
		} else if !t.Actions.Reject.On || suggested < t.reject {
			fmt.Fprintf(&out, "# %s = %s  # off now; no held-out ham reached this\n", name, bits(suggested))
		}
	}
	action("quarantine", t.Actions.Quarantine, t.quarantine)
	action("reject", t.Actions.Reject, t.reject)
	_, err := io.WriteString(w, out.String())
	return err
}
