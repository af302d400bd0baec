package mime

import (
	"fmt"
	"testing"

	"golang.org/x/text/encoding/htmlindex"
)

func encoded(label, s string) string {
	e, _ := htmlindex.Get(label)
	s, _ = e.NewEncoder().String(s)
	return s
}

func TestWindowsNamesAreKnown(t *testing.T) {
	for label, c := range map[string]struct{ standard, text string }{
		"cp932": {"shift_jis", "無料"}, "windows-932": {"shift_jis", "無料"}, "x-windows-949": {"euc-kr", "대출"}, "MS949": {"euc-kr", "대출"},
		"cp950": {"big5", "發票"}, "x-ms950": {"big5", "發票"}, "cp874": {"windows-874", "ฟรี"}, "win-1251": {"windows-1251", "да"},
		"windows1253": {"windows-1253", "ναι"}, "cp-866": {"ibm866", "да"}, "cp50220": {"iso-2022-jp", "無料"}, "cp65001": {"utf-8", "да"},
		"EUC_KR": {"euc-kr", "대출"}, "Big-5": {"big5", "發票"}, "iso8859_7": {"iso-8859-7", "ναι"}, "cp28596": {"iso-8859-6", "نعم"},
		"x-cp20936": {"gbk", "发票"}, "latin-1": {"windows-1252", "déjà"}, "ks_c_5601": {"euc-kr", "대출"},
	} {
		raw := b64(encoded(c.standard, c.text))
		d := read("Subject: =?" + label + "?B?" + raw + "?=\nContent-Type: text/plain; charset=" + label + "\nContent-Transfer-Encoding: base64\n\n" + raw)
		equal(t, label, []string{d.Subject, d.Text}, []string{c.text, c.text})
	}
}

func TestUTF7InSubjects(t *testing.T) {
	for raw, want := range map[string]string{
		"=?utf-7?Q?1_+-_1_+AD0-_2?=":               "1 + 1 = 2",
		"=?UTF-7?Q?+ZeVnLA?= =?UTF-7?Q?+ip4.?=":    "日本語.",
		"=?unicode-1-1-utf-7?Q?+2D3eAA-_caf+AOk?=": "😀 café",
	} {
		equal(t, raw, read("Subject: "+raw+"\n\nx").Subject, want)
	}
}

func TestCharsetIsDetectedWithoutATrueLabel(t *testing.T) {
	for _, c := range []struct{ charset, text string }{
		{"windows-1252", "you’ll"}, {"windows-1252", "£100"}, {"windows-1252", "Atenção: a sua conta está suspensa"},
		{"windows-1252", "Olá, está aí? Só há três dias. É já! Você vê? Não é má. Até amanhã, às três."},
		{"windows-1252", "Informação: ações e promoções, não perca a inscrição"}, {"windows-1252", "PROMOÇÃO"},
		{"windows-1252", "Hyvää päivää, älä jää pois, säästää rahaa"}, {"windows-1252", "Il a été créé à l’été"},
		{"gbk", "I think it’s fine"}, {"gbk", "Buy the T恤 now"},
		{"gbk", "你好"}, {"gbk", "Write to 张三 about it"}, {"gbk", "本公司有发票可以优惠代开，欢迎来电咨询"},
		{"big5", "本公司有發票可以優惠代開，歡迎來電諮詢"}, {"euc-kr", "무료 대출 상담을 지금 신청하세요"},
		{"euc-jp", "無料のご案内です、今すぐお申し込みください"}, {"iso-2022-jp", "無料"},
		{"koi8-r", "Ваш почтовый ящик заблокирован, нажмите здесь"}, {"windows-1251", "Ваш почтовый ящик заблокирован, нажмите здесь"},
	} {
		for _, header := range []string{"", "Content-Type: text/plain; charset=us-ascii\n", "Content-Type: text/plain; charset=utf-8\n"} {
			if c.charset != "iso-2022-jp" || header == "" {
				equal(t, c.charset+" "+header, read(envelope+header+"\n"+encoded(c.charset, c.text)).Text, c.text)
			}
		}
	}
}

func TestLabelCountsUnlessTheTextContradictsIt(t *testing.T) {
	const traditional = "親愛的客戶您好，我們提供最優惠的貸款方案，利率最低，請立即與我們聯絡。"
	for _, c := range []struct{ label, charset, text string }{
		{"iso-8859-1", "big5", traditional}, {"gb2312", "big5", traditional}, {"iso-8859-1", "gbk", "本公司有发票可以优惠代开，欢迎来电咨询"},
		{"iso-8859-1", "windows-1251", "Ваш почтовый ящик заблокирован, нажмите здесь"},
		{"iso-8859-1", "utf-8", "Gebühr"}, {"gb2312", "utf-8", "本公司有发票可以优惠代开"},
		{"gb2312", "windows-1252", "you’ll see"}, {"big5", "windows-1252", "un café à Paris"},

		{"gb2312", "gbk", traditional}, {"gb2312", "gbk", "学习"}, {"gb2312", "gbk", "I think it’s fine"},
		{"big5", "big5", "With best regards, 免費"}, {"iso-8859-1", "windows-1252", "a ×××××××××××××× b"},
	} {
		d := read(envelope + "Content-Type: text/plain; charset=" + c.label + "\n\n" + encoded(c.charset, c.text))
		equal(t, c.charset+" as "+c.label, d.Text, c.text)
	}
}

func TestShortTextIsInTheFallbackCharset(t *testing.T) {
	for text, charset := range map[string]string{"Re: 免費 for you": "big5", "un café à Paris": "windows-1252"} {
		equal(t, charset, readWith(envelope+"\n"+encoded(charset, text), Options{FallbackCharset: "big5"}).Text, text)
	}
}

func TestShortSubjectSharesTheDetectedCharset(t *testing.T) {
	d := read(encoded("big5", "Subject: 免費\n\n本公司有發票可以優惠代開，歡迎來電諮詢"))
	equal(t, "subject", d.Subject, "免費")
}

// The identities are those that the first release gave, which read none of these
// messages as they are read now.
func TestIdentitiesOfStoredLessonsStillMatch(t *testing.T) {
	for message, want := range map[string]string{
		"From: Ren\xe9e <a@example.org>\nSubject: caf\xe9s\n\nx":                          "f7af2c84e122141d7fa2c1e9d588ca64",
		"Subject: =?utf-7?Q?caf+AOk-?= =?cp949?B?tOvD4g==?=\n\nx":                         "8cf274ada95ee65f03481a5225e18513",
		asFile("r\xe9sum\xe9.svg", "image/svg+xml", "<svg><text>x</text></svg>"):          "0a118bf6c22c49e265306a9455f9b4f4",
		asChoice + plainPart + "x\n--b\nContent-Type: text/calendar\n\nBEGIN:VCALENDAR\n": "83b0acb153a14b6a9381c02f6c07c633",
	} {
		equal(t, message, fmt.Sprintf("%x", read(message).Identity), want)
	}
}
