package classify

import (
	"testing"

	"bayesmilter/mime"
)

func TestLinkIsCreditedToWhereItLeads(t *testing.T) {
	c := newClassifier(t)
	const disguised = "link:shows another address"
	for _, tc := range []struct {
		url, text      string
		want, unwanted []string
	}{
		{"http://www.bank.example:443@evil.example/", "", []string{"link:evil.example", "link:has a user name"}, []string{"link:bank.example", "link:has a port"}},
		{"//go.evil.example/", "", []string{"link:evil.example"}, nil},
		{"go.evil.example", "https://bank.example.com", []string{"link:evil.example", disguised}, nil},
		{"http://bücher.example/", "xn--bcher-kva.example", []string{"link:xn--bcher-kva.example"}, []string{disguised}},
		{"https://example.com/url?q=https%3A%2F%2Fgo.evil.example", "", []string{"link:example.com", "link:evil.example"}, nil},
		{"https://gmx.de/", "www.gmx.de", []string{"link:gmx.de"}, []string{disguised}},
	} {
		checkNames(t, names(c, &mime.Document{Links: []mime.Link{{URL: tc.url, Text: tc.text}}}), tc.want, tc.unwanted)
	}
}
