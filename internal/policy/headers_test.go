package policy

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"bayesmilter/internal/verdictheader"
)

func TestScoreHasOneDecimal(t *testing.T) {
	for score, want := range map[float64]string{7.26: "7.3", -0.04: "0.0", -0.06: "-0.1", 1000: "1000.0", 4.95: "5.0", math.Inf(-1): "0.0"} {
		if got := FormatScore(score); got != want {
			t.Errorf("%v: got %s, want %s", score, got, want)
		}
	}
}

func TestMarks(t *testing.T) {
	const two, five = "Score Verdict", "Score Verdict Status Level Flag"
	const trace = "; model=7; hops=3; id=abc"
	for _, c := range []struct {
		name   string
		shadow bool
		in     Input
		remove string
		add    []string
		tag    string
	}{
		{"shadow", true, Input{Score: 12.34, Ready: true}, two,
			to("Score: 12.3", "Verdict: action=quarantine; mode=shadow"+trace), ""},
		{"ham", false, Input{Score: -3.2}, five,
			to("Score: -3.2", "Verdict: action=none; mode=enforce"+trace, "Status: No, score=-3.2 required=5.0", "Level: "), ""},
		{"held mail is tagged too", false, Input{Score: 9.97, Ready: true}, five,
			to("Score: 10.0", "Verdict: action=quarantine; mode=enforce"+trace, "Status: Yes, score=10.0 required=5.0",
				"Level: **********", "Flag: YES"), "[SPAM]"},
		{"GTUBE", false, Input{Score: 1000, GTUBE: true}, five,
			to("Score: 1000.0", "Verdict: action=reject; mode=enforce"+trace, "Status: Yes, score=1000.0 required=5.0",
				"Level: "+strings.Repeat("*", 50), "Flag: YES"), "[SPAM]"},
		{"VIP", false, Input{Score: 8, From: "ann@example.net"}, five,
			to("Score: 8.0", "Verdict: action=none; mode=enforce"+trace+"; list=vip", "Status: No, score=8.0 required=5.0", "Level: "), ""},
		{"failed in shadow", true, Input{Failed: true}, two, nil, ""},
		{"failed", false, Input{Failed: true}, five, nil, ""},
		{"outgoing", false, Input{Score: 20, Ready: true, SASL: "ann"}, "", nil, ""},
	} {
		p := enforcing(t, Entry{List: VIP, Match: "ann@example.net", Unverified: true})
		p.Shadow, p.HeaderPrefix = c.shadow, "X-Bayes-"
		want := Marks{SubjectTag: c.tag}
		for name := range strings.FieldsSeq(c.remove) {
			want.Remove = append(want.Remove, "X-Bayes-"+name)
		}
		for _, line := range c.add {
			name, value, _ := strings.Cut(line, ": ")
			want.Add = append(want.Add, Header{"X-Bayes-" + name, value})
		}
		v := p.Decide(c.in)
		v.Model = "7"
		if got := p.Marks(v, verdictheader.Value{Hops: 3, ID: "abc"}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, want)
		}
	}
}

func TestStatusRequiresTheLowestScoreThatActs(t *testing.T) {
	for want, thresholds := range map[string]Thresholds{
		"No, score=5.2 required=5.3":  {Tag: At(5.21)},
		"No, score=5.2 required=10.0": {Quarantine: At(10), Reject: At(15)},
		"No, score=5.2":               {},
	} {
		if got := status(Verdict{Score: 5.2, Thresholds: thresholds}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
