package doctor

import (
	"context"
	"slices"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
)

// digest finds held mail that nobody hears of, and links that would not work.
func (e *exam) digest(ctx context.Context) []Finding {
	from := e.Config.Quarantine.DigestFrom
	if from == "" {
		return e.noDigest(ctx)
	}
	var found []Finding
	if hosted, err := e.instance.Hosted(ctx, e.postfix, []string{from}); err == nil && !hosted(from) {
		found = append(found, Finding{
			Level: Problem,
			Text:  "Postfix does not take mail for " + postfix.Domain(from) + ", so the links in digests, which lead to " + from + ", may not reach us.",
			Note:  "Set quarantine.digest_from to an address in one of its domains.",
		})
	}
	submission := slices.DeleteFunc(e.smtpServices(), func(s postfix.Service) bool { return !isSubmission(s) })
	for _, l := range e.listsOf(submission) {
		// If main.cf lacks us for incoming mail too, that finding's fix mends both.
		if !slices.ContainsFunc(l.milters, e.isOurs) && (l.service != nil || len(e.listed()) == 0) {
			found = append(found, e.listFinding(l, "%s does not list us, so users cannot release mail from there. Mail of those who log in is never filtered.", l))
		}
	}
	for _, s := range submission {
		if e.skipsMilters(s) {
			found = append(found, e.optionFinding(s, noMilters, "users cannot release mail from there"))
		}
	}
	return found
}

func (e *exam) noDigest(ctx context.Context) []Finding {
	if !e.takes(policy.Quarantine) {
		return nil
	}
	f := Finding{
		Level: Advice,
		Text:  "Quarantine is on, but no digest tells users of their held mail.",
		Note:  "quarantine.digest_from turns it on. Any address will do that Postfix accepts mail for.",
	}
	candidates := []string{"postmaster@" + e.postfix.Main["mydomain"], "postmaster@" + e.postfix.Main["myhostname"]}
	if hosted, err := e.instance.Hosted(ctx, e.postfix, candidates); err == nil {
		if i := slices.IndexFunc(candidates, hosted); i >= 0 {
			f.Fix = e.setConfig("quarantine.digest_from", candidates[i])
			f = e.thenReload(f)
		}
	}
	return []Finding{f}
}
