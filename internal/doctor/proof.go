package doctor

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bayesmilter/internal/postfix"
)

// spareSPF is the header_checks rule that keeps a header with an SPF result and
// no other: one without a second ";" outside its comments.
const spareSPF = `/^Authentication-Results:[^;()"\\]*; *spf=([^;()"\\]|\(([^()"\\]|"[^;()"\\]*")*\))*$/ DUNNO`

// spfResult is one as policyd-spf writes it after the verifier's name.
const spfResult = "; spf=pass (sender SPF authorized) smtp.mailfrom=example.org (client-ip=192.0.2.1; helo=example.org)"

// forgedProof finds a Postfix that lets in Authentication-Results under our
// verifier's name. No milter can tell those from the verifier's own.
func (e *exam) forgedProof(ctx context.Context) []Finding {
	// A verifier on a relay in front needs its header to get through. But a rule
	// that deletes our own SPF result does harm, whoever it is that reads that.
	id, verifying := e.Config.Policy.AuthservID, e.verifying(e.entrances())
	if id == "" || len(verifying) == 0 && (e.spfPrepended() != yes || !e.deletes(ctx, id+spfResult)) {
		return nil
	}
	if e.anySets("smtpd_proxy_filter") {
		if e.deletes(ctx, id+"; dkim=pass") {
			return nil
		}
		return []Finding{{
			Level: Advice,
			Text:  "Postfix cannot tell Authentication-Results that a sender forged from those of its proxy filter, so it must keep both.",
			Note:  "Have the proxy delete incoming ones that claim to be from " + id + ".",
		}}
	}
	found := e.proofRules(ctx, id)
	for _, s := range verifying {
		if slices.Contains(e.options(s), noHeaderChecks) {
			found = append(found, e.optionFinding(s, noHeaderChecks, "no rule there can delete forged Authentication-Results"))
		}
	}
	return found
}

func (e *exam) verifying(services []postfix.Service) []postfix.Service {
	isVerifier := verifiers()
	return slices.DeleteFunc(services, func(s postfix.Service) bool { return !slices.ContainsFunc(e.milters(s), isVerifier) })
}

func (e *exam) deletes(ctx context.Context, results string) bool {
	action, _, _ := strings.Cut(e.instance.Match(ctx, e.postfix.Main["header_checks"], "Authentication-Results: "+results), " ")
	return strings.EqualFold(action, "IGNORE") || strings.EqualFold(action, "STRIP")
}

// proofRules wants header_checks to delete every header under our verifier's
// name but one that a policy service has prepended: header_checks sees that too.
func (e *exam) proofRules(ctx context.Context, id string) []Finding {
	spf := e.spfPrepended()
	deletesSPF := e.deletes(ctx, id+spfResult)
	f := Finding{Level: Problem}
	switch {
	case deletesSPF && spf == yes:
		f.Text = "header_checks deletes the Authentication-Results header that the SPF policy service prepends, " +
			"so a DMARC milter fails, and may reject, good mail that has no signature."
	case !e.deletes(ctx, id+"; dkim=pass") || !deletesSPF && spf == no:
		f.Text = "Postfix keeps incoming Authentication-Results headers that claim to be from " + id + ", so a sender can forge the proof that the allow lists ask for."
	default:
		return nil
	}

	rules := []string{"/^Authentication-Results:.*" + strings.ReplaceAll(regexp.QuoteMeta(id), "/", `\/`) + "/ IGNORE"}
	if spf != no {
		rules = slices.Insert(rules, 0, spareSPF)
	}
	if spf == perhaps {
		f.Note = "The first rule keeps SPF results, which a policy service may prepend. If none of yours does, delete that rule."
	}
	file := filepath.Join(e.postfix.Main["config_directory"], "bayesmilter_header_checks")
	others := slices.DeleteFunc(postfix.SplitList(e.postfix.Main["header_checks"]), func(table string) bool { return table == "regexp:"+file })
	changes := []string{
		command(append([]string{"printf", `%s\n`}, rules...)...) + " > " + command(file),
		// By default the rule would also edit attached messages, and break their carrier's signature.
		e.setPostfix(nil, "nested_header_checks", e.postfix.Main["nested_header_checks"]),
		e.setPostfix(nil, "header_checks", strings.Join(append([]string{"regexp:" + file}, others...), ", ")),
	}
	// A verifier behind a content filter needs the results of those in front of it.
	for _, s := range e.verifying(e.smtpServices()) {
		if e.isReinjection(s) && !slices.Contains(e.options(s), noHeaderChecks) {
			changes = append(changes, e.setPostfix(&s, overrideOptions, strings.Join(append(e.options(s), noHeaderChecks), ",")))
		}
	}
	f.Fix = e.inPostfix(changes...)
	return []Finding{f}
}

// A certainty is an answer that the config does not always give.
type certainty int

const (
	no certainty = iota
	perhaps
	yes
)

var (
	policyService = regexp.MustCompile(`check_policy_service[\s,{]+([^\s,}]+)`)
	notSPF        = regexp.MustCompile(`(?i)grey|quota|:(10023|12340)$`)
	headerType    = regexp.MustCompile(`(?m)^[ \t]*Header_Type[ \t]*=[ \t]*(\w+)`)
)

// spfPrepended reports whether a policy service, as policyd-spf with
// Header_Type = AR, puts its result into an Authentication-Results header.
func (e *exam) spfPrepended() (answer certainty) {
	settings := []map[string]string{e.postfix.Main} // a restriction class may have any name
	for _, s := range e.entrances() {
		settings = append(settings, s.Overrides)
	}
	for _, values := range settings {
		for _, value := range values {
			for _, match := range policyService.FindAllStringSubmatch(value, -1) {
				answer = max(answer, e.prependsSPF(match[1]))
			}
		}
	}
	return answer
}

func (e *exam) prependsSPF(address string) certainty {
	words := []string{address}
	for _, s := range e.postfix.Services {
		if address == "unix:private/"+s.Name {
			words = append(words, strings.Fields(s.Command)...)
		}
	}
	if !strings.Contains(strings.ToLower(strings.Join(words, " ")), "spf") {
		if notSPF.MatchString(address) {
			return no
		}
		return perhaps
	}
	// policyd-spf takes its config from its last argument, or else from its package.
	files := []string{"/etc/postfix-policyd-spf-python/policyd-spf.conf", "/etc/python-policyd-spf/policyd-spf.conf"}
	if last := words[len(words)-1]; filepath.IsAbs(last) {
		files = []string{last}
	}
	for _, file := range files {
		if text, err := os.ReadFile(file); err == nil {
			if all := headerType.FindAllSubmatch(text, -1); len(all) == 0 || !strings.EqualFold(string(all[len(all)-1][1]), "AR") {
				return no
			}
			break
		}
	}
	return yes
}
