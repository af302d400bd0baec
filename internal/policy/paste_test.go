package policy

import (
	"strings"
	"testing"
)

func TestPastedTextGivesOnlyWhatWasMeant(t *testing.T) {
	for text, want := range map[string]string{
		"Online Shop <deals@bad.example>":                                "deals@bad.example",
		"Amazon.com <scam@bad.example>":                                  "scam@bad.example",
		"From: help@bank.example<scam@bad.example>":                      "scam@bad.example",
		`"Shop.example, Inc." <a@bad.example>; b@b.example`:              "a@bad.example b@b.example",
		"Doe, John <j@a.example>, 张伟<z@b.example>":                       "j@a.example z@b.example",
		"MAILTO:z@z.example?subject=x <mailto:y@z.example>":              "y@z.example",
		"mailto:z@z.example?subject=x":                                   "z@z.example",
		"\ufeffa.example\u00a0b.example\r\n\r\n192.0.2.0/24，2001:db8::1": "a.example b.example 192.0.2.0/24 2001:db8::1/128",
		`"a.example","b.example"`:                                        "a.example b.example",
		"com":                                                            "com",
		"From: Amazon.com\r\n <scam@bad.example>":                        "scam@bad.example",
		"192.0.2.7 a@bad.example":                                        "192.0.2.7/32 a@bad.example",
		"Amazon.com scam@bad.example":                                    "refused",
		`"Amazon.com" scam@bad.example`:                                  "refused",
		"john.doe @mail.example":                                         "refused",
		"张伟〈w@bad.example〉，李娜＜l@bad.example＞":                            "w@bad.example l@bad.example",
		"spammer .com":                                                   "refused",
		"Online Shop deals@bad.example":                                  "refused",
		"Amazon.com, Inc <s@bad.example>":                                "refused",
		"Shop <deals@bad.example":                                        "refused",
	} {
		entries, err := SplitEntries(text)
		for i := 0; i < len(entries) && err == nil; i++ {
			entries[i], err = ParseMatch(entries[i])
		}
		if err != nil {
			entries = []string{"refused"}
		}
		if got := strings.Join(entries, " "); got != want {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
}
