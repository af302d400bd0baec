package report

import (
	"fmt"
	"slices"
)

// A Finding is the answer to whether the thresholds that are on can be enforced.
type Finding string

// The findings.
const (
	NoMail     Finding = "no-mail"
	NotReady   Finding = "not-ready"
	Unlabelled Finding = "unlabelled" // nobody has labelled any of the mail
	AllOff     Finding = "all-off"
	Unsafe     Finding = "unsafe"   // a threshold is shown to lose too much ham
	Unproven   Finding = "unproven" // a threshold is shown to be neither safe nor unsafe
	Safe       Finding = "safe"
)

// Evidence is a finding, in English too.
type Evidence struct {
	Enough    bool       `json:"enough"` // the finding is [Safe]
	Finding   Finding    `json:"finding"`
	Threshold *Threshold `json:"threshold,omitempty"` // that is unsafe or unproven
	Why       string     `json:"why"`
	Next      string     `json:"next,omitempty"` // what to do about it
}

const howToLabel = "Teach mail that came in shadow with `train --ham` on its mailboxes, or check a sample of what reached a threshold with `review --flagged`."

func evidenceOf(r *Report, site Site) Evidence {
	on := slices.DeleteFunc(slices.Clone(r.Thresholds), func(t Threshold) bool { return !t.On })
	unsafe := slices.IndexFunc(on, func(t Threshold) bool { return t.Unsafe })
	unproven := slices.IndexFunc(on, func(t Threshold) bool { return !t.Enough })
	switch {
	case r.Judged == 0:
		return Evidence{Finding: NoMail, Why: "No mail was scored in this period.", Next: "Check that Postfix hands mail to the filter, or give an earlier --since."}
	case unsafe >= 0:
		return evidenceAgainst(on[unsafe])
	case !site.Ready:
		return Evidence{Finding: NotReady, Why: "The model is not ready.", Next: "`status` says how many lessons it lacks."}
	case r.KnownHam+r.KnownSpam == 0:
		return Evidence{Finding: Unlabelled, Why: "Nobody has labelled any of this period's mail, so no known loss does not mean no loss.", Next: howToLabel}
	case len(on) == 0:
		return Evidence{Finding: AllOff, Why: "Every action is off.", Next: "Set a threshold under [actions]."}
	case unproven >= 0:
		return evidenceLacking(on[unproven])
	}
	e := Evidence{Enough: true, Finding: Safe, Why: "Each threshold that is on loses less ham than it is allowed to, with 95% confidence."}
	if site.Shadow {
		key := "shadow"
		if r.Recipient != "" {
			key = fmt.Sprintf("'recipients.%q.shadow'", r.Recipient)
		}
		e.Next = fmt.Sprintf("Leave shadow with `config set %s false`, and `reload`.", key)
	}
	return e
}

func evidenceAgainst(t Threshold) Evidence {
	return Evidence{
		Finding: Unsafe, Threshold: &t,
		Why:  fmt.Sprintf("The threshold %s is unsafe: it loses at least %s of ham, and %s is allowed.", t.Name(), Percent(t.HamLossAtLeast), Percent(t.HamLossAllowed)),
		Next: "Raise it, or teach the model more ham and judge the mail that comes after that. " + whereTheLossIs(t),
	}
}

func evidenceLacking(t Threshold) Evidence {
	e := Evidence{
		Finding: Unproven, Threshold: &t, Next: howToLabel,
		Why: fmt.Sprintf("The threshold %s may lose up to %s of ham, and %s is allowed. It would take %d more labelled ham below it to show that.",
			t.Name(), Percent(t.HamLossAtMost), Percent(t.HamLossAllowed), t.MoreHam),
	}
	if t.HamReached > 0 {
		e.Next += " " + whereTheLossIs(t)
	}
	return e
}

func whereTheLossIs(t Threshold) string {
	return fmt.Sprintf("`history --label ham --min-score %v` lists the %d known to be lost.", t.Score, t.HamReached)
}
