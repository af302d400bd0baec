package postfix

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Postfix does not record why it holds a mail, nor that there were two reasons.
// So we put the mail to its rules again.

// HeldByRule returns those of some held mails that a HOLD rule matches, in an
// access table or in header or body checks. A rule counts even if a permit_
// restriction kept Postfix from reaching it. No policy service is asked.
func (h *HoldQueue) HeldByRule(ctx context.Context, c *Config, ids []string) (map[string]bool, error) {
	held := map[string]bool{}
	access := accessRules{postfix: h.postfix, config: c, answers: map[[2]string]map[string]string{}}
	checks := contentChecks(c)
	for _, id := range ids {
		m, err := h.Message(id)
		if err == nil {
			held[id], err = h.matchesContent(ctx, m, checks)
		}
		if err != nil && !errors.Is(err, ErrNotHeld) {
			return nil, err
		}
		for _, r := range m.Recipients {
			if !r.Bcc {
				access.envelopes = append(access.envelopes, envelope{id, m.client, m.Sender, r.Original})
			}
		}
	}
	for _, stage := range []string{"client", "helo", "sender", "relay", "recipient", "data", "end_of_data"} {
		for _, list := range c.values("smtpd_" + stage + "_restrictions") {
			for _, e := range access.envelopes {
				hold, _ := access.apply(ctx, list, e, 0)
				held[e.id] = held[e.id] || hold
			}
		}
	}
	return held, access.failure
}

// values returns what a parameter is in main.cf, and for any service that takes
// mail from strangers.
func (c *Config) values(name string) []string {
	values := []string{c.Main[name]}
	for _, s := range c.Services {
		forUsers := c.Value(s, "smtpd_tls_security_level") == "encrypt" || c.Value(s, "smtpd_tls_wrappermode") == "yes"
		if value := c.Value(s, name); !forUsers && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// A contentCheck is a table of header or body checks.
type contentCheck struct {
	table    string
	option   string // with which postmap picks the lines that the table is for
	byMilter bool   // it is for the fields that milters add, which no other sees
}

var (
	holdRule   = regexp.MustCompile(`(?im)^[^#\n]*[\s:]HOLD\b`)
	holdAnswer = regexp.MustCompile(`(?i)\tHOLD\b`)
)

// contentChecks returns those that can hold mail.
func contentChecks(c *Config) (checks []contentCheck) {
	for _, name := range []string{"header_checks", "mime_header_checks", "nested_header_checks", "milter_header_checks", "body_checks"} {
		for _, table := range SplitList(strings.Join(c.values(name), " ")) {
			check := contentCheck{table, "-hmq", name == "milter_header_checks"}
			if name == "body_checks" {
				check.option = "-bmq"
			}
			_, path, _ := strings.Cut(table, ":")
			source, _ := os.ReadFile(path) // an inline table has no file
			if (holdRule.MatchString(table) || holdRule.Match(source)) && !slices.Contains(checks, check) {
				checks = append(checks, check)
			}
		}
	}
	return checks
}

func (h *HoldQueue) matchesContent(ctx context.Context, m Message, checks []contentCheck) (bool, error) {
	for _, check := range checks {
		var text bytes.Buffer
		if check.byMilter {
			for _, f := range m.Fields {
				if f.ByMilter {
					fmt.Fprintf(&text, "%s: %s\n", f.Name, f.Value)
				}
			}
		} else if err := h.write(&text, m.ID, (*queueFile).writeAsSent); err != nil {
			return false, err
		}
		answers, err := h.postfix.postmap(ctx, &text, check.option, check.table)
		if err != nil || holdAnswer.MatchString(answers) {
			return err == nil, err
		}
	}
	return false, nil
}

// An envelope is what smtpd knew when it took one recipient of a mail.
type envelope struct {
	id                string
	client            client
	sender, recipient string
}

// accessRules follows restriction lists as smtpd does; see access(5).
type accessRules struct {
	postfix   Instance
	config    *Config
	envelopes []envelope
	answers   map[[2]string]map[string]string // by restriction and table, for all the envelopes
	failure   error
}

// maxClassDepth ends a loop of restriction classes.
const maxClassDepth = 10

// apply reports whether a list holds the mail, or else permits it.
func (a *accessRules) apply(ctx context.Context, list string, e envelope, depth int) (hold, permit bool) {
	words := SplitList(list)
	for i := 0; i < len(words) && !hold && !permit && depth < maxClassDepth; i++ {
		switch word := strings.ToLower(words[i]); {
		case word == "hold":
			return true, false
		case word == "ok" || word == "permit":
			return false, true
		case depth > 0 && i == 0 && slices.Contains([]string{"dunno", "info", "warn", "prepend"}, word):
			return false, false // the rest is a text
		case slices.Contains(SplitList(a.config.Main["smtpd_restriction_classes"]), words[i]):
			hold, permit = a.apply(ctx, a.config.Main[words[i]], e, depth+1)
		case accessKeys[word] != nil && i+1 < len(words):
			i++
			hold, permit = a.apply(ctx, a.answer(ctx, word, words[i], e), e, depth+1)
		}
	}
	return hold, permit
}

// answer returns a table's action for an envelope, or "".
func (a *accessRules) answer(ctx context.Context, restriction, table string, e envelope) string {
	keys := func(e envelope) (all []string) {
		for _, name := range accessKeys[restriction](e) {
			if all = append(all, strings.ToLower(name)); !patternTable.MatchString(table) {
				all = append(all, a.partsOf(strings.ToLower(name))...)
			}
		}
		return slices.DeleteFunc(all, func(key string) bool { return key == "" })
	}
	answers, asked := a.answers[[2]string{restriction, table}]
	if !asked {
		all := map[string]bool{}
		for _, e := range a.envelopes {
			for _, key := range keys(e) {
				all[key] = true
			}
		}
		var err error
		answers, err = a.postfix.lookUp(ctx, table, slices.Collect(maps.Keys(all)))
		a.answers[[2]string{restriction, table}], a.failure = answers, errors.Join(a.failure, err)
	}
	for _, key := range keys(e) {
		if action, found := answers[key]; found {
			return action
		}
	}
	return ""
}

// patternTable matches the tables that are asked only for whole names.
var patternTable = regexp.MustCompile(`^(proxy:)?(regexp|pcre|cidr|tcp|socketmap):`)

var accessKeys = map[string]func(envelope) []string{
	"check_client_access":                  func(e envelope) []string { return []string{e.client.name, e.client.address} },
	"check_reverse_client_hostname_access": func(e envelope) []string { return []string{e.client.reverseName, e.client.address} },
	"check_helo_access":                    func(e envelope) []string { return []string{e.client.helo} },
	"check_recipient_access":               func(e envelope) []string { return []string{e.recipient} },
	"check_sender_access":                  func(e envelope) []string { return []string{cmp.Or(e.sender, "<>")} },
}

// partsOf returns what smtpd looks up after a whole IP address, host name or
// mail address, in its order.
func (a *accessRules) partsOf(name string) (parts []string) {
	if _, err := netip.ParseAddr(name); err == nil {
		for i := strings.LastIndexAny(name, ".:"); i > 0; i = strings.LastIndexAny(name[:i], ".:") {
			parts = append(parts, name[:i])
		}
		return parts
	}
	if !strings.Contains(name, "@") {
		return lineage(name)
	}
	domain, bare := Domain(name), withoutExtension(name, a.config.Main["recipient_delimiter"])
	return slices.Concat([]string{bare}, lineage(domain), []string{strings.TrimSuffix(name, domain), strings.TrimSuffix(bare, domain)})
}
