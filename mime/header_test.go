package mime

import (
	"testing"
	"time"
)

func TestSubjectIsDecoded(t *testing.T) {
	word := gb("免费发票")
	for raw, want := range map[string]string{
		word: "免费发票",
		"=?gbk?B?" + b64(word[:3]) + "?=\n =?GBK?b?" + b64(word[3:]) + "?=": "免费发票",
		"=?utf-8?Q?=E5=85?= =?utf-8?Q?=8D?=":                                "免",
		"=?utf-8?B?aGVsbG8?=":                                               "hello",
		"=?utf-8?B?" + b64(word) + "?=":                                     "免费发票",
		"a =?iso-8859-1?Q?caf=E9_au lait?= b":                               "a café au lait b",
		"=?utf-8*en?Q?one=0D=0Atwo=1B=00?=":                                 "one two",
		"=?utf-8?B?aGVsbG8=":                                                "hello",
		"one\n\ttwo   three":                                                "one two three",
		"is 1+1 =? 2":                                                       "is 1+1 =? 2",
	} {
		equal(t, raw, read("Subject: "+raw+"\n\nx").Subject, want)
	}
}

func TestRawSubjectSharesTheBodyCharset(t *testing.T) {
	equal(t, "subject", read("Subject: \xa4\xa4\xa4\xe5\nContent-Type: text/plain; charset=big5\n\nx").Subject, "中文")
}

func TestFallbackCharsetCanBeChosen(t *testing.T) {
	d := readWith("Subject: caf\xe9\n\n\xa3100", Options{FallbackCharset: "Windows-1252"})
	equal(t, "subject and text", d.Subject+d.Text, "café£100")
}

func TestSpamTagsAreTakenOff(t *testing.T) {
	for raw, want := range map[string]string{
		"[SPAM] Hello":                      "Hello",
		"*****SPAM***** {Spam?} Hello":      "Hello",
		"[Spam 7.3] Hello":                  "Hello",
		"Re: [list] FW: [SPAM] Hello":       "Re: [list] FW: Hello",
		"回复：[垃圾邮件] 你好":                      "回复：你好",
		"[SPAM] =?utf-8?Q?caf=C3=A9?=":      "café",
		"=?utf-8?Q?=5BSPAM=5D_caf=C3=A9?=":  "café",
		"Re: ODD Hello":                     "Re: Hello",
		"ODDS and ends":                     "ODDS and ends",
		"Spam filters, and the [SPAM] mark": "Spam filters, and the [SPAM] mark",
	} {
		equal(t, raw, readWith("Subject: "+raw+"\n\nx", Options{SubjectTag: "ODD"}).Subject, want)
	}
}

func TestSenderIsTheAddress(t *testing.T) {
	for from, want := range map[string]string{
		"Ann <Ann@Example.org>":                          "ann@example.org",
		"ann@example.org (Ann)":                          "ann@example.org",
		`"boss@example.com" <ann@example.org>`:           "ann@example.org",
		"=?utf-8?Q?<boss@example.com>?= <a@example.org>": "a@example.org",
		"Lee, Ann <ann@example.org>":                     "ann@example.org",
		"boss@example.com <>":                            "",
		`Ann <"a b"@example.org>`:                        "a b@example.org",
		"ann@example.org (<boss@example.com>)":           "ann@example.org",
		"Ann <nobody>":                                   "",
		"nobody":                                         "",
	} {
		equal(t, from, read("From: "+from+"\n\nx").Sender(), want)
	}
}

func TestDateToleratesSloppyMailers(t *testing.T) {
	want := time.Date(2026, 3, 5, 10, 0, 0, 0, time.UTC)
	for _, date := range []string{"Thu, 5 Mar 2026 18:00:00 +0800 (CST)", "Thu, 05 Mar 2026 10:00:00", "5 Mar 26 10:00:00 Some Zone", "Thu Mar 5 10:00:00 2026"} {
		equal(t, date, read("Date: "+date+"\n\nx").Date().UTC(), want)
	}
	equal(t, "no date", read("Date: soon\n\nx").Date().IsZero(), true)
}

func TestEmptyMeansNotAMail(t *testing.T) {
	for input, want := range map[string]bool{
		"": true, "\x00\x01\x02": true, "Some notes.\n\nMore.": true, "key: value\n": true,
		"Subject: Hello\n": false, "From: a@example.org\n\n": false,
	} {
		equal(t, input, read(input).Empty(), want)
	}
	equal(t, "text", FromText("hello").Empty(), false)
	equal(t, "blank text", FromText(" \n").Empty(), true)
}

func TestValidateNamesBadOptions(t *testing.T) {
	equal(t, "defaults", Options{}.Validate(), nil)
	for _, o := range []Options{{FallbackCharset: "klingon"}, {HeaderPrefix: "X Spam:"}} {
		if o.Validate() == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}
