package policy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bayesmilter/internal/verdictheader"
)

type dice struct{ *rand.Rand }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func (d dice) coin() bool { return d.IntN(2) == 0 }

func (d dice) rule() Rule {
	var at [3]Threshold
	score := float64(d.IntN(10) - 4)
	for i := range at {
		if score += pick(d, 0.05, 1, 2.5, 5); d.IntN(3) > 0 {
			at[i] = At(score)
		}
	}
	return Rule{Shadow: d.IntN(4) == 0, EnforcePercent: pick(d, 0, 50, 100, 100, 100), Thresholds: Thresholds{at[0], at[1], at[2]}}
}

func (d dice) mailbox() string {
	return pick(d, "ann", "bob", "eve", "ann", "bob", "eve", "abuse") + "@" + pick(d, "example.org", "example.net", "example.com")
}

// spelled writes a mailbox as some client might.
func (d dice) spelled(mailbox string) string {
	s := strings.Replace(mailbox, "@", pick(d, "@", "+x@"), 1)
	return fmt.Sprintf(pick(d, "%s", "<%s>"), pick(d, s, strings.ToUpper(s)))
}

func (d dice) policy() *Policy {
	p := Default()
	p.Rule, p.Recipients = d.rule(), map[string]Rule{}
	p.Blocked, p.SubjectTag, p.AuthservID = pick(d, Tag, Quarantine, Reject), pick(d, "", "[SPAM]"), "mx"
	var entries []Entry
	for range d.IntN(5) {
		p.Recipients[pick(d, d.mailbox(), "example.org", "example.net")] = d.rule()
	}
	for range d.IntN(3) {
		entries = append(entries, Entry{pick(d, Allow, Block, VIP), pick(d, d.mailbox(), "example.net", "192.0.2.0/24"), "", d.coin()})
	}
	return p.WithEntries(entries)
}

func (d dice) input() Input {
	in := Input{
		Score: pick(d, d.Float64()*30-8, float64(d.IntN(400))/20, -0.01, 1000, math.NaN()),
		GTUBE: d.IntN(8) == 0, Ready: d.IntN(4) > 0,
		Client: pick(d, netip.Addr{}, netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("2001:db8::1")),
		Sender: d.spelled(d.mailbox()), From: pick(d, d.mailbox(), "", "@", "<@:"),
		AuthResults: pick(d, nil, to("mx; spf=pass smtp.mailfrom=example.net"), to(`mx; ("\`)),
	}
	for range 1 + d.IntN(4) {
		in.Recipients = append(in.Recipients, d.mailbox())
	}
	return in
}

// forAll checks a property of many seeded policies and messages.
func forAll(t *testing.T, holds func(dice, *Policy, Input) bool) {
	t.Helper()
	for seed := range uint64(5000) {
		d := dice{rand.New(rand.NewPCG(seed, 0))}
		if p, in := d.policy(), d.input(); !holds(d, p, in) {
			t.Fatalf("seed %d:\npolicy %+v\ninput %+v\nverdict %+v", seed, p, in, p.Decide(in))
		}
	}
}

func onlyMarked(p *Policy, in Input) bool {
	v := p.Decide(in)
	m := p.Marks(v, verdictheader.Value{})
	ours := []string{"X-Spam-Score", "X-Spam-Verdict"}
	return v.Mode == Shadow && v.Applied() == None && m.SubjectTag == "" && slices.Equal(m.Remove, ours) &&
		slices.EqualFunc(m.Add, ours, func(h Header, name string) bool { return h.Name == name })
}

func TestShadowOnlyAddsOurTwoHeaders(t *testing.T) {
	forAll(t, func(_ dice, p *Policy, in Input) bool {
		p.Shadow = true
		for name, r := range p.Recipients {
			r.Shadow = true
			p.Recipients[name] = r
		}
		return !p.Enforcing() && onlyMarked(p, in)
	})
}

func TestOneRecipientInShadowShieldsTheMessage(t *testing.T) {
	forAll(t, func(d dice, p *Policy, in Input) bool {
		p.Shadow = true
		in.Recipients = slices.Insert(in.Recipients, d.IntN(len(in.Recipients)+1), "x@other.example")
		return onlyMarked(p, in)
	})
}

func TestSeveralRecipientsGetTheMildestOfTheirVerdicts(t *testing.T) {
	forAll(t, func(_ dice, p *Policy, in Input) bool {
		action, mode := Reject, Enforce
		for _, r := range in.Recipients {
			alone := in
			alone.Recipients = to(r)
			v := p.Decide(alone)
			action, mode = min(action, v.Action), min(mode, v.Mode)
		}
		v := p.Decide(in)
		return v.Action == action && v.Mode == mode && v.Thresholds.Misordered() == nil
	})
}

func TestOrderAndSpellingOfRecipientsDoNotMatter(t *testing.T) {
	forAll(t, func(d dice, p *Policy, in Input) bool {
		other := in
		other.Recipients = nil
		for _, i := range d.Perm(len(in.Recipients)) {
			other.Recipients = append(other.Recipients, d.spelled(in.Recipients[i]))
		}
		return reflect.DeepEqual(p.Decide(in), p.Decide(other))
	})
}

func TestHigherScoreIsNeverTreatedMoreMildly(t *testing.T) {
	forAll(t, func(d dice, p *Policy, in Input) bool {
		higher := in
		higher.Score += d.Float64() * 5
		return p.Decide(higher).Action >= p.Decide(in).Action
	})
}

func TestHeadersAgreeWithTheAction(t *testing.T) {
	forAll(t, func(_ dice, p *Policy, in Input) bool {
		v := p.Decide(in)
		headers := map[string]string{}
		for _, h := range p.Marks(v, verdictheader.Value{}).Add {
			headers[strings.TrimPrefix(h.Name, "X-Spam-")] = h.Value
		}
		printed, scoreErr := strconv.ParseFloat(headers["Score"], 64)
		verdict, headerErr := verdictheader.Parse(headers["Verdict"])
		spam := v.Applied() >= Tag
		return scoreErr == nil && headerErr == nil && headers["Score"] != "-0.0" &&
			(v.Reason != ByScore || v.Thresholds.reached(printed) == v.Action) &&
			verdict.Action == v.Action.String() && verdict.Mode == v.Mode.String() &&
			(headers["Flag"] == "YES") == spam && strings.Contains(strings.ToLower(headers["Status"]), "yes") == spam
	})
}
