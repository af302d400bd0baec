package report

import (
	"context"
	"maps"
	"strings"

	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
)

// A Scope is the mail that a report is on. Drift is judged on all mail.
type Scope struct {
	Period
	Recipient string `json:"recipient,omitempty"` // an address or a domain; "" for all
}

func (s Scope) summary(ctx context.Context, h *history.History) (history.Summary, error) {
	if s.Recipient == "" {
		return h.Summary(ctx, s.Since, s.Until)
	}
	return h.SummaryFor(ctx, s.Recipient, s.Since, s.Until)
}

// Rules are the part of a policy that a report weighs.
type Rules struct {
	policy.Rule
	Recipients map[string]policy.Rule
}

// RulesOf returns the rules of a policy.
func RulesOf(p *policy.Policy) Rules { return Rules{p.Rule, p.Recipients} }

// of returns the rule of an address or a domain.
func (r Rules) of(recipient string) policy.Rule {
	if !strings.Contains(recipient, "@") {
		recipient = "*@" + recipient
	}
	return (&policy.Policy{Rule: r.Rule, Recipients: r.Recipients}).RuleFor(recipient)
}

// within leaves out the rules that do not bear on a recipient's mail.
func (r Rules) within(recipient string) Rules {
	if recipient == "" {
		return r
	}
	own := Rules{r.of(recipient), maps.Clone(r.Recipients)}
	maps.DeleteFunc(own.Recipients, func(name string, _ policy.Rule) bool { return !strings.HasSuffix(name, "@"+recipient) })
	return own
}
