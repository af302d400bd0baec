package postfix

import "testing"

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
