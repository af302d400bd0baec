package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
)

func (e *exam) listed() []Finding {
	entrances := e.entrances()
	if len(entrances) == 0 {
		return []Finding{{Level: Problem, Text: "master.cf has no smtpd service for incoming mail."}}
	}
	var found []Finding
	for _, l := range e.listsOf(entrances) {
		switch {
		case !slices.ContainsFunc(l.milters, e.isOurs):
			found = append(found, e.listFinding(l, "%s does not list %s, so no mail is filtered.", l, e.entry()))
		case parseAddress(e.ours(l).Address).sendmail:
			found = append(found, e.listFinding(l, "%s has %s, which is Sendmail's spelling. Postfix cannot read it.", l, e.ours(l).Address))
		}
	}
	for _, s := range entrances {
		if e.skipsMilters(s) {
			found = append(found, e.optionFinding(s, noMilters, "its mail is not filtered"))
		}
	}
	return found
}

func (e *exam) repeated() []Finding {
	var found []Finding
	for _, l := range e.ourLists() {
		if times := len(l.milters) - len(e.withoutUs(l.milters)); times > 1 {
			found = append(found, e.listFinding(l, "%s lists us %d times, so each mail gets %[2]d verdicts.", l, times))
		}
	}
	return found
}

// optionFinding is for an override option that a service must not have.
func (e *exam) optionFinding(s postfix.Service, option, harm string) Finding {
	options := slices.DeleteFunc(e.options(s), func(o string) bool { return o == option })
	return Finding{
		Level: Problem,
		Text:  fmt.Sprintf("%s has %s in %s, so %s.", s.Key(), option, overrideOptions, harm),
		Fix:   e.inPostfix(e.setPostfix(&s, overrideOptions, strings.Join(options, ","))),
	}
}

func (e *exam) listFinding(l list, format string, args ...any) Finding {
	return Finding{Level: Problem, Text: fmt.Sprintf(format, args...), Fix: e.inPostfix(e.setList(l, e.entry()))}
}

func (e *exam) defaultAction() []Finding {
	var found []Finding
	for _, l := range e.ourLists() {
		for _, s := range l.users {
			action := strings.ToLower(cmp.Or(e.ours(l).Setting("default_action"), e.postfix.Value(s, "milter_default_action")))
			if action == "accept" {
				continue
			}
			fate := cmp.Or(map[string]string{"reject": "rejected", "quarantine": "held"}[action], "deferred")
			found = append(found, e.listFinding(l, "Our default action in %s is %s: whenever bayesmilter is down, all mail is %s.", l, action, fate))
			break
		}
	}
	return found
}

// order finds milters that come after us.
func (e *exam) order() []Finding {
	var found []Finding
	for _, l := range e.ourLists() {
		later := e.withoutUs(l.milters[slices.IndexFunc(l.milters, e.isOurs)+1:])
		switch i := slices.IndexFunc(later, verifiers()); {
		case len(later) == 0:
		case i >= 0 && l.parameter == smtpdMilters:
			found = append(found, e.listFinding(l, "In %s we come before %s, which checks DKIM or DMARC. "+
				"Allow lists need its result, and a subject tag would break the signatures that it checks.", l, later[i].Address))
		case e.takes(policy.Quarantine):
			found = append(found, e.listFinding(l, "In %s we come before %s. Postfix stops at the first milter that holds a mail, "+
				"so quarantined mail is released without having passed that one.", l, later[0].Address))
		case l.parameter == smtpdMilters:
			f := e.listFinding(l, "In %s we come before %s. Once quarantine is on, held mail would never pass that milter.", l, later[0].Address)
			f.Level = Advice
			found = append(found, f)
		}
	}
	return found
}

var (
	verifierName = regexp.MustCompile(`(?i)dkim|dmarc|openarc|rspamd|:(8891|8893|11332|12301)$`)
	socketLine   = regexp.MustCompile(`(?im)^[ \t]*Socket[ \t]+(\S+)`)
)

// verifiers returns a test for DKIM and DMARC milters. Postfix knows only their
// addresses, so it goes by the usual names and ports, and by their own configs.
func verifiers() func(postfix.Milter) bool {
	configs := verifierConfigs()
	return func(m postfix.Milter) bool {
		return verifierName.MatchString(m.Address) || slices.ContainsFunc(configs, func(c verifierConfig) bool { return c.listensOn(m) })
	}
}

func (e *exam) reinjection() []Finding {
	var found []Finding
	for _, s := range e.smtpServices() {
		if !e.isReinjection(s) || e.skipsMilters(s) {
			continue
		}
		// A port that follows main.cf will run us as soon as we are listed there.
		if _, own := s.Overrides[smtpdMilters]; !e.runsUs(s) && (own || len(e.listed()) == 0) {
			continue
		}
		options := append(e.options(s), noMilters)
		change := e.setPostfix(&s, overrideOptions, strings.Join(options, ","))
		// no_milters would also stop the others, such as a signer after the filter.
		if others := e.withoutUs(e.milters(s)); len(others) > 0 {
			change = e.setPostfix(&s, smtpdMilters, postfix.FormatMilters(others))
		}
		found = append(found, Finding{
			Level: Problem,
			Text: s.Key() + " takes mail back from a content filter and lacks no_milters. " +
				"Mail is scored twice there, outgoing mail too, and a reject becomes a bounce.",
			Fix: e.inPostfix(change),
		})
	}
	return found
}

func (e *exam) queueIDs() []Finding {
	if strings.EqualFold(e.postfix.Main["enable_long_queue_ids"], "yes") {
		return nil
	}
	return []Finding{{
		Level: Advice,
		Text:  "Postfix reuses its short queue IDs, so one ID in history or quarantine can mean several mails.",
		Fix:   e.inPostfix(e.setPostfix(nil, "enable_long_queue_ids", "yes")),
	}}
}

var filterName = regexp.MustCompile(`(?i)amavis|spamass|spamc|spampd|spamd|mimedefang|:(10024|11332)$`)

func (e *exam) otherFilter() []Finding {
	if !strings.EqualFold(e.Config.Policy.HeaderPrefix, policy.Default().HeaderPrefix) {
		return nil
	}
	for _, s := range e.smtpServices() {
		filter := e.postfix.Value(s, "content_filter")
		suspects := []string{filter, e.postfix.Value(s, "smtpd_proxy_filter")}
		for _, m := range e.withoutUs(e.milters(s)) {
			suspects = append(suspects, m.Address)
		}
		// A pipe transport may have any name, but its command gives it away.
		transport, _, _ := strings.Cut(filter, ":")
		for _, t := range e.postfix.Services {
			if t.Name == transport {
				suspects = append(suspects, t.Command)
			}
		}
		if i := slices.IndexFunc(suspects, filterName.MatchString); i >= 0 {
			return []Finding{e.thenReload(Finding{
				Level: Advice,
				Text:  fmt.Sprintf("Another spam filter (%s) may write X-Spam-Score too, and then one of us overwrites the other.", suspects[i]),
				Fix:   e.setOtherPrefix(),
			})}
		}
	}
	return nil
}
