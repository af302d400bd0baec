package delivery_test

import (
	"encoding/base64"
	"fmt"
	"mime"
	"strings"
	"testing"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
)

// The mail in this file is model-written.
const (
	reader = "ines@calderwood.example"

	plainText   = "Hello Ines,\n\nThe minutes of Tuesday's meeting are below. Could you look at the second point before we talk again?\n"
	plainTextZh = "你好：\n\n周二会议的纪要如下，请在下次讨论之前看一下第二点。谢谢。\n"
	junkText    = "WINNER! Claim your FREE prize money now. Cheap viagra, casino bonus, click here to unsubscribe!!!\n"
	junkTextZh  = "本公司长期代开各类增值税发票，点数优惠，验证后付款，欢迎来电咨询。\n"
)

// A firm is the daemon of calderwood.example, and the mail that is put to its milter.
type firm struct {
	*testing.T
	daemon *testenv.Daemon
	serial int
}

func startFirm(t *testing.T, config string) *firm {
	t.Parallel()
	return &firm{T: t, daemon: testenv.StartDaemon(t, "shadow = false\n"+config)}
}

const withVerifier = `authserv_id = "mx.calderwood.example"`

func verified(results string) string {
	return "Authentication-Results: mx.calderwood.example; " + results
}
func passing(domain string) string { return verified("dkim=pass header.d=" + domain) }
func failing(domain string) string { return verified("dkim=none; dmarc=fail header.from=" + domain) }

func named(name, address string) string {
	return mime.BEncoding.Encode("utf-8", name) + " <" + address + ">"
}

// compose adds the usual headers that are not given.
func (f *firm) compose(from, text string, headers ...string) string {
	f.serial++
	header := strings.Join(append(headers, "From: "+from), "\n") + "\n"
	for _, usual := range []string{"To: " + reader, "Date: Fri, 1 Jan 2027 10:00:00 +0000", fmt.Sprint("Subject: Minutes ", f.serial),
		fmt.Sprintf("Message-ID: <%d@far.example>", f.serial), "MIME-Version: 1.0", "Content-Type: text/plain; charset=utf-8"} {
		if name, _, _ := strings.Cut(usual, " "); !strings.Contains("\n"+header, "\n"+name) {
			header += usual + "\n"
		}
	}
	return header + "\n" + text
}

func (f *firm) pass(e milterclient.Envelope, message string) milterclient.Result {
	return testenv.Must(milterclient.Send(f.daemon.Address, testenv.Patience, e, milterclient.NewMail([]byte(message))))
}

// send has a user log in and write to somebody.
func (f *firm) send(name, user, to, id string, headers ...string) {
	from := user + "@calderwood.example"
	f.pass(milterclient.Envelope{Login: user, From: from, To: []string{to}},
		f.compose(named(name, from), plainText, append(headers, "To: "+to, "Message-ID: <"+id+">")...))
}

func (f *firm) teach(label string, times int, from, text string, headers ...string) {
	for range times {
		f.daemon.Pipe(f.compose(from, text, headers...), "learn", label)
	}
}

func (f *firm) want(action, from, text string, headers ...string) {
	f.Helper()
	message := f.compose(from, text, headers...)
	r := f.pass(milterclient.Envelope{From: "bounces@relay.example", To: []string{reader}}, message)
	if tagged := r.Header("X-Spam-Flag") == "YES"; tagged != (action == "tag") || r.Quarantined || r.Reply != "" {
		f.Errorf("want %s, got %+v for:\n%s\n%s", action, r, message, f.daemon.Pipe(message, "explain", "--recipient", reader))
	}
}

func (f *firm) wantBounce(action, id string) {
	f.Helper()
	f.want(action, "MAILER-DAEMON@far.example", "--b\n\nUser unknown: <nobody@far.example>\n--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: <"+id+">\nSubject: Hello\n\n--b--\n",
		`Content-Type: multipart/report; report-type=delivery-status; boundary="b"`)
}

func (f *firm) wantFile(action, from, name, content string, headers ...string) {
	f.Helper()
	f.want(action, from, "--b\n\n"+plainText+"--b\nContent-Type: application/octet-stream; name=\""+mime.BEncoding.Encode("utf-8", name)+"\"\n"+
		"Content-Disposition: attachment\nContent-Transfer-Encoding: base64\n\n"+base64.StdEncoding.EncodeToString([]byte(content))+"\n--b--\n",
		append(headers, `Content-Type: multipart/mixed; boundary="b"`)...)
}

func TestOnlyThePartyThatWeWroteToIsExcusedItsWords(t *testing.T) {
	f := startFirm(t, withVerifier)
	const supplier = "Orders <orders@pinemarten.example>"
	f.teach("ham", 3, supplier, plainText, passing("pinemarten.example"))
	f.send("Ines Baptista", "ines", "orders@pinemarten.example", "order@calderwood.example")
	f.send("Ines Baptista", "ines", "users@lists.project.example", "post@calderwood.example")
	f.send("Ines Baptista", "ines", "x@junk.example", "away@calderwood.example", "Auto-Submitted: auto-replied")
	for _, text := range []string{junkText, junkTextZh} {
		f.teach("spam", 3, "x@junk.example", text)
		const answers = "In-Reply-To: <order@calderwood.example>"
		f.want("none", supplier, text, answers, passing("pinemarten.example"))
		f.want("none", supplier, text, answers, verified("dkim=none")) // from a phone, past their signer
		f.want("none", "li@cn.pinemarten.example", text, answers)
		f.want("tag", supplier, text, answers, failing("pinemarten.example"))
		f.want("tag", "x@junk.example", text, answers)
		f.want("tag", "x@junk.example", text, "In-Reply-To: <made-up@calderwood.example>")
		f.want("tag", "x@junk.example", text, "In-Reply-To: <away@calderwood.example>")
		for _, from := range []string{"x@junk.example", "users@lists.project.example", "postmaster@junk.example"} {
			f.want("tag", from, text, "In-Reply-To: <post@calderwood.example>")
		}
	}
}

func TestBackscatterIsKnownByTheDomainsOutgoingMail(t *testing.T) {
	f := startFirm(t, "")
	f.teach("ham", 3, "MAILER-DAEMON@far.example", "User unknown: <nobody@far.example>\n")
	f.wantBounce("none", "never@calderwood.example")
	for _, user := range []string{"tomasz", "wen", "abena"} {
		f.send("", user, "orders@pinemarten.example", user+"@calderwood.example")
	}
	f.wantBounce("tag", "never@calderwood.example")
	f.wantBounce("none", "wen@calderwood.example")

	// An answer to mail that we never saw shows another way out.
	f.teach("ham", 3, "pat@other.example", plainText)
	f.want("none", "pat@other.example", plainText, "In-Reply-To: <from-her-phone@calderwood.example>")
	f.wantBounce("none", "never@calderwood.example")
}

func TestForgeriesAreTaggedButNotListsAndForwarders(t *testing.T) {
	f := startFirm(t, withVerifier)
	const colleague, supplier = "tomasz@calderwood.example", "orders@pinemarten.example"
	f.teach("ham", 1, supplier, plainText, passing("pinemarten.example"))
	f.teach("ham", 3, "pat@other.example", plainText+plainTextZh)
	for from, text := range map[string]string{colleague: plainText, supplier: plainTextZh} {
		_, domain, _ := strings.Cut(from, "@")
		const list, toList = "List-Id: Users <users.lists.project.example>", "To: users@lists.project.example"
		f.want("tag", from, text, failing(domain))
		f.want("tag", from, text, verified("dkim=fail header.d="+domain))
		f.want("tag", from, text, verified("spf=fail smtp.mailfrom="+domain))
		f.want("tag", from, text, verified("spf=softfail smtp.mailfrom="+domain+"; dkim=none"))
		f.want("tag", from, text, verified("dkim=temperror header.d=junk.example; dmarc=fail header.from="+domain))
		f.want("tag", from, text, failing(domain), list)
		f.want("tag", from, text, failing(domain), list, toList, "Reply-To: desk4471@gmail.com")

		f.want("none", from, text, passing(domain))
		f.want("none", from, text, verified("dkim=none"))
		f.want("none", from, text, verified("dkim=temperror header.d="+domain))
		f.want("none", from, text, verified("spf=fail smtp.mailfrom="+domain+"; dkim=pass header.d="+domain))
		f.want("none", from, text, failing(domain), list, toList, "Reply-To: users@lists.project.example")
		f.want("none", from, text, verified("dkim=pass header.d=project.example; dmarc=fail header.from="+domain), list)
		f.want("none", from, text, failing(domain), "List-Post: <mailto:users@relay.example>")
		f.want("none", from, text, verified("arc=pass; dmarc=fail header.from="+domain), "To: ines@alumni.example")
	}
	f.want("none", "pat@unknown.example", plainText, failing("unknown.example"))
}

func TestLookAlikesAreTaggedWithoutAVerifier(t *testing.T) {
	f := startFirm(t, "")
	f.teach("ham", 5, "Stonebridge Bank <statements@stonebridge.example>", plainText+plainTextZh)
	f.send("Ines Baptista", "ines", "lena@korvax.example", "1@calderwood.example")
	f.send("Ines Baptista", "ines", "wu@huaxinmaoyi.com.cn", "2@calderwood.example")
	for _, domain := range strings.Fields(`st0nebridge.example stonebrigde.example stonebridge-secure.example stonebridge-news.example
		stonebridge.com stonebridge.cn stonebridge.io stonebridge.example.portal.test`) {
		f.want("tag", "Stonebridge Bank <statements@"+domain+">", plainText)
	}
	for _, from := range []string{"lena@korvex.example", "Korvax Billing <ar@korvex.example>", "lena@korvax.net", "it@calderw00d.example",
		"it@calderwood.cn", "it@calderwood-mail.example", "wu@huaxinmaoyi.cn", "caiwu@huaxinmoayi.com.cn", "wu@huaxin-maoyi.com"} {
		f.want("tag", from, plainTextZh)
	}
	for _, from := range []string{"pat@korvex.example", "Korvax <pat@korvax.de>", "info@stonebridge.de", "Stonebridge Bank <noreply@stonebridge.de>",
		"a@news.stonebridge.example", "a@stonebridge.helpdesk.example", "a@stonehouse.example", "li@huaxin.com.cn", "a@mail.calderwood.example"} {
		f.want("none", from, plainText)
	}
	f.want("none", "Stonebridge Bank <offers@stonebridge-news.example>", plainText, "List-Unsubscribe: <https://stonebridge-news.example/u>")

	// Being taken in does not make an impostor known. Writing to them anew does.
	f.want("tag", "lena@k0rvax.example", plainText, "Message-ID: <bait@k0rvax.example>")
	f.send("Ines Baptista", "ines", "lena@k0rvax.example", "3@calderwood.example", "In-Reply-To: <bait@k0rvax.example>")
	f.want("tag", "lena@k0rvax.example", plainText, "In-Reply-To: <3@calderwood.example>")
	f.send("Ines Baptista", "ines", "lena@k0rvax.example", "4@calderwood.example")
	f.want("none", "lena@k0rvax.example", plainText)
}

func TestBorrowedNamesAreTaggedButNotNamesakes(t *testing.T) {
	f := startFirm(t, "")
	f.teach("ham", 3, named("赵启航", "zhao@huaxinmaoyi.com.cn"), plainText+plainTextZh)
	for i, name := range []string{"Tomasz Wieczorek | Calderwood", "陈志远", "David Brown", "李娜", "Finance Team", "财务部"} {
		f.send(name, fmt.Sprint("user", i), "orders@pinemarten.example", fmt.Sprint(i, "@calderwood.example"))
	}
	for _, name := range []string{"Tomasz Wieczorek", "Tomasz Wieczorek - Calderwood Ltd", `"Tomasz Wieczorek, Chief Executive Officer"`, "Tomasz Wieczorek 总经理",
		"陈志远", "陳志遠", "总经理 陈志远", "财务部-陈志远", "陈志远【总裁办】", "赵启航"} {
		f.want("tag", named(name, "desk4471@163.com"), plainTextZh)
	}
	for _, name := range []string{"David Brown", "李娜", "Finance Team", "财务部", "Tomasz Nowak", "陈志强", "Tomasz Wieczorek via Docs"} {
		f.want("none", named(name, "desk4471@163.com"), plainText)
	}
	f.want("tag", named("李娜", "desk4471@163.com"), plainTextZh, "Reply-To: pay8812@qq.com")
}

func TestRiskyAttachmentsAreTagged(t *testing.T) {
	f := startFirm(t, withVerifier)
	const stranger, supplier, program = "pat@other.example", "orders@pinemarten.example", "MZ\x90\x00"
	f.teach("ham", 3, stranger, plainText)
	for _, name := range []string{"setup.exe", "notes.docx.scr", "对账单.xlsx.lnk", "发票.pdf.exe", "scan\u202efdp.exe", "scan\u202efdp.docm", "update.appinstaller"} {
		f.wantFile("tag", stranger, name, program)
	}
	for _, name := range []string{"报价单.2027.01.xlsx", "backup.tar.gz", "notes.docx.pdf", "\u202bדוח\u202c.pdf", "calderwood.com.pdf"} {
		f.wantFile("none", stranger, name, "%PDF-1.7")
	}
	f.wantFile("tag", stranger, "登录.html", `<html><form><input type=PASSWORD></form>`)
	f.wantFile("none", stranger, "minutes.html", `<html><p>The second point.<form><input name=q></form>`)

	f.send("Ines Baptista", "ines", supplier, "1@calderwood.example")
	const answers = "In-Reply-To: <1@calderwood.example>"
	f.wantFile("tag", supplier, "invoice.exe", program, answers, passing("pinemarten.example"))
	f.wantFile("none", supplier, "import.ps1", "Get-Date", answers, passing("pinemarten.example"))
}
