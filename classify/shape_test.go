package classify

import (
	"slices"
	"strings"
	"testing"

	"bayesmilter/mime"
	"bayesmilter/model"
)

func mailFrom(from, text string, others ...mime.Header) *mime.Document {
	return &mime.Document{Headers: append(others, mime.Header{Name: "from", Value: from}), Text: text}
}

func TestShapeOfASender(t *testing.T) {
	c := newClassifier(t)
	const text = "Thanks for shopping at Harbour Line: https://www.harbourline.co.uk/orders"
	for from, want := range map[string]string{
		"Harbour Line <news@mail.harbourline.co.uk>": "name fits the domain, text names the domain, a link to it",
		"Harbour Line <news@prizes.example>":         "name fits nothing, text does not name the domain, no link to it",
		"Kim Lee <kim@acme.example>":                 "name fits in part, text does not name the domain, no link to it",
		"R. A. Hart <rah@acme.example>":              "name fits in part, text does not name the domain, no link to it",
		"张伟 <zw@qq.com>":                             "free mailbox, name in another script",
		"a@acme.example":                             "no name, text does not name the domain, no link to it",
		"a@mail.acme.example":                        "a subdomain",
		"a@acme.top":                                 "new suffix",
		"a@xkcdqrt.example":                          "random host name",
		"a1b2c3d@acme.example":                       "random local part",
		"𝗔𝗰𝗺𝗲 <a@acme.example>":                      "ornamental letters",
		"ours.example Mail <a@acme.example>":         "name or subject has the recipient's domain",
		"b@acme.example":                             "replies go to another free mailbox",
	} {
		d := mailFrom(from, text, mime.Header{Name: "to", Value: "robin@ours.example"}, mime.Header{Name: "reply-to", Value: "other@gmail.com"})
		checkNames(t, names(c, d), []string{"shape:" + want}, nil)
	}
	for _, from := range []string{"", "sender@example.org", "Kim via Users <users@lists.acme.example>"} {
		if got := names(c, mailFrom(from, text)); slices.ContainsFunc(got, func(name string) bool { return strings.HasPrefix(name, "shape:") }) {
			t.Errorf("%q has a shape: %q", from, got)
		}
	}
}

func TestStarterTellsABrandFromItsImpostorByTheSender(t *testing.T) {
	c, empty := newClassifier(t), model.NewTable()
	const text = "Your Harbourline points expire soon. Claim your reward today: https://"
	brand := c.Judge(empty, mailFrom("Harbourline <news@mail.harbourline.example>", text+"harbourline.example/points")).Score
	impostor := c.Judge(empty, mailFrom("Harbourline <info@xk7qzt42.top>", text+"trk9.example/points")).Score
	if brand > 0 || impostor < tag {
		t.Errorf("the brand scores %.1f, and its impostor %.1f", brand, impostor)
	}
}
