package classify

import (
	"math"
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
	for from, want := range map[string][]string{
		"Harbour Line <news@mail.harbourline.co.uk>": {"name fits the domain", "text names the domain, a link to it", "name and links agree with the domain"},
		"Harbour Line <news@prizes.example>":         {"name fits nothing", "text does not name the domain, no link to it"},
		"Kim Lee <kim@acme.example>":                 {"name fits in part"},
		"R. A. Hart <rah@acme.example>":              {"name fits in part"},
		"rah@acme.example (R. A. Hart)":              {"name fits in part"},
		"张伟 <zw@qq.com>":                             {"free mailbox, name in another script"},
		"a@mail.acme.example":                        {"no name", "a subdomain"},
		"a@acme.top":                                 {"new suffix"},
		"a@xkcdqrt.example":                          {"random host name"},
		"a1b2c3d@acme.example":                       {"random local part"},
		"Harbourline.com <a@acme.example>":           {"name is another domain"},
	} {
		got := names(c, mailFrom(from, text))
		for _, trait := range want {
			checkNames(t, got, []string{"shape:" + trait}, nil)
		}
	}
	checkNames(t, names(c, mailFrom("news7@acme.example", text)), []string{"sender:news#@"}, nil)
	for _, from := range []string{"", "sender@example.org", "Kim via Users <users@lists.acme.example>"} {
		if got := names(c, mailFrom(from, text)); slices.ContainsFunc(got, func(name string) bool { return strings.HasPrefix(name, "shape:") }) {
			t.Errorf("%q has a shape: %q", from, got)
		}
	}
}

func TestTraitsOfAMessage(t *testing.T) {
	c := newClassifier(t)
	header := func(name, value string) func(*mime.Document) {
		return func(d *mime.Document) { d.Headers = slices.Insert(d.Headers, 0, mime.Header{Name: name, Value: value}) }
	}
	subject := func(s string) func(*mime.Document) { return func(d *mime.Document) { d.Subject = s } }
	text := func(s string) func(*mime.Document) { return func(d *mime.Document) { d.Text = s } }
	link := func(s string) func(*mime.Document) { return func(d *mime.Document) { d.Links = []mime.Link{{URL: s}} } }
	for _, test := range []struct {
		trait    string
		has, not func(*mime.Document)
	}{
		{"Re: without a reply", subject("[team] RE: payment"), func(d *mime.Document) { d.Subject, d.Text = "Re: lunch", "Yes.\n> Lunch?" }},
		{"subject in capitals", subject("[team] URGENT ORDER 7"), subject("RFC 5322 报告ABCDEFGH")},
		{"name in capitals", header("from", "BANK MANAGER <a@acme.example>"), header("from", "ACME <a@acme.example>")},
		{"ornamental letters", subject("𝗔𝗰𝗺𝗲"), subject("Ácme")},
		{"recipients undisclosed", header("to", "undisclosed-recipients:;"), header("to", "kim@ours.example")},
		{"replies go to another free mailbox", header("reply-to", "Kim <Other@gmail.com>"), func(d *mime.Document) {
			header("from", "Acme Forms <forms@acme.example>")(d)
			header("reply-to", "customer@gmail.com")(d)
		}},
		{"text gives another free mailbox", text("Write to agent.7@yahoo.com."), func(d *mime.Document) {
			header("to", "robin@gmail.com")(d)
			d.Text = "This was sent to Robin@gmail.com."
		}},
		{"name or subject has the recipient's domain", subject("Ours.example mailbox full"), subject("Ours")},
		{"greets the recipient's address", text("Dear Robin.Hart, your mailbox is full"), text("Dear Robin Hart, hello")},
		{"a link hands on the recipient's address", link("https://a.example/#robin.hart@ours.example"), link("https://a.example/leave?e=robin.hart@ours.example")},
		{"a page without a secure link", link("http://acme.example/"), link("https://acme.example/")},
		{"a page that never names its domain", link("https://acme.example/"), func(d *mime.Document) {
			link("https://acme.example/")(d)
			d.Text = "Yours, the Acme team"
		}},
	} {
		for want, change := range map[bool]func(*mime.Document){true: test.has, false: test.not} {
			d := mailFrom("Kim <kim@acme.example>", "Hello",
				mime.Header{Name: "to", Value: "Robin <robin.hart@ours.example>"}, mime.Header{Name: "message-id", Value: "<2@acme.example>"})
			change(d)
			if slices.Contains(names(c, d), "shape:"+test.trait) != want {
				t.Errorf("%q is not %v of %+v", test.trait, want, d)
			}
		}
	}
}

func TestFirstAddressIsPartOfAnyText(t *testing.T) {
	w, pieces := newWriter(24), []string{"@", ".", "a", "b.c", " ", "<", "é", "字", "\xff", "-", "{"}
	for range 3000 {
		var text string
		for range w.IntN(9) {
			text += pieces[w.IntN(len(pieces))]
		}
		if got := firstAddress(text); !strings.Contains(text, got) || got != "" && (strings.Count(got, "@") != 1 || !isASCII(got)) {
			t.Fatalf("%q has the address %q", text, got)
		}
	}
}

func TestStarterTellsABrandFromItsImpostorByTheSender(t *testing.T) {
	c, empty := newClassifier(t), model.NewTable()
	const text = "Your Harbourline points expire soon. Claim your reward today: https://"
	brand := c.Judge(empty, mailFrom("Harbourline <news@mail.harbourline.example>", text+"harbourline.example/points")).Score
	impostor := c.Judge(empty, mailFrom("Harbourline <info@xk7qzt42.top>", text+"trk9.example/points")).Score
	if brand >= tag || impostor < tag || impostor < brand+5 {
		t.Errorf("the brand scores %.1f, and its impostor %.1f", brand, impostor)
	}
}

func TestClaimingToReplyEarnsNothingFromTheStarter(t *testing.T) {
	c, empty, text := newClassifier(t), model.NewTable(), "Claim your prize money now"
	plain := c.Judge(empty, mailFrom("a@acme.example", text)).Score
	if claimed := c.Judge(empty, mailFrom("a@acme.example", text, mime.Header{Name: "in-reply-to", Value: "<1@ours.example>"})).Score; claimed < plain {
		t.Errorf("the score falls from %.1f to %.1f", plain, claimed)
	}
}

func TestShapeAloneTagsNoMailOnAnUntrainedSite(t *testing.T) {
	d := mailFrom("SCHOOL OFFICE <a@koulu12345678901234.top>", "qq",
		mime.Header{Name: "to", Value: "parents:;"}, mime.Header{Name: "reply-to", Value: "teacher@gmail.com"})
	d.Subject, d.Links = "VANHEMPAINILTA", []mime.Link{{URL: "http://forms.test/"}}
	e := newClassifier(t).Explain(model.NewTable(), d)
	var sum, ofShape float64
	for _, item := range e.Evidence {
		if sum += item.Weight; item.Section == Shape {
			ofShape += item.Weight
		}
	}
	if ofShape < 2*tag || e.Score >= tag || math.Abs(sum-e.Score) > 1e-9 {
		t.Errorf("the shape says %.1f, the evidence sums to %v, and the score is %v", ofShape, sum, e.Score)
	}
}
