package report

import (
	"fmt"
	"maps"

	"bayesmilter/internal/policy"
)

// RejectsMoreThan reports whether r rejects for anyone at a lower score than
// before, or for a larger share.
func (r Rules) RejectsMoreThan(before Rules) bool {
	more := func(now, was policy.Rule) bool {
		a, b := now.Thresholds.Reject, was.Thresholds.Reject
		return a.On && (!b.On || a.Score < b.Score || !now.Shadow && (was.Shadow || now.EnforcePercent > was.EnforcePercent))
	}
	names := map[string]policy.Rule{"": {}} // "" stands for everyone else
	maps.Copy(names, r.Recipients)
	maps.Copy(names, before.Recipients)
	for name := range names {
		if more(r.of(name), before.of(name)) {
			return true
		}
	}
	return false
}

// RejectWarning returns what speaks against the thresholds for reject, or "".
// Rejecting is the one action that cannot be undone.
func (r *Report) RejectWarning() string {
	for _, t := range r.Thresholds {
		if t.Action != policy.Reject || !t.On || t.Enough {
			continue
		}
		finding := fmt.Sprintf("has not shown that %s is safe", t.Name())
		if t.Unsafe {
			finding = fmt.Sprintf("shows that %s loses at least %s of ham", t.Name(), Percent(t.HamLossAtLeast))
		}
		return fmt.Sprintf("`report` %s, and rejected mail cannot be brought back; quarantine can be undone", finding)
	}
	return ""
}
