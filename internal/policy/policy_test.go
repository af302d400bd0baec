package policy

import (
	"encoding/json"
	"math"
	"net/netip"
	"reflect"
	"testing"
)

// enforcing returns a policy that tags from 5, holds from 10 and rejects from 15.
func enforcing(t testing.TB, entries ...Entry) *Policy {
	t.Helper()
	p := Default()
	p.Shadow = false
	p.Thresholds = Thresholds{At(5), At(10), At(15)}
	p.AuthservID = "mx.example.org"
	p.SubjectTag = "[SPAM]"
	p.TrustedNetworks = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("fe80::/10")}
	for i, e := range entries {
		var err error
		if entries[i], err = p.CheckEntry(e); err != nil {
			t.Fatal(err)
		}
	}
	return p.WithEntries(entries)
}

func to(recipients ...string) []string { return recipients }

func TestDecide(t *testing.T) {
	ip := netip.MustParseAddr
	p := enforcing(t, Entry{List: Block, Match: "bad.example"}, Entry{List: Allow, Match: "good.example", Unverified: true})
	for _, c := range []struct {
		name   string
		in     Input
		action Action
		reason Reason
	}{
		{"ham", Input{Score: -8, Ready: true}, None, ByScore},
		{"prints as 4.9", Input{Score: 4.94, Ready: true}, None, ByScore},
		{"prints as 5.0", Input{Score: 4.96, Ready: true}, Tag, ByScore},
		{"at quarantine", Input{Score: 10, Ready: true}, Quarantine, ByScore},
		{"at reject", Input{Score: 15, Ready: true}, Reject, ByScore},
		{"not a number", Input{Score: math.NaN(), Ready: true}, None, ByScore},
		{"infinite", Input{Score: math.Inf(1), Ready: true}, None, ByScore},
		{"raised by signals", Input{Score: 20, Raised: 18, Ready: true}, Tag, BySignals},
		{"held without them", Input{Score: 20, Raised: 8, Ready: true}, Quarantine, BySignals},
		{"lowered by signals", Input{Score: 11, Raised: -4, Ready: true}, Quarantine, ByScore},
		{"not ready", Input{Score: 20}, Tag, NotReady},
		{"not ready, nothing to lower", Input{Score: 6}, Tag, ByScore},
		{"GTUBE needs no readiness", Input{Score: 1000, GTUBE: true}, Reject, ByGTUBE},
		{"nor does the block list", Input{Score: -8, Sender: "<x@bad.example>"}, Reject, ByList},
		{"allowed", Input{Score: 20, Ready: true, From: "x@good.example"}, None, ByList},
		{"logged in", Input{Score: 1000, GTUBE: true, SASL: "ann", From: "x@bad.example"}, None, Authenticated},
		{"trusted", Input{Score: 20, Ready: true, Client: ip("10.1.2.3")}, None, TrustedClient},
		{"trusted, mapped", Input{Score: 20, Ready: true, Client: ip("::ffff:10.1.2.3")}, None, TrustedClient},
		{"trusted, with a zone", Input{Score: 20, Ready: true, Client: ip("fe80::1%eth0")}, None, TrustedClient},
		{"loopback is not trusted", Input{Score: 20, Ready: true, Client: ip("127.0.0.1")}, Reject, ByScore},
		{"failed", Input{Score: 20, Ready: true, Failed: true}, None, Failed},
		{"postmaster", Input{Score: 20, Ready: true, Recipients: to("<PostMaster@example.org>")}, Tag, RoleRecipient},
		{"bare postmaster", Input{Score: 20, Ready: true, Recipients: to("<Postmaster>")}, Tag, RoleRecipient},
		{"quoted postmaster", Input{Score: 20, Ready: true, Recipients: to(`<"postmaster"@example.org>`)}, Tag, RoleRecipient},
		{"routed postmaster", Input{Score: 20, Ready: true, Recipients: to("<@a.example:postmaster@example.org>")}, Tag, RoleRecipient},
		{"abuse among others", Input{Score: 1000, GTUBE: true, Recipients: to("ann@example.org", "abuse+x@example.org")}, Tag, RoleRecipient},
		{"blocked, to abuse", Input{From: "x@bad.example", Recipients: to("abuse@example.org")}, Tag, RoleRecipient},
		{"only like abuse", Input{Score: 20, Ready: true, Recipients: to("abuser@example.org", "x@abuse")}, Reject, ByScore},
	} {
		if v := p.Decide(c.in); v.Action != c.action || v.Reason != c.reason || v.Applied() != c.action {
			t.Errorf("%s: got %s (%s), want %s (%s)", c.name, v.Action, v.Reason, c.action, c.reason)
		}
	}
}

func TestDefaultsOnlyMark(t *testing.T) {
	p := Default()
	v := p.Decide(Input{Score: 1000, GTUBE: true, Recipients: to("ann@example.org")})
	if v.Action != Tag || v.Mode != Shadow || v.Applied() != None {
		t.Errorf("got %+v", v)
	}
}

func TestWhyNamesWhatDecided(t *testing.T) {
	p := enforcing(t, Entry{List: VIP, Match: "ann@example.net", Unverified: true})
	for want, in := range map[string]Input{
		"the score reaches the quarantine threshold, 10.0":  {Score: 12, Ready: true},
		"the score reaches no threshold":                    {Score: 1},
		"the model is not ready, so mail is at most tagged": {Score: 12},
		"the list entry vip ann@example.net (unverified)":   {From: "ann@example.net"},
	} {
		if got := p.Decide(in).Why(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestVerdictSurvivesJSON(t *testing.T) {
	p := enforcing(t, Entry{List: Block, Match: "bad.example"})
	p.Thresholds = Thresholds{Tag: At(0), Reject: At(15)}
	v := p.Decide(Input{Score: 7.26, From: "x@bad.example"})
	data, err := json.Marshal(v)
	want := `{"score":7.3,"action":"reject","mode":"enforce","reason":"list","entry":{"list":"block","match":"bad.example"},` +
		`"thresholds":{"tag":0,"quarantine":null,"reject":15}}`
	if err != nil || string(data) != want {
		t.Fatalf("got %s, %v", data, err)
	}
	var back Verdict
	if err := json.Unmarshal(data, &back); err != nil || !reflect.DeepEqual(back, v) {
		t.Errorf("got %+v, %v", back, err)
	}
}
