package doctor

import (
	"net/netip"
	"slices"
	"strings"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
)

const (
	smtpdMilters    = "smtpd_milters"
	nonSMTPDMilters = "non_smtpd_milters"
	overrideOptions = "receive_override_options"
	noMilters       = "no_milters"
	noHeaderChecks  = "no_header_body_checks"
)

// smtpServices returns the services that take mail over SMTP.
func (e *exam) smtpServices() []postfix.Service {
	return slices.DeleteFunc(slices.Clone(e.postfix.Services), func(s postfix.Service) bool { return s.Program() != "smtpd" })
}

// entrances returns the services through which mail from outside comes in:
// port 25 and what postscreen hands on or, if there is neither, all that are
// not for something else. Behind an smtpd_proxy_filter it is the port that the
// proxy hands mail back to, for milters in front of one see no content.
func (e *exam) entrances() []postfix.Service {
	var usual, others []postfix.Service
	for _, s := range e.smtpServices() {
		_, port := endpoint(s)
		switch {
		case e.isReinjection(s) || isSubmission(s) || e.postfix.Value(s, "smtpd_proxy_filter") != "":
		case port == "smtp" || port == "25" || s.Type == "pass":
			usual = append(usual, s)
		default:
			others = append(others, s)
		}
	}
	if len(usual) > 0 {
		return usual
	}
	return others
}

func endpoint(s postfix.Service) (host, port string) {
	i := strings.LastIndexByte(s.Name, ':')
	return strings.Trim(s.Name[:max(i, 0)], "[]"), s.Name[i+1:]
}

func isSubmission(s postfix.Service) bool {
	_, port := endpoint(s)
	return slices.Contains([]string{"submission", "submissions", "smtps", "587", "465"}, port)
}

// isReinjection reports whether s is where a content filter hands mail back:
// a local port on which the filter is off.
func (e *exam) isReinjection(s postfix.Service) bool {
	host, port := endpoint(s)
	ip, _ := netip.ParseAddr(host)
	local := host == "localhost" || ip.IsLoopback()
	if isSubmission(s) || port == "smtp" || port == "25" || e.postfix.Value(s, "content_filter") != "" {
		return false
	}
	_, turnedOff := s.Overrides["content_filter"]
	if e.anySets("content_filter") {
		return local || turnedOff
	}
	// An access table can name the filter too.
	return local && turnedOff && !e.anySets("smtpd_proxy_filter")
}

func (e *exam) anySets(parameter string) bool {
	return slices.ContainsFunc(e.smtpServices(), func(s postfix.Service) bool { return e.postfix.Value(s, parameter) != "" })
}

func (e *exam) options(s postfix.Service) []string {
	return postfix.SplitList(e.postfix.Value(s, overrideOptions))
}

func (e *exam) skipsMilters(s postfix.Service) bool { return slices.Contains(e.options(s), noMilters) }

// milters returns the milters that a service consults.
func (e *exam) milters(s postfix.Service) []postfix.Milter {
	if e.skipsMilters(s) {
		return nil
	}
	return postfix.ParseMilters(e.postfix.Value(s, smtpdMilters))
}

func (e *exam) runsUs(s postfix.Service) bool { return slices.ContainsFunc(e.milters(s), e.isOurs) }

// A list is one place where milters are listed: a parameter of main.cf, or a
// service's own.
type list struct {
	parameter string
	service   *postfix.Service // nil for main.cf
	milters   []postfix.Milter
	users     []postfix.Service // the services that follow it
}

func (l list) String() string {
	if l.service == nil {
		return l.parameter
	}
	return l.parameter + " of " + l.service.Key() + " in master.cf"
}

// listsOf returns the lists that some services follow, each once.
func (e *exam) listsOf(services []postfix.Service) []list {
	main := list{parameter: smtpdMilters, milters: postfix.ParseMilters(e.postfix.Main[smtpdMilters])}
	var own []list
	for _, s := range services {
		if value, overridden := s.Overrides[smtpdMilters]; overridden {
			own = append(own, list{smtpdMilters, &s, postfix.ParseMilters(value), []postfix.Service{s}})
		} else {
			main.users = append(main.users, s)
		}
	}
	if len(main.users) == 0 {
		return own
	}
	return append([]list{main}, own...)
}

// localList is the list for mail from sendmail(1), which cleanup follows.
func (e *exam) localList() list {
	l := list{parameter: nonSMTPDMilters, milters: postfix.ParseMilters(e.postfix.Main[nonSMTPDMilters])}
	for _, s := range e.postfix.Services {
		if s.Program() == "cleanup" {
			l.users = append(l.users, s)
		}
	}
	return l
}

// ourLists returns the lists that we are on and should stay on.
func (e *exam) ourLists() []list {
	services := slices.DeleteFunc(e.smtpServices(), func(s postfix.Service) bool { return !e.runsUs(s) || e.isReinjection(s) })
	lists := e.listsOf(services)
	switch local := e.localList(); {
	case !slices.ContainsFunc(local.milters, e.isOurs) || e.takes(policy.Reject):
	case !e.localFollowsMain():
		lists = append(lists, local)
	case len(lists) > 0 && lists[0].service == nil:
		lists[0].users = append(lists[0].users, local.users...)
	}
	return lists
}

// localFollowsMain reports the usual non_smtpd_milters = $smtpd_milters.
func (e *exam) localFollowsMain() bool {
	return strings.Contains(strings.ReplaceAll(e.postfix.Written[nonSMTPDMilters], nonSMTPDMilters, ""), smtpdMilters)
}

// ours returns our entry on a list that has one.
func (e *exam) ours(l list) postfix.Milter { return l.milters[slices.IndexFunc(l.milters, e.isOurs)] }

func (e *exam) withoutUs(milters []postfix.Milter) []postfix.Milter {
	return slices.DeleteFunc(slices.Clone(milters), e.isOurs)
}
