package policy

import "testing"

func withEntries(entries ...Entry) *Policy {
	p := Default()
	p.Shadow, p.Recipients = false, map[string]Rule{"shadow@example.org": p.Rule}
	return p.WithEntries(entries)
}

func TestARecipientsEntriesCountForThemAloneAndFirst(t *testing.T) {
	p := withEntries(
		Entry{List: Block, Match: "news@shop.example", Recipient: "example.org"},
		Entry{List: Allow, Match: "shop.example", Recipient: "ann@example.org", Unverified: true},
	)
	for _, c := range []struct {
		to    []string
		score float64
		want  Action
	}{
		{[]string{"bob@example.org"}, 0, Reject},
		{[]string{"<Ann+x@example.org>"}, 9, None},
		{[]string{"bob@example.net"}, 9, Tag},
		{nil, 0, None},
		{[]string{"bob@example.org", "ann@example.org"}, 9, None},
		{[]string{"bob@example.org", "bob@example.net"}, 9, Tag},
		{[]string{"bob@example.net", "bob@example.org"}, 0, None},
	} {
		if v := p.Decide(Input{From: "news@shop.example", Recipients: c.to, Score: c.score}); v.Action != c.want {
			t.Errorf("to %v at %v: got %+v, want %v", c.to, c.score, v, c.want)
		}
	}
}

func TestARecipientIsRefusedOnlyWhenTheEnvelopeIsEnough(t *testing.T) {
	block := Entry{List: Block, Match: "mailer.example"}
	allow := func(match, recipient string) Entry { return Entry{Allow, match, recipient, true} }
	for name, c := range map[string]struct {
		policy        *Policy
		before, to    string
		refused, wait bool
	}{
		"blocked":                   {withEntries(block), "shadow@example.org", "ann@example.org", true, false},
		"in shadow":                 {withEntries(block), "", "shadow@example.org", false, false},
		"postmaster":                {withEntries(block), "", "postmaster@example.org", false, false},
		"another's allow":           {withEntries(block, allow("a@b.example", "bob@example.org")), "", "ann@example.org", true, false},
		"a wider allow":             {withEntries(Entry{List: Block, Match: "x@mailer.example"}, allow("b.example", "")), "", "ann@example.org", true, false},
		"From may be allowed":       {withEntries(block, allow("a@b.example", "")), "bob@example.org", "ann@example.org", false, false},
		"and another is in shadow":  {withEntries(block, allow("a@b.example", "")), "shadow@example.org", "ann@example.org", false, true},
		"or comes after":            {withEntries(block, allow("b.example", "example.org")), "ann@example.org", "shadow@example.org", false, true},
		"another sender is blocked": {withEntries(Entry{List: Block, Match: "b.example"}), "shadow@example.org", "ann@example.org", false, false},
	} {
		in := Input{Sender: "<x@mailer.example>"}
		if c.before != "" {
			in.Recipients = []string{c.before}
		}
		if refused, wait := c.policy.CheckRecipient(in, c.to); (refused != nil) != c.refused || wait != c.wait {
			t.Errorf("%s: refused %+v, wait %t", name, refused, wait)
		}
		in.SASL = "user"
		if refused, wait := c.policy.CheckRecipient(in, c.to); refused != nil || wait {
			t.Errorf("%s: a sender who logged in was held up", name)
		}
	}
}
