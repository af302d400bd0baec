package policy

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Rule is how the mail of some recipients is treated.
type Rule struct {
	Shadow bool `json:"shadow"`

	// EnforcePercent is the share of the recipients for whom actions are
	// carried out once Shadow is off. The others stay in shadow.
	EnforcePercent int `json:"enforce_percent"`

	Thresholds Thresholds `json:"thresholds"`
}

// RuleFor returns the rule of a recipient's mailbox, else that of its domain,
// else the site's.
func (p *Policy) RuleFor(recipient string) Rule { return p.ruleFor(readAddress(recipient)) }

func (p *Policy) ruleFor(a address) Rule {
	if len(p.Recipients) == 0 || a.domain == "" {
		return p.Rule
	}
	if r, ok := p.Recipients[a.mailbox()]; ok {
		return r
	}
	if r, ok := p.Recipients[a.domain]; ok {
		return r
	}
	return p.Rule
}

func (r Rule) mode(a address) Mode {
	if r.Shadow || r.EnforcePercent < 100 && percentile(a.mailbox()) >= r.EnforcePercent {
		return Shadow
	}
	return Enforce
}

// percentile places a mailbox in 0..99 by its name alone. So every node agrees,
// and raising the percentage only ever adds mailboxes.
func percentile(mailbox string) int {
	sum := sha256.Sum256([]byte(mailbox))
	return int(binary.BigEndian.Uint64(sum[:]) % 100)
}

// audience returns the mildest treatment that any of the recipients asks for,
// since a milter has one answer for them all. role reports whether one of them
// must stay reachable (RFC 5321 section 4.5.1, RFC 2142).
func (p *Policy) audience(recipients []string) (mode Mode, thresholds Thresholds, role bool) {
	if len(recipients) == 0 {
		if !p.Shadow && p.EnforcePercent >= 100 {
			mode = Enforce
		}
		return mode, p.Thresholds, false
	}
	mode = Enforce
	for i, recipient := range recipients {
		a := readAddress(recipient)
		rule := p.ruleFor(a)
		if mode == Enforce {
			mode = rule.mode(a)
		}
		if i == 0 {
			thresholds = rule.Thresholds
		} else if rule.Thresholds != thresholds {
			thresholds = thresholds.milder(rule.Thresholds)
		}
		role = role || a.user() == "postmaster" || a.user() == "abuse"
	}
	return mode, thresholds, role
}

// share returns the percentage of the rule's recipients that are enforced.
func (r Rule) share() int {
	if r.Shadow {
		return 0
	}
	return r.EnforcePercent
}

// Enforcing reports whether actions are carried out for any recipient at all.
func (p *Policy) Enforcing() bool {
	for _, r := range p.Recipients {
		if r.share() > 0 {
			return true
		}
	}
	return p.share() > 0
}

// EnforcingFor is [Policy.Enforcing] for one mailbox or domain, or with "" for all.
func (p *Policy) EnforcingFor(recipient string) bool {
	if recipient == "" {
		return p.Enforcing()
	} else if strings.Contains(recipient, "@") {
		return p.RuleFor(recipient).mode(readAddress(recipient)) == Enforce
	}
	for name, r := range p.Recipients {
		if strings.HasSuffix(name, "@"+recipient) && r.share() > 0 {
			return true
		}
	}
	return p.RuleFor("*@"+recipient).share() > 0
}

// Holding reports whether any recipient's mail can end in quarantine.
func (p *Policy) Holding() bool {
	holds := func(r Rule) bool { return r.share() > 0 && (r.Thresholds.Quarantine.On || p.Blocked == Quarantine) }
	return holds(p.Rule) || slices.ContainsFunc(slices.Collect(maps.Values(p.Recipients)), holds)
}

// Rollout says in a line for whom actions are carried out, such as "shadow" or
// "shadow; enforce for example.org".
func (p *Policy) Rollout() string {
	describe := func(share int) string {
		switch share {
		case 0:
			return Shadow.String()
		case 100:
			return Enforce.String()
		}
		return fmt.Sprintf("%s %d%%", Enforce, share)
	}
	exceptions := map[int][]string{}
	for name, r := range p.Recipients {
		parent := p.Rule
		if _, domain, isMailbox := strings.Cut(name, "@"); isMailbox {
			parent = p.RuleFor("*@" + domain)
		}
		if r.share() != parent.share() {
			exceptions[r.share()] = append(exceptions[r.share()], name)
		}
	}
	parts := []string{describe(p.share())}
	for _, share := range slices.Sorted(maps.Keys(exceptions)) {
		const shown = 3
		names := slices.Sorted(slices.Values(exceptions[share]))
		part := describe(share) + " for " + strings.Join(names[:min(len(names), shown)], ", ")
		if len(names) > shown {
			part += fmt.Sprintf(" and %d more", len(names)-shown)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
