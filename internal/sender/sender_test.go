package sender

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/signals"
	"bayesmilter/mime"
)

const (
	verifier = "mx.northwind.example"
	ann      = "ann@northwind.example"
	bank     = "From: Harbourline Bank <statements@harbourline.example>"
	toAnn    = "To: " + ann
)

var today = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

// A fixture is the site of northwind.example.
type fixture struct {
	testing.TB
	Memory
	now        time.Time
	authservID string
	serial     int
}

func results(text string) string    { return "Authentication-Results: " + verifier + "; " + text }
func signedBy(domain string) string { return results("dkim=pass header.d=" + domain) }
func failing(domain string) string  { return results("dmarc=fail header.from=" + domain) }

// parse makes a message of header lines, and of body lines after an empty one.
func (f *fixture) parse(lines ...string) *mime.Document {
	f.serial++
	parser := mime.NewParser(mime.Options{AuthservID: f.authservID})
	if _, err := fmt.Fprintf(parser, "Subject: number %d\n%s\n\nSome text.\n", f.serial, strings.Join(lines, "\n")); err != nil {
		f.Fatal(err)
	}
	return parser.Document()
}

func (f *fixture) teach(times int, lines ...string) {
	for range times {
		f.Taught.Learn(f.parse(lines...))
	}
}

func (f *fixture) send(from, to, id string, more ...string) {
	d := f.parse(append(more, "From: "+from, "Message-ID: <"+id+">")...)
	f.NoteSent(Sent{Document: d, Time: f.now, Envelope: &Envelope{d.Sender(), []string{to}}, Account: "login"})
}

func (f *fixture) examine(lines ...string) *Finding {
	return f.Examine(Arrival{Document: f.parse(lines...), Time: f.now, Envelope: Envelope{Recipients: []string{ann}},
		AuthservID: f.authservID, Weights: signals.DefaultWeights()})
}

// want compares the signals in a message to Ann, written as "name=arg name".
func (f *fixture) want(want string, lines ...string) {
	f.Helper()
	var got []string
	for _, s := range f.examine(lines...).Signals {
		got = append(got, strings.TrimSuffix(string(s.Name)+"="+s.Arg, "="))
	}
	if strings.Join(got, " ") != want {
		f.Errorf("got %q, want %q, for:\n%s", got, want, strings.Join(lines, "\n"))
	}
}

func newSite(t testing.TB) *fixture { return &fixture{TB: t, now: today, authservID: verifier} }

func TestReplyEarnsCreditOnlyFromThePartyThatWeWroteTo(t *testing.T) {
	f := newSite(t)
	f.send(ann, "Dana+orders@Quillfeather.example", "1@northwind.example")
	f.send(ann, "pat@gmail.com", "2@northwind.example")
	const dana, first = "From: dana@quillfeather.example", "In-Reply-To: <1@northwind.example>"
	f.want("reply", dana, first)
	f.want("reply", "From: billing@quillfeather.example", "References: <a@b> <1@northwind.example> <c@d>")
	f.want("thread", "From: spammer@elsewhere.example", first)
	f.want("thread", "From: spammer@gmail.com", "In-Reply-To: <2@northwind.example>")
	f.want("thread", dana, first, failing("quillfeather.example"))
	f.want("", "From: spammer@elsewhere.example", "In-Reply-To: <made-up@northwind.example>")

	f.examine("From: "+ann, "Message-ID: <1@northwind.example>", "List-Post: <mailto:talk@lists.example>").Remember(-5)
	f.want("unproven_correspondent", dana, first)
	f.want("reply", dana, first, signedBy("quillfeather.example"))
}

func TestCorrespondentIsTheWritersOwnAndExpires(t *testing.T) {
	f := newSite(t)
	f.send(ann, "dana@quillfeather.example", "1@x")
	f.send(ann, "bob@northwind.example", "2@x")
	f.send("bob@northwind.example", "eve@other.example", "3@x")
	const dana = "From: dana@quillfeather.example"
	f.want("correspondent", dana, signedBy("quillfeather.example"))
	f.want("unproven_correspondent", dana)
	f.want("unproven_correspondent", dana, "From: second@quillfeather.example", signedBy("quillfeather.example"))
	f.want("", "From: eve@other.example", signedBy("other.example"))
	f.want("", "From: bob@northwind.example")

	f.authservID = ""
	f.want("unproven_correspondent", dana, signedBy("quillfeather.example"))
	f.now = today.AddDate(0, 0, 401)
	f.want("", dana)
}

func TestAutomaticMailMakesNoCorrespondents(t *testing.T) {
	for header, toReply := range map[string]string{
		"Auto-Submitted: auto-replied":   "thread",
		"X-Autoreply: yes":               "thread",
		"Content-Type: multipart/report": "thread",
		"Auto-Submitted: auto-generated": "reply",
		"Precedence: bulk":               "reply",
	} {
		f := newSite(t)
		f.send(ann, "eve@other.example", "1@x", header)
		f.want("", "From: eve@other.example")
		f.want(toReply, "From: eve@other.example", "In-Reply-To: <1@x>")
	}
}

func bounceOf(id, failed string) []string {
	return []string{"From: MAILER-DAEMON@far.example", `Content-Type: multipart/report; report-type=delivery-status; boundary="b"`, "",
		"--b", "", "No such user: <" + failed + ">", "--b", "Content-Type: text/rfc822-headers", "", "Message-ID: <" + id + ">", "", "--b--"}
}

func TestBackscatterNeedsAMailboxWhoseMailAllPassesThroughUs(t *testing.T) {
	f := newSite(t)
	foreign := bounceOf("never@x", "victim@far.example")
	f.send(ann, "dana@far.example", "1@x")
	f.want("own_bounce", bounceOf("1@x", "dana@far.example")...)
	f.want("own_bounce", "From: postmaster@far.example", "References: <1@x>")
	f.want("look_alike=northwind.example", append([]string{"From: bob@northvvind.example"}, bounceOf("1@x", "dana@far.example")[1:]...)...)
	f.want("", foreign...)
	f.send(ann, "eve@far.example", "away@x", "Auto-Submitted: auto-replied")
	f.want("", bounceOf("away@x", "eve@far.example")...)

	f.send(ann, "dana@far.example", "2@x")
	f.send(ann, "dana@far.example", "3@x")
	f.want("backscatter", foreign...)
	f.want("", bounceOf("rewritten@relay.example", "dana@far.example")...)

	answer := []string{"From: pat@other.example", "In-Reply-To: <sent-from-her-phone@x>"}
	f.examine(answer...).Remember(4)
	f.want("backscatter", foreign...)
	f.examine(answer...).Remember(-4)
	f.want("", foreign...)
}

func TestForgeryOfAKnownSender(t *testing.T) {
	const forged = "forged=harbourline.example"
	fails := failing("harbourline.example")
	for _, authservID := range []string{verifier, ""} {
		f := newSite(t)
		f.authservID = authservID
		f.want("", bank, toAnn, fails)
		f.teach(5, bank)
		f.want(forged, bank, toAnn, fails)
		f.want("", bank, toAnn)
		f.want("", bank, toAnn, results("dkim=none"))
		f.teach(1, bank, fails)
		f.want("", bank, toAnn, fails)
	}

	f := newSite(t)
	f.teach(3, bank, signedBy("harbourline.example"))
	f.want("", bank, toAnn, signedBy("mail.harbourline.example"))
	f.want(forged, bank, toAnn, results("dkim=none"))
	f.want(forged, bank, toAnn, signedBy("evil.example"))
	f.want(forged, "From: other@harbourline.example", toAnn, fails)
	f.want("", "From: other@harbourline.example", toAnn, results("dkim=none"))
	f.want("unproven=harbourline.example", bank, toAnn)
	f.want("", bank, toAnn, results("dkim=temperror header.d=harbourline.example"))
}

func TestSilenceOfTheVerifierIsForgeryOnlyWithoutASignature(t *testing.T) {
	const signature = "DKIM-Signature: v=1; d=harbourline.example"
	f := newSite(t)
	f.teach(3, bank, signature, signedBy("harbourline.example"))
	f.want("forged=harbourline.example", bank, toAnn)
	f.want("unproven=harbourline.example", bank, toAnn, signature)
}

func TestProvenHamMakesADomainKnownWithoutLessons(t *testing.T) {
	f := newSite(t)
	for range established {
		f.want("", "From: statements@harbour1ine.example")
		f.examine(bank, signedBy("harbourline.example")).Remember(-3)
		f.examine(bank, signedBy("harbourline.example")).Remember(-3)
		f.want("forged=harbourline.example", bank, toAnn, failing("harbourline.example"))
		f.now = f.now.AddDate(0, 0, 1)
	}
	f.want("look_alike=harbourline.example", "From: statements@harbour1ine.example")
	f.want("borrowed_name=Harbourline Bank", "From: Harbourline Bank <x@evil.example>")
}

func TestListsAndForwardersMayBreakProof(t *testing.T) {
	f := newSite(t)
	const bob, list, forged = "From: bob@northwind.example", "List-Post: <mailto:talk@lists.example>", "forged=northwind.example"
	fails := failing("northwind.example")
	f.want(forged, bob, toAnn, fails)
	f.want(forged+" reply_elsewhere=bob@gmail.com", bob, toAnn, fails, "Reply-To: Bob <bob@gmail.com>")
	f.want(forged, bob, toAnn, fails, list)
	f.want(forged, bob, "To: victim@other.example", fails)
	f.want("", bob, toAnn)
	f.want("", bob, "To: talk@lists.example", fails, list)
	f.want("", bob, "To: talk@lists.example", "Cc: "+ann, fails, list)
	f.want("", bob, "To: ann@alumni.example", results("spf=pass smtp.mailfrom=SRS0=x=y=z@alumni.example; dmarc=fail"))
	f.want("", bob, "To: ann@alumni.example", results("arc=pass header.oldest-pass=0; dmarc=fail"))
	f.want("", "Received: from a by mx.alumni.example for <ann@alumni.example>; Mon", bob, "To: ann@alumni.example", fails)
}

func TestLookAlikesOfEachKindOfKnownDomain(t *testing.T) {
	taught, written := newSite(t), newSite(t)
	taught.teach(5, bank)
	written.send("bob@northwind.example", "statements@harbourline.example", "1@x")
	for _, f := range []*fixture{taught, written} {
		for _, domain := range strings.Fields(`harbour1ine.example harbourlinе.example xn--harbourlne-s8a.example hаrb0urline.com
			harborline.example harbourlnie.example harbourlines.example harbourlane.example harbour-line.example
			harbourline-secure.example myharbourline-login.example harbourlinebank.com harbourline.test mail.harbourline.co`) {
			f.want("look_alike=harbourline.example", "From: statements@"+domain)
		}
		for _, domain := range strings.Fields("harbourline.de harbourline.co.uk harbourline-news.example harbourlinemail.com") {
			f.want("similar_domain=harbourline.example", "From: shop@"+domain)
			f.want("similar_domain=harbourline.example", "From: Harbourline Bank <noreply@"+domain+">", signedBy(domain))
			f.want("similar_domain=harbourline.example", "From: Harbourline Bank <statements@"+domain+">", signedBy(domain), "List-Unsubscribe: <mailto:u@x>")
			f.want("similar_domain=harbourline.example", "From: "+domain+" <statements@"+domain+">", signedBy(domain))
			f.want("similar_domain=harbourline.example", "From: Harbourline Bank <statements@"+domain+">", signedBy(domain), "Feedback-ID: 1:esp")
			f.want("look_alike=harbourline.example", "From: Harbourline Bank <statements@"+domain+">")
		}
		for _, domain := range strings.Fields("harbourline.example news.harbourline.example harbourside.example harbourline.helpdesk.example") {
			f.want("", "From: statements@"+domain)
		}
		f.want("", "From: statements@harbourline.test", signedBy("harbourline.example"))
		f.want("look_alike=northwind.example", "From: bob@northvvind.example")
		f.want("look_alike=northwind.example", "From: hr@northwind-payroll.example")
	}
	taught.teach(1, "From: offers@harbourline.test")
	taught.want("", "From: statements@harbourline.test")
}

func TestShortAndCommonDomainsResembleByChance(t *testing.T) {
	f := newSite(t)
	for _, known := range strings.Fields("acme.example gmail.com shop1.example example.cc") {
		f.teach(3, "From: Dana Whitfield <dana@"+known+">")
		f.send(ann, "dana@"+known, "1@x")
	}
	for _, from := range strings.Fields("pat@acne.example pat@acme.test dana@ymail.com dana@shop2.example pat@example.org") {
		f.want("", "From: "+from)
	}
	f.want("look_alike=acme.example", "From: Dana Whitfield <d@acne.example>")
	f.send(ann, "dana@tavola.example", "2@x")
	f.want("", "From: pat@tavela.example")
	f.want("look_alike=tavola.example", "From: dana@tavela.example")
	f.want("look_alike=gmail.com", "From: dana@gmai1.com")
}

func TestBorrowedNames(t *testing.T) {
	f := newSite(t)
	for i, name := range []string{"Margaret Okafor", "John Smith", "欧阳建国", "张伟", "Support Team", "Priscilla", "Annika Lindqvist"} {
		from := fmt.Sprintf("user%d@northwind.example", i)
		if name == "Annika Lindqvist" {
			from = ann
		}
		f.send(name+" <"+from+">", "x@other.example", "1@x")
	}
	f.teach(3, bank)
	f.teach(3, "From: Dana Whitfield <dana@quillfeather.example>")
	f.teach(3, "From: 招商银行 <message@cmb.example>")
	f.teach(2, "From: Rare Visitor <rare@other.example>")
	const elsewhere = "Reply-To: boss@outlook.com"

	for _, name := range []string{"Margaret Okafor", "OKAFOR, Margaret", "Dr. Margaret A. Okafor (CEO)", "Мargaret 0kafor", "欧阳建国", "歐陽 建國 总经理",
		"Harbourline Bank", "Dana Whitfield", "招商银行", "bob@northwind.example"} {
		f.want("borrowed_name="+name, `From: "`+name+`" <x81@gmail.com>`)
	}
	for _, name := range []string{"John Smith", "张伟"} {
		f.want("", "From: "+name+" <x81@gmail.com>")
		f.want("borrowed_name="+name+" reply_elsewhere=boss@outlook.com", "From: "+name+" <x81@gmail.com>", elsewhere)
	}
	for _, name := range []string{"Support Team", "Priscilla", "Rare Visitor", "Margaret Okafor via Drive", "Margaret Okafor (via Drive)"} {
		f.want("", `From: "`+name+`" <x81@gmail.com>`, elsewhere)
	}
	f.want("", "From: Annika Lindqvist <annika@gmail.com>")
	f.want("", "From: Margaret Okafor <notifications@tracker.example>", "Reply-To: reply+1@in.tracker.example")
	f.want("", "From: Margaret Okafor <sign@esign.example>", "Reply-To: user0@northwind.example")
	f.want("", "From: Margaret Okafor <m@gmail.com>", "To: talk@lists.example", "List-Post: <mailto:talk@lists.example>")
	f.want("", "From: Dana Whitfield <dwhitfield@newjob.example>", signedBy("newjob.example"))
	f.want("borrowed_name=Dana Whitfield", "From: Dana Whitfield <dwhitfield@newjob.example>", results("dkim=none"))
	f.want("", "From: Harbourline Bank <survey@polls.example>", "Reply-To: help@harbourline.example")
	f.want("", "From: Harbourline Bank <survey@polls.example>", signedBy("harbourline.example"))
	f.want("borrowed_name=Harbourline Bank", "From: Harbourline Bank <noreply@evil.example>")

	f.send(ann, "maggie@gmail.com", "2@x")
	f.want("unproven_correspondent", "From: Margaret Okafor <maggie@gmail.com>")
}

func TestAttachments(t *testing.T) {
	const program, disguised = signals.Program, signals.DisguisedProgram
	for name, want := range map[string]signals.Name{
		"setup.EXE": program, "run.js. ": program, "jquery.min.js": program, "pdf.js": program,
		"notes.docx.scr": disguised, "scan.pdf    .exe": disguised, "invoice.pdf.html": disguised, "photo\u202egpj.exe": disguised,
		"report.pdf": "", "backup.tar.gz": "", "notes.docx.pdf": "", "page.html": "", "fix.sh": "", "exe": "", "shop.com!a.com!1.zip": "",
	} {
		d := &mime.Document{Attachments: []mime.Attachment{{Name: "a.txt"}, {Name: name, Type: "application/octet-stream"}}}
		if got := riskyAttachment(d).Name; got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
	source := mime.Attachment{Name: "main.js", Archived: true}
	for want, attachments := range map[signals.Name][]mime.Attachment{
		"":                   {source, source, source, {Name: "News from shop.com", Type: "message/rfc822"}},
		program:              {source},
		signals.PasswordForm: {source, {Name: "login.html", PasswordForm: true}},
	} {
		if got := riskyAttachment(&mime.Document{Attachments: attachments}).Name; got != want {
			t.Errorf("%v gives %q, want %q", attachments, got, want)
		}
	}

	f := newSite(t)
	build := []string{"From: builds@other.example", `Content-Type: application/octet-stream; name="setup.exe"`}
	f.want("program=setup.exe", build...)
	f.teach(1, build...)
	f.want("", build...)
}

func TestHeaderReaderStopsAtTheBodyHoweverItIsCut(t *testing.T) {
	const message = "From: ann@northwind.example\r\nMessage-ID:\r\n <1@x>\r\n\r\nsecret\r\n"
	for cut := range len(message) {
		r := NewHeaderReader(mime.Options{})
		for _, piece := range []string{message[:cut], message[cut:]} {
			if n, err := r.Write([]byte(piece)); n != len(piece) || err != nil {
				t.Fatal(n, err)
			}
		}
		if d := r.Document(); messageID(d) != "1@x" || d.Text != "" {
			t.Errorf("cut at %d: %+v", cut, d)
		}
	}
}
