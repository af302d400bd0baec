package milter

import (
	"mime"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSubjectTag(t *testing.T) {
	word := "=?gb2312?B?" + strings.Repeat("xOO6", 13) + "?="
	for _, c := range []struct{ tag, subject, want string }{
		{"[SPAM]", "Lunch", "[SPAM] Lunch"},
		{"[SPAM] ", "\n Lunch", "[SPAM] Lunch"},
		{"[SPAM]", "", "[SPAM]"},
		{"[SPAM]", "Re: [SPAM] Lunch", "[SPAM] Re: [SPAM] Lunch"},
		{"[SPAM]", "=?gb2312?B?xOO6ww==?=", "[SPAM] =?gb2312?B?xOO6ww==?="},
		{"[SPAM]", word, "[SPAM]\n " + word},
		{"[SPAM]", strings.Repeat("x", 989), "[SPAM]\n " + strings.Repeat("x", 989)},
		{"[垃圾]", "Lunch", "=?utf-8?b?W+Weg+Wcvl0=?= Lunch"},
		{"[SPAM]", "[SPAM] Lunch", ""},
		{"[SPAM]", "=?gb2312?Q?=5BSPAM=5D_=C4=E3?=", ""},
		{"[垃圾]", "[垃圾] Lunch", ""},
		{" ", "Lunch", ""},
	} {
		if got, changed := tagSubject(c.subject, c.tag); got != c.want || changed != (c.want != "") {
			t.Errorf("%q before %q gave %q, %v; want %q", c.tag, c.subject, got, changed, c.want)
		}
	}
}

func TestTaggedSubjectReadsAsTagSpaceSubjectAndIsTaggedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tag := rapid.StringMatching(`\[[A-Z垃圾邮件]{1,30}\]`).Draw(t, "tag")
		text := rapid.StringMatching(`[a-zé你好][a-zé你好 ]{0,80}`).Draw(t, "text")
		encoder := rapid.SampledFrom([]mime.WordEncoder{mime.BEncoding, mime.QEncoding}).Draw(t, "encoder")

		tagged, _ := tagSubject(encoder.Encode("utf-8", text), tag)
		if got, err := new(mime.WordDecoder).DecodeHeader(unfold(tagged)); err != nil || got != tag+" "+text {
			t.Fatalf("%q reads as %q, %v", tagged, got, err)
		}
		if again, changed := tagSubject(tagged, tag); changed {
			t.Fatalf("tagged again as %q", again)
		}
	})
}
