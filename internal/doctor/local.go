package doctor

import (
	"slices"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
)

// localMail finds us on the list for mail from sendmail(1). A site that names
// us there may mean it; one that only follows smtpd_milters hardly does.
func (e *exam) localMail() []Finding {
	l := e.localList()
	if !slices.ContainsFunc(l.milters, e.isOurs) {
		return nil
	}
	f := Finding{
		Level: Advice,
		Text:  "We are in non_smtpd_milters, so this machine's own mail, from cron or web forms, is filtered too.",
		Fix:   e.inPostfix(e.setPostfix(nil, nonSMTPDMilters, postfix.FormatMilters(e.withoutUs(l.milters)))),
		Note:  "If incoming mail arrives through sendmail, as fetchmail's can, name us there rather than through $smtpd_milters, and keep reject off.",
	}
	switch {
	case e.takes(policy.Reject):
		f.Level = Problem
		f.Text += " Reject is on and there is no client to refuse, so Postfix bounces such mail to a sender that may be forged."
	case e.takes(policy.Quarantine):
		f.Text += " Quarantine is on, so it can be held."
		if e.localFollowsMain() {
			f.Level = Problem
		}
	}
	return []Finding{f}
}

// takes reports whether any mail meets with an action, now or once shadow is off.
func (e *exam) takes(action policy.Action) bool {
	p := &e.Config.Policy
	takes := p.Thresholds.Of(action).On || p.Blocked == action &&
		slices.ContainsFunc(p.Lists.Entries(), func(entry policy.Entry) bool { return entry.List == policy.Block })
	for _, rule := range p.Recipients {
		takes = takes || rule.Thresholds.Of(action).On
	}
	return takes
}
