package policy

import (
	"strings"
	"testing"
)

func TestReplyIsOneThatPostfixPassesOn(t *testing.T) {
	for written, want := range map[string]string{
		"554 5.7.0 100% spam":  "554 5.7.0 100% spam",
		" 550  No thanks ":     "550 5.7.1 No thanks",
		"451 Try again later.": "451 4.7.1 Try again later.",
	} {
		if got, err := ParseReply(written); err != nil || got.String() != want {
			t.Errorf("%q: got %q, %v", written, got, err)
		}
	}
	for written, want := range map[string]string{
		"No thanks":                       "5xx or 4xx",
		"250 2.0.0 OK":                    "5xx or 4xx",
		"550 4.7.1 No":                    "use 5.7.1",
		"550 5.7 No":                      "use 5.7.1",
		"550 5.7.1":                       "add a text",
		"550 No\r\n250 OK":                "one line of ASCII",
		"550 垃圾邮件":                        "one line of ASCII",
		"550 " + strings.Repeat("x", 501): "shorten",
	} {
		if _, err := ParseReply(written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", written, err, want)
		}
	}
}
