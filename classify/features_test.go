package classify

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-ego/gse"
	"pgregory.net/rapid"

	"bayesmilter/mime"
)

func TestDisguisedTextGivesThePlainTokens(t *testing.T) {
	for disguised, want := range map[string]string{
		"FREE Money":                   "free money",
		"ｆｒｅｅ　１２３":                     "free 123",
		"𝐟𝐫𝐞𝐞 ⓕⓡⓔⓔ ﬁne":                "free free fine",
		"vïàgrá cafe\u0301":            "viagra cafe",
		"fr\u200bee mo\u00adn\u2060ey": "free money",
		"frее МΟΝΕΥ сору":              "free money copy",
		"f r e e money":                "free money",
		"get f.r.e.e c-a-s-h!":         "get free cash !",
		"a f r e e o f f e r":          "a free offer",
		"a f.r.e.e":                    "a free",
		"w w w.s h o p.c o m":          "www . shop . com",
		"v i a g r a":                  "viagra",
		"q f r e e q z q z q":          "qfreeqzqzq",
		"q f r e e q z q z q z":        "q free qzqzqz",
		"call 5 5 5 0 1 2 3":           "call 5550123",
		"免費發票":                         "免 费 发 票",
		"免\u200d费":                     "免 费",
		"🅵🆁🅴🅴 🅕🅡🅔🅔 🄵🅁🄴🄴 ⒡⒭⒠⒠ 🇫🇷🇪🇪": "free free free free free",
		"get \u202eyenom eerf\u202c now": "get free money now",
		"مـجـانـي":                       "مجاني",
		"fr-ee mo.n.ey vi*agra of_fer":   "free money viagra offer",
		"สมัครวันนี้":                    "ส มั ค ร วั น นี้",
		// And what only looks like a disguise stays.
		"Привет Мир":                   "привет мир",
		"well-known it's acme.example": "well - known it ' s acme . example",
		"\u202eשלום":                   "שלום",
		"1.5":                          "1 . 5",
		"a\nb\nc":                      "a b c",
		"a b\x7fc":                     "ab c",
		"안녕 ですが":                       "안녕 で す が",
		"हिन्दी":                       "हिन्दी",
	} {
		var z tokenizer
		var got []string
		tokens, _ := z.cutProse(disguised, 0, 100)
		for i := range tokens {
			got = append(got, string(z.bytes(&tokens[i])))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", disguised, got, want)
		}
	}
}

func TestSeparatorsDoNotPartChineseWords(t *testing.T) {
	c := newClassifier(t)
	for _, text := range []string{"免费发票", "免-费-发-票", "免 费 发 票", "免|费|发|票", "免\n费**发。票"} {
		checkNames(t, names(c, mime.FromText(text)), []string{"免费", "发票", "费发", "免费 发票"}, []string{"免"})
	}
}

func TestEveryFamilyHasReadableNames(t *testing.T) {
	checkNames(t, names(newClassifier(t), wholeMail()), []string{
		"offer", "special offer", "subject:offer", "subject-form:starts Aa", "13800138000", "13#########", "call ###########",
		"line:starts Aa", "start:call", "punctuation:now !", "length:about 14 words",
		"header:x-mailer", "header:to after from", "from:shop", "received:by mx", "date:zone +0800", "message-id:lengths <3.4",
		"list-id:deals.example.com", "route:1 hops",
		"route:to is not in the sender's domain", "link:example.co.uk", "link:.uk", "link:is a number", "link:has a port",
		"link:shows another address", "link:example.org", "image:img.example.com", "tag:font", "charset:utf-8",
		"defect:base64-junk", "hidden:some text", "attachment:.exe", "attachment:invoice",
	}, []string{"innocent", "received:mar", "x-other:anything"})
}

func wholeMail() *mime.Document {
	return &mime.Document{
		Headers: []mime.Header{
			{Name: "received", Value: "from out.example.com ([192.0.2.7]) by mx.example.net; Tue, 3 Mar 2026 09:15:00 +0000"},
			{Name: "from", Value: "The Shop <shop@example.com>"},
			{Name: "to", Value: "robin@example.net"},
			{Name: "date", Value: "Tue, 3 Mar 2026 17:15:00 +0800"},
			{Name: "message-id", Value: "<abc.1234@example.com>"},
			{Name: "list-id", Value: "Deals <deals.example.com>"},
			{Name: "x-mailer", Value: "Bulk 2"},
			{Name: "x-other", Value: "anything"},
		},
		Subject: "Special offer",
		Text:    "Call 13800138000 now!\n  優惠代开发票 http://www.example.org/a?b",
		Hidden:  "innocent words",
		Links: []mime.Link{
			{URL: "https://www.Example.co.uk/x"},
			{URL: "http://192.0.2.9:8080/", Text: "https://bank.example.com"},
			{URL: "https://img.example.com/a.png", Image: true},
		},
		Attachments: []mime.Attachment{{Name: "Invoice.EXE", Type: "application/octet-stream"}},
		Structure:   []string{"type:text/html", "charset:utf-8", "tag:font"},
		Defects:     []string{"base64-junk"},
	}
}

func TestArmorIsOneFeature(t *testing.T) {
	c, w := newClassifier(t), newWriter(15)
	block := func(quote string) (lines string) {
		for _, size := range []int{48, 48, 48, 48, 20} {
			data := make([]byte, size)
			for i := range data {
				data[i] = byte(w.Uint32())
			}
			lines += quote + base64.StdEncoding.EncodeToString(data) + "\n"
		}
		return lines
	}
	want := names(c, mime.FromText("before\n"+block("")+"\nafter"))
	checkNames(t, want, []string{armorToken, "before", "after"}, nil)
	for _, armor := range []string{block("> "), "-----BEGIN PGP MESSAGE-----\n\n" + block("") + "=x0Yz\n-----END PGP MESSAGE-----\n"} {
		if got := names(c, mime.FromText("before\n"+armor+"\nafter")); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	checkNames(t, names(c, mime.FromText("-----BEGIN PGP MESSAGE-----\nfree\nmoney\n-----END PGP MESSAGE-----")), []string{"free money"}, nil)
}

func TestSectionsHoldTheirOwnFeatures(t *testing.T) {
	f := newClassifier(t).Features(wholeMail())
	for section, name := range map[Section]string{
		Headers: "header:to", Sender: "sender:shop@example.com", List: "list-id:deals.example.com", Layout: "tag:font",
		Structure: "attachment:.exe", Links: "link:.uk", Subject: "subject:offer", Text: "now",
	} {
		if !slices.Contains(f.In(section), hashOf(name).slot()) {
			t.Errorf("%s is not in the section %v", name, section)
		}
	}
}

func TestNoPartOfAMessageCrowdsOutItsText(t *testing.T) {
	w, d := newWriter(4), &mime.Document{Text: "wanted"}
	for i := range 128 {
		word := func() string { return fmt.Sprintf("w%x", w.Uint64()) }
		value := ""
		for range 50 {
			value += word() + " " + fmt.Sprint(w.Uint64()) + " "
		}
		d.Headers = append(d.Headers, mime.Header{Name: []string{"received", "to", "x-mailer"}[i%3], Value: value})
		d.Links = append(d.Links, mime.Link{URL: "http://" + word() + "." + word() + "." + word()})
		d.Attachments = append(d.Attachments, mime.Attachment{Name: value, Type: word()})
		d.Structure, d.Subject = append(d.Structure, "tag:"+word()), value
	}
	if at := slices.Index(names(newClassifier(t), d), "wanted"); at < 0 || at > 2048 {
		t.Errorf("the text's first word is feature %d", at)
	}
}

func TestSegmenterCutsAsGseDoes(t *testing.T) {
	reference := gse.Segmenter{NotLoadHMM: true, SkipLog: true}
	if err := reference.LoadDictStr(chineseWords); err != nil {
		t.Fatal(err)
	}
	s := newSegmenter(chineseWords, nil)
	for _, text := range []string{"我公司有部分余额发票可以对外优惠代开", "南京市长江大桥", "研究生命的起源", "中华人民共和国成立了"} {
		var steps []step
		for offset := range text + "." {
			steps = append(steps, step{offset: int32(offset)})
		}
		s.cut([]byte(text), steps)
		var got []string
		for ; len(steps) > 1; steps = steps[steps[0].length:] {
			got = append(got, text[steps[0].offset:steps[steps[0].length].offset])
		}
		if want := reference.Cut(text); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// checkTerms checks what must hold of any text.
func checkTerms(t rapid.TB, c *Classifier, text string) {
	d := &mime.Document{Subject: text, Text: text, Links: []mime.Link{{URL: text, Text: text}}, Attachments: []mime.Attachment{{Name: text}}}
	for _, name := range []string{"from", "received", "date", "message-id", "list-id"} {
		d.Headers = append(d.Headers, mime.Header{Name: name, Value: text})
	}
	x := &extractor{vocabulary: c.vocabulary, naming: true}
	x.extract(d)
	slots, f := x.slots, c.Features(d)
	if !slices.Equal(slots, slices.Concat(f.Slots, f.Rest)) || len(x.terms) != len(slots) || len(slices.Compact(slices.Sorted(slices.Values(slots)))) != len(slots) {
		t.Fatalf("terms and features differ, or repeat")
	}
	for i, term := range x.terms {
		if hashOf(term.Name).slot() != term.Slot || !utf8.ValidString(term.Name) {
			t.Fatalf("%q is not the name of slot %d", term.Name, term.Slot)
		}
		for _, span := range x.spans[i] {
			if span.Start >= span.End || span.End > len(text) || !utf8.ValidString(text[span.Start:span.End]) {
				t.Fatalf("%q has the span %v", term.Name, span)
			}
		}
	}
}

func TestNamesSlotsAndSpansAgreeOnAnyText(t *testing.T) {
	c := newClassifier(t, func(s *Settings) { s.GeneralStopWords = true })
	piece := rapid.OneOf(rapid.StringN(1, 3, -1), rapid.SampledFrom([]string{
		"a", "B", "7", " ", " ", ".", "\n", "免", "费", "的", "½", "ﬁ", "\u200b", "о", "http://", "www.", "@", "the", "12345678", ";", "d=", "+",
		strings.Repeat("é", 40), strings.Repeat("x ", 700), "\u202e", "ก", "\u0e31", "-", strings.Repeat("Ab3/", 16), strings.Repeat("字", 700),
	}))
	rapid.Check(t, func(t *rapid.T) { checkTerms(t, c, strings.Join(rapid.SliceOfN(piece, 0, 30).Draw(t, "text"), "")) })
}

func FuzzFeatures(f *testing.F) {
	c := newClassifier(f)
	f.Add("F.r.e.e 免-費 ½ http://a@b.example:1/? 13800138000\n x y")
	f.Fuzz(func(t *testing.T, text string) { checkTerms(t, c, strings.ToValidUTF8(text, "")) })
}
