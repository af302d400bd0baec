package mime

import (
	"slices"
	"strings"
	"testing"
)

var bodyCases = []struct{ name, message, text, defect string }{
	{"mbox From line", "From a@example.org Thu Mar  5 10:00:00 2026\n" + envelope + "\nhello", "hello", ""},
	{"byte order mark", "\uFEFF" + envelope + "\nhello", "hello", ""},
	{"blank lines above the header", "\n\n" + asBase64 + b64("hello"), "hello", ""},
	{"no blank line after the header", envelope + "hello there\nagain", "hello there\nagain", ""},
	{"malformed first line", "junk line\n" + asBase64 + b64("hello"), "junk line\n\nhello", "header-malformed"},
	{"malformed top header", "To: b@example.org\njunk line\n" + asBase64 + b64("hello"), "junk line\n\nhello", "header-malformed"},
	{"body cannot call itself a picture", envelope + "\nx\nContent-Type: image/png\n\nbuy", "x\nContent-Type: image/png\n\nbuy", ""},
	{"bad part header", asMixed + "--b\nbad line\nContent-Transfer-Encoding: base64\n\n" + b64("one") + "\n" + plainPart + "two\n--b--", "bad line\n\none\n\ntwo", "header-malformed"},
	{"part without a header", asMixed + "--b\none more\n--b\n\ntwo\n--b--", "one more\n\ntwo", ""},
	{"boundary straight after the header", strings.TrimSuffix(asMixed, "\n") + plainPart + "one\n--b--", "one", ""},
	{"boundary that never comes", asMixed + "just text", "just text", "boundary-missing"},
	{"another boundary than declared", asMixed + "--c\nContent-Type: text/html\nContent-Transfer-Encoding: base64\n\n" + b64("<b>one</b>") + "\n--c--", "one", "boundary-missing"},
	{"no boundary declared", envelope + "Content-Type: multipart/mixed\n\n" + plainPart + "one\n--b--", "one", "boundary-missing"},
	{"unquoted boundary", envelope + "Content-Type: multipart/mixed; boundary=--=_x\n\n----=_x\n\none\n----=_x--", "one", "content-type-malformed"},
	{"boundary with a colon", envelope + "Content-Type: multipart/mixed; boundary=\"a:b\"\n\n--a:b\n--a:b\n\none\n--a:b--", "one", ""},
	{"boundary that starts another", asMixed + plainPart + "one\n--bb\ntwo\n--b--", "one\n--bb\ntwo", ""},
	{"lines that start like a delimiter", asMixed + plainPart + "--b-one\n--b two\n--b--three\n--b--", "--b-one\n--b two\n--b--three", ""},
	{"inner boundary that extends the outer", asMixed + "--b\nContent-Type: multipart/mixed; boundary=b-1\n\n--b-1\n\none\n--b-1--\n" + plainPart + "two\n--b--", "one\n\ntwo", ""},
	{"boundary used twice", asMixed + "--b\nContent-Type: multipart/mixed; boundary=b\n\n" + plainPart + "one\n--b--\n" + plainPart + "two\n--b--\nminutes", "one\n\ntwo", ""},
	{"boundary used twice around text", asMixed + "--b\nContent-Type: multipart/mixed; boundary=b\n\none\n--b--", "one", "boundary-missing"},
	{"long boundary", envelope + "Content-Type: multipart/mixed; boundary=" + strings.Repeat("b", 300) + "\n\n--" + strings.Repeat("b", 300) + "\n\none", "one", "multipart-unclosed"},
	{"long line in the preamble", asMixed + strings.Repeat("agenda ", 2000) + "\n" + plainPart + "one\n--b--", "one", ""},
	{"space before a colon", asMixed + "--b\nContent-Transfer-Encoding \t: base64\n\n" + b64("one") + "\n--b--", "one", ""},
	{"part header behind a flood", asMixed + "--b\n" + fill("X-#: a\n", 100_000) + "Content-Transfer-Encoding: base64\n\n" + b64("one") + "\n--b--", "one", ""},
	{"long spill in a part", asMixed + "--b\nbad\nX:" + fill(" \n", 9000) + "Content-Transfer-Encoding: base64\n\n" + b64("one") + "\n--b--", "bad\n\none", "header-malformed"},
	{"unclosed multipart", asMixed + "--b\nContent-Type: multipart/mixed; boundary=c\n\n--c\n\none\n" + plainPart + "two", "one\n\ntwo", "multipart-unclosed"},
	{"preamble and epilogue", asMixed + "agenda\n" + plainPart + "one\n--b--\nminutes", "one", ""},
	{"8-bit parameter", envelope + "Content-Type: text/plain; x=" + gb("中") + "; charset=big5\n\n\xa4\xa4\xa4\xe5", "中文", "content-type-malformed"},

	{"base64 with junk", asBase64 + "aGVs*bG8g!d29y\x00bGQ=", "hello world", "base64-junk"},
	{"base64 with spaced junk", asBase64 + "aGVsbG !! 8gd29ybGQ=", "hello world", "base64-junk"},
	{"base64 with a line of junk", asBase64 + "aGVsbG8g\n!!! not data !!!\nd29ybGQgYW5kIGFsbCB0aGF0", "hello world and all that", "base64-junk"},
	{"base64 with inner padding", asBase64 + b64("hello") + b64(" big") + "\n" + b64(" world"), "hello big world", "base64-junk"},
	{"base64 in uneven lines", asBase64 + "aGVsb\nG8gd2\n9ybGQ", "hello world", ""},
	{"base64 with a footer", asBase64 + b64("hello to all of you") + "\nlist footer", "hello to all of you", "base64-junk"},
	{"base64 that is plain text", asBase64 + "This was never encoded.", "This was never encoded.", "base64-junk"},
	{"quoted-printable", asQuoted + "caf=C3=a9 so=  \nft =ZZ 1=2", "café soft =ZZ 1=2", ""},
	{"quoted-printable with ESC", asQuoted + "one\x1b two", "one two", ""},
	{"quoted-printable ruler", asQuoted + "one\n======\ntwo", "one\n======\ntwo", ""},
	{"quoted-printable long line", asQuoted + strings.Repeat("=41", 5000) + " end", strings.Repeat("A", 5000) + " end", ""},

	{"inner message", asMixed + plainPart + "see\n--b\nContent-Type: message/rfc822\n\n" + asBase64 + b64("inner") + "\n--b--", "see\n\nHello\n\ninner", ""},
	{"encoded inner message", envelope + "Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + b64(asHTML+"<i>inner</i>"), "Hello\n\ninner", ""},
	{"digest", envelope + "Content-Type: multipart/digest; boundary=b\n\n--b\n\n" + asBase64 + b64("inner") + "\n--b--", "Hello\n\ninner", ""},
	{"text file comes last", asMixed + "--b\nContent-Type: text/plain; name=a.txt\n\nfile\n" + plainPart + "body\n--b--", "body\n\nfile", ""},
	{"web page as a file", asMixed + "--b\nContent-Type: application/octet-stream; name=a.HTM\n\n<b>sign in</b>\n--b--", "sign in", ""},

	{"gb2312 with four-byte characters", envelope + "Content-Type: text/plain; charset=GB2312\n\n" + gb("𠮷田"), "𠮷田", ""},
	{"gbk with four-byte characters", envelope + "Content-Type: text/plain; charset=gbk\n\n" + gb("𠮷田"), "𠮷田", ""},
	{"euc-cn with four-byte characters", envelope + "Content-Type: text/plain; charset=euc-cn\n\n" + gb("𠮷田"), "𠮷田", ""},
	{"GBK labelled utf-8", envelope + "Content-Type: text/plain; charset=utf-8\n\n" + gb("免费发票"), "免费发票", "charset-wrong"},
	{"UTF-8 with one bad byte", envelope + "Content-Type: text/plain; charset=utf-8\n\n免费\xff发票", "免费\uFFFD发票", "charset-wrong"},
	{"unlabelled GBK", envelope + "\n" + gb("免费发票"), "免费发票", "charset-missing"},
	{"UTF-8 labelled us-ascii", envelope + "Content-Type: text/plain; charset=us-ascii\n\n免费", "免费", ""},
	{"unknown charset", envelope + "Content-Type: text/plain; charset=default\n\n" + gb("免费发票"), "免费发票", ""},
	{"iso-2022-jp", envelope + "Content-Type: text/plain; charset=ISO-2022-JP\n\n\x1b$BF|K\\\x1b(B", "日本", ""},
	{"UTF-16", asBase64 + b64("\xff\xfeh\x00i\x00"), "hi", ""},
	{"meta charset", asHTML + "<meta charset=big5>\xa4\xa4\xa4\xe5", "中文", ""},
	{"meta http-equiv", asHTML + `<META http-equiv=Content-Type content="text/html; charset=koi8-r">` + "\xc4\xc1", "да", ""},
	{"header charset beats meta", envelope + "Content-Type: text/html; charset=utf-8\n\n<meta charset=big5>中文", "中文", ""},

	{"flowed", envelope + "Content-Type: text/plain; format=flowed; delsp=yes\n\n免 \n费", "免费", ""},
	{"untyped HTML", envelope + "\n<HTML><b>one</b>", "one", ""},
	{"white space as padding", envelope + "\none" + strings.Repeat(" \n", 200_000) + "two     three", "one\n\ntwo  three", ""},
	{"invisible padding", envelope + "\nf\u200b\u200bree" + strings.Repeat(" \u200c", 10_000) + " two", "f\u200bree  two", ""},

	{"HTML alternative wins", asChoice + plainPart + "agenda minutes\n" + htmlPart + "watches\n--b--", "watches", "alternative-differs"},
	{"alternative beside a picture", asChoice + plainPart + "agenda minutes\n" + htmlPart + "<img src=cid:1>\n--b--", "", "alternative-differs"},
	{"blank HTML alternative", asChoice + plainPart + "watches\n" + htmlPart + "<p>&nbsp;</p>\n--b--", "watches", ""},
	{"plain alternative last", asChoice + htmlPart + "agenda minutes\n" + plainPart + "watches today\n--b--", "agenda minutes\n\nwatches today", ""},
	{"alternative that no client knows", asChoice + plainPart + "watches\n--b\nContent-Type: text/x-notes\n\nagenda\n--b--", "watches", ""},
	{"related page named by start", envelope + "Content-Type: multipart/related; boundary=b; start=\"<r>\"\n\n" + plainPart + "agenda\n--b\nContent-ID: <r>\n\nwatches\n" + plainPart + "minutes\n--b--", "watches", ""},
	{"start that names no part", envelope + "Content-Type: multipart/related; boundary=b; start=r\n\n" + plainPart + "watches\n" + plainPart + "agenda\n--b--", "watches", ""},
	{"text beside a related page", envelope + "Content-Type: multipart/related; boundary=b\n\n" + htmlPart + "watches\n" + plainPart + "agenda\n--b--", "watches", ""},
}

func TestBodyReadsAsAClientShowsIt(t *testing.T) {
	for _, c := range bodyCases {
		t.Run(c.name, func(t *testing.T) {
			d := read(c.message)
			equal(t, "text", d.Text, c.text)
			equal(t, "subject", d.Subject, "Hello")
			equal(t, "limits", d.Limits, nil)
			if c.defect != "" && !slices.Contains(d.Defects, c.defect) {
				t.Errorf("defects %q lack %q", d.Defects, c.defect)
			}
		})
	}
}

func TestHonestNewsletterKeepsItsText(t *testing.T) {
	d := read(samples(t)["newsletter"])
	equal(t, "subject", d.Subject, "Spring sowing – March")
	equal(t, "text", d.Text, "Spring sowing\nPeas and beans can go outside now.\nFrom next week, start tomatoes under glass.\nRead the guide\nTap to call us\nLogo")
	equal(t, "hidden", d.Hidden, "What to sow this month")
	equal(t, "links", d.Links, []Link{{"https://example.net/guide?a=1&b=2", "Read the guide", false}, {"https://example.net/logo.png", "Logo", true}})
	equal(t, "defects", d.Defects, nil)
}

func TestChineseMailWithAnAttachment(t *testing.T) {
	d := read(samples(t)["chinese"])
	equal(t, "from", d.Header("from"), "办公室 <Office@Example.org>")
	equal(t, "subject", d.Subject, "会议通知")
	equal(t, "text", d.Text, "周五下午三点开会，请𠮷田准时参加。")
	equal(t, "attachments", d.Attachments, []Attachment{{Name: "议程.pdf", Type: "application/pdf"}})
	equal(t, "structure", d.Structure, []string{"type:multipart/mixed", "type:application/pdf", "encoding:base64", "type:text/plain", "charset:gb2312"})
}

func TestAttachmentNames(t *testing.T) {
	for header, want := range map[string]string{
		"Content-Type: image/png; name=" + gb("发票.png"):                                         "发票.png",
		"Content-Type: image/png; name=my photo.png":                                            "my photo.png",
		"Content-Type: image/png; name=\"=?gbk?B?" + b64(gb("发票.png")) + "?=\"":                 "发票.png",
		"Content-Disposition: attachment; filename*0*=utf-8''%E5%8F%91;\n filename*1=\"2.zip\"": "发2.zip",
		"Content-Disposition: attachment; filename=" + strings.Repeat("a", 300) + ".exe":        strings.Repeat("a", 96) + ".exe",
	} {
		equal(t, header, read(asMixed + "--b\n" + header + "\n\ndata\n--b--").Attachments[0].Name, want)
	}
}

func TestGTUBEIsFoundInAnyEncoding(t *testing.T) {
	for _, message := range []string{
		envelope + "\n" + gtube,
		asBase64 + b64(gtube),
		asQuoted + gtube[:20] + "=\n" + gtube[20:],
		asChoice + plainPart + gtube + "\n" + htmlPart + "hello",
	} {
		equal(t, message, read(message).GTUBE, true)
	}
	equal(t, "text", FromText(gtube).GTUBE, true)
	equal(t, "half of it", read(envelope+"\n"+gtube[:40]).GTUBE, false)
}
