package digest

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"io"
	"net/url"
	"strings"
	texttemplate "text/template"

	"github.com/emersion/go-message/mail"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
	"bayesmilter/internal/quarantine"
)

var (
	//go:embed digest.txt
	textSource string
	//go:embed digest.html
	htmlSource string

	textPart = texttemplate.Must(texttemplate.New("text").Parse(textSource))
	htmlPart = htmltemplate.Must(htmltemplate.New("html").Parse(htmlSource))
)

// words are a digest's own text in one language.
type words struct {
	Tag                                    string // RFC 5646
	Name, Title, Intro, How, Care, Expiry  string
	From, Subject, Score, Release, Nothing string
}

var languages = map[string]words{
	"en": {
		Tag: "en", Name: "Mail quarantine",
		Title: "Mail held as spam: %d new",
		Intro: "This mail to %s was held as spam. The lower its score, the more likely it is to be good.",
		How:   "To get one, follow its link and send the prepared mail unchanged, from this address. The filter then learns that you want such mail.",
		Care:  "Senders can be forged: release only what you expect.", Expiry: "Days until the rest is deleted: %d.",
		From: "From", Subject: "Subject", Score: "Score", Release: "Release", Nothing: "(none)",
	},
	"zh": {
		Tag: "zh-Hans", Name: "邮件隔离区",
		Title: "有 %d 封新邮件被当作垃圾邮件隔离",
		Intro: "以下发给 %s 的邮件被当作垃圾邮件隔离。分数越低，越可能是正常邮件。",
		How:   "如需收取某封邮件，请点击它的链接，并用本邮箱原样发出自动生成的邮件。过滤器会记住您需要这类邮件。",
		Care:  "发件人可以伪造，请只放行您认识的邮件。", Expiry: "其余邮件将在 %d 天后删除。",
		From: "发件人", Subject: "主题", Score: "分数", Release: "放行", Nothing: "（无）",
	},
}

// A page is what the templates show.
type page struct {
	Words    words
	Mailbox  string
	KeepDays int
	Rows     []row
}

type row struct{ From, Subject, Score, Arrived, Link string }

// messageID returns a new one for a digest.
func (r *run) messageID(mailbox string) string {
	return r.key.digestToken(r.now, mailbox).String() + "." + rand.Text()[:8] + "@" + postfix.Domain(r.settings.DigestFrom)
}

// compose writes one digest.
func (r *run) compose(w io.Writer, messageID, mailbox string, mails []quarantine.Mail) error {
	from := r.settings.DigestFrom
	p := page{Words: languages[r.settings.DigestLanguage], Mailbox: mailbox, KeepDays: r.settings.KeepDays}
	for _, m := range mails {
		p.Rows = append(p.Rows, row{
			From: cmp.Or(defang(senderOf(m)), p.Words.Nothing), Subject: cmp.Or(defang(m.Subject), p.Words.Nothing),
			Score: policy.FormatScore(m.Score), Arrived: m.Arrived.Local().Format("2006-01-02 15:04"),
			Link: mailto(from, "release "+r.key.releaseToken(m, mailbox).String()),
		})
	}

	var header mail.Header
	header.SetDate(r.now)
	header.SetAddressList("From", []*mail.Address{{Name: p.Words.Name, Address: from}})
	header.SetAddressList("To", []*mail.Address{{Address: mailbox}})
	header.SetSubject(fmt.Sprintf(p.Words.Title, len(mails)))
	header.SetMessageID(messageID)
	header.Set("Content-Language", p.Words.Tag)
	header.Set("Auto-Submitted", "auto-generated") // RFC 3834
	body, err := mail.CreateInlineWriter(w, header)
	if err != nil {
		return err
	}
	add := func(mediaType string, execute func(io.Writer, any) error) error {
		var header mail.InlineHeader
		header.SetContentType(mediaType, map[string]string{"charset": "utf-8"})
		part, err := body.CreatePart(header)
		if err != nil {
			return err
		}
		return errors.Join(execute(part, p), part.Close())
	}
	return errors.Join(add("text/plain", textPart.Execute), add("text/html", htmlPart.Execute), body.Close())
}

// senderOf returns the From header, with its name cut short if a long one would
// push the address out of sight.
func senderOf(m quarantine.Mail) string {
	i := strings.LastIndexByte(m.From, '<')
	if name := []rune(m.From[:max(i, 0)]); len(name) > maxQuote/3 {
		return string(name[:maxQuote/3]) + "… " + m.From[i:]
	}
	return cmp.Or(m.From, m.Sender)
}

// mailto writes a link of RFC 6068, in which a "+" is not a space.
func mailto(address, subject string) string {
	escape := func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }
	return "mailto:" + strings.Replace(escape(address), "%40", "@", 1) + "?subject=" + escape(subject)
}
