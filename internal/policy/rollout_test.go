package policy

import (
	"fmt"
	"testing"
)

func TestRulesGoByMailboxThenDomain(t *testing.T) {
	p := Default()
	p.Recipients = map[string]Rule{
		"example.org":         {EnforcePercent: 100, Thresholds: Thresholds{At(5), At(10), At(15)}},
		"sales@example.org":   {EnforcePercent: 100, Thresholds: Thresholds{Tag: At(8)}},
		"ceo@example.org":     {Shadow: true, Thresholds: Thresholds{Tag: At(5), Reject: At(12)}},
		"xn--fsqu00a.example": {EnforcePercent: 100, Thresholds: Thresholds{Quarantine: At(9)}},
	}
	for _, c := range []struct {
		recipients []string
		action     Action
		mode       Mode
	}{
		{to("<ann@example.org>"), Reject, Enforce},
		{to("ANN@Example.ORG."), Reject, Enforce},
		{to("ann@example.net"), Tag, Shadow},
		{to("ann@lists.example.org"), Tag, Shadow},
		{to("example.org"), Tag, Shadow},
		{to("<Sales+Leads@example.org>"), Tag, Enforce},
		{to("ceo@example.org"), Reject, Shadow},
		{to("ann@例子.example"), Quarantine, Enforce},
		{to("ann@example.org", "ann@例子.example"), Quarantine, Enforce},
		{to("ann@example.org", "sales@example.org"), Tag, Enforce},
		{to("ann@example.org", "ceo@example.org"), Reject, Shadow},
		{nil, Tag, Shadow},
	} {
		if v := p.Decide(Input{Score: 20, Ready: true, Recipients: c.recipients}); v.Action != c.action || v.Mode != c.mode {
			t.Errorf("%q: got %s in %s, want %s in %s", c.recipients, v.Action, v.Mode, c.action, c.mode)
		}
	}
	want := "shadow; shadow for ceo@example.org; enforce for example.org, xn--fsqu00a.example"
	if got := p.Rollout(); got != want || !p.Enforcing() {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPercentageOnlyEverAddsMailboxes(t *testing.T) {
	const mailboxes = 2000
	p := enforcing(t)
	in := make([]bool, mailboxes)
	for _, percent := range []int{0, 1, 10, 25, 50, 99, 100} {
		p.EnforcePercent = percent
		count := 0
		for i := range mailboxes {
			mode := p.Decide(Input{Recipients: to(fmt.Sprintf("u%d@example.org", i))}).Mode
			if other := p.Decide(Input{Recipients: to(fmt.Sprintf("<U%d+x@Example.org>", i))}).Mode; other != mode {
				t.Fatalf("mailbox %d depends on its spelling", i)
			}
			if in[i] && mode == Shadow {
				t.Fatalf("mailbox %d left at %d%%", i, percent)
			}
			if in[i] = mode == Enforce; in[i] {
				count++
			}
		}
		slack := min(percent, 100-percent, 3) * mailboxes / 100
		if want := percent * mailboxes / 100; count < want-slack || count > want+slack {
			t.Errorf("%d%% enforces for %d of %d", percent, count, mailboxes)
		}
	}
}

// An upgrade must not move mailboxes in or out of a running rollout.
func TestPercentileIsFixed(t *testing.T) {
	if got := percentile("ann@example.org"); got != 55 {
		t.Errorf("got %d", got)
	}
}
