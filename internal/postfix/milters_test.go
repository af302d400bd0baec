package postfix

import (
	"testing"
	"time"
)

func TestMilterListsKeepTheirMeaningWhenRewritten(t *testing.T) {
	for written, want := range map[string]string{
		"":                         "",
		" inet:a:1,\n\tunix:/b , ": "inet:a:1,unix:/b",
		"{ inet:[::1]:1 } {}":      "inet:[::1]:1",
		"{ inet:a:1, default_action=accept }, unix:b":       "{inet:a:1,default_action=accept},unix:b",
		"{ inet:a:1 { connect_timeout = 5s }, protocol=6 }": "{inet:a:1,connect_timeout=5s,protocol=6}",
		"unix:b, { inet:a:1, default_action=accept":         "unix:b,{inet:a:1,default_action=accept}",
	} {
		got := FormatMilters(ParseMilters(written))
		if again := FormatMilters(ParseMilters(got)); got != want || again != want {
			t.Errorf("%q became %q and then %q, want %q", written, got, again, want)
		}
	}
}

func TestQueueLifetimesAreInDaysUnlessTheySayOtherwise(t *testing.T) {
	for written, want := range map[string]time.Duration{"5": 120 * time.Hour, "5d": 120 * time.Hour, "1w": 168 * time.Hour, "90m": 90 * time.Minute, "0": 0} {
		if got := lifetime(written); got != want {
			t.Errorf("%q is %v, want %v", written, got, want)
		}
	}
}
