package postfix

import (
	"encoding/base64"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"bayesmilter/internal/signals"
	"bayesmilter/internal/testenv"
)

const (
	annika = "annika@example.test"

	statementText = "Your monthly statement is ready. The closing balance and recent payments are in your account.\n"
	spamText      = "WINNER! Claim your FREE prize money now. Cheap viagra, casino bonus, click here to unsubscribe!!!\n"
)

// An office is Postfix with SASL and OpenDKIM in front of an enforcing daemon.
type office struct {
	*testing.T
	daemon  *testenv.Daemon
	postfix *testenv.Postfix
	serial  int
}

const officeConfig = "shadow = false\n%s\n"

func startOffice(t *testing.T, config string) *office {
	t.Parallel()
	openDKIM, _ := startOpenDKIM(t)
	auth := testenv.FreeAddress(t)
	_, port, _ := net.SplitHostPort(auth)
	testenv.StartDovecot(t, "ssl = yes\ndisable_plaintext_auth = no\nservice auth {\n  inet_listener {\n    port = "+port+"\n  }\n}\n")
	d := testenv.StartDaemon(t, fmt.Sprintf(officeConfig, config))
	return &office{T: t, daemon: d, postfix: testenv.StartPostfix(t, testenv.PostfixOptions{Milter: openDKIM + " " + d.Address, Main: []string{
		"smtpd_sasl_auth_enable = yes", "smtpd_sasl_type = dovecot", "smtpd_sasl_path = inet:" + auth,
	}})}
}

func (o *office) message(from, text string, headers ...string) string {
	o.serial++
	return fmt.Sprintf("From: %s\nTo: %s\nDate: Fri, 1 Jan 2027 10:00:00 +0000\nSubject: Notice %d\nMessage-ID: <%[3]d@far.example>\n%s\n%s",
		from, annika, o.serial, strings.Join(append(headers, ""), "\n"), text)
}

// write has Annika log in and send a message.
func (o *office) write(to, id string) {
	session := o.postfix.Dial(testenv.Envelope{})
	login := session.Command("AUTH PLAIN " + base64.StdEncoding.EncodeToString([]byte("\x00"+annika+"\x00"+testenv.IMAPPassword)))
	reply := session.Send(testenv.Envelope{From: annika, To: []string{to}},
		"From: Annika Lindqvist <"+annika+">\nTo: "+to+"\nMessage-ID: <"+id+">\nSubject: Our order\n\nPlease send the invoice.\n")
	if login.Code != 235 || reply.Code != 250 {
		o.Fatalf("Postfix answered %v, and %v", login, reply)
	}
}

// sign has OpenDKIM sign a message of example.org.
func (o *office) sign(message string) string {
	signed := o.postfix.Deliver(testenv.Envelope{Client: "198.51.100.1", Login: "signer", From: "<>"}, message)
	return string(signed.Without("Return-Path", "X-Original-To", "Delivered-To"))
}

type explanation struct {
	Score    float64
	Signals  []signals.Signal
	Features []struct {
		Name   string
		Weight float64
	}
}

// want delivers a message, and checks its tag, its signals, and that explain
// gives the delivered copy the same score and weights that add up to it.
func (o *office) want(tagged bool, names, to, message string) testenv.Mail {
	o.Helper()
	mail := o.postfix.Deliver(testenv.Envelope{To: []string{to}}, message)
	e := testenv.Decode[explanation](o, o.daemon.Pipe(string(mail), "explain", "--json", "--recipient", to))
	sum := 0.0
	for _, f := range e.Features {
		sum += f.Weight
	}
	score := testenv.Must(strconv.ParseFloat(mail.Header("X-Spam-Score"), 64))
	if math.Abs(sum-e.Score) > 1e-6 || math.Abs(score-e.Score) > 0.051 {
		o.Errorf("the milter gave %v and explain %v, with weights of %v, for:\n%s", score, e.Score, sum, mail)
	}
	got := strings.NewReplacer(",ham_canceled", "", ",spam_canceled", "").Replace(signals.List(e.Signals))
	if got != names || (mail.Header("X-Spam-Flag") == "YES") != tagged {
		o.Errorf("signals %q, want %q and tagged = %t, for:\n%s", got, names, tagged, mail)
	}
	return mail
}

func (o *office) bounce(id string) string {
	return o.message("MAILER-DAEMON@far.example", "--b\n\nNo such user.\n--b\nContent-Type: message/rfc822\n\nMessage-ID: <"+id+">\n\n"+spamText+"--b--\n",
		`Content-Type: multipart/report; report-type=delivery-status; boundary="b"`)
}

func TestMailThatWeAskedForIsDelivered(t *testing.T) {
	o := startOffice(t, `authserv_id = "mx.example.test"`)
	o.daemon.Pipe(o.message("x@spam.example", spamText), "learn", "spam")
	const dana, answers = "Dana <dana@example.org>", "In-Reply-To: <order@example.test>"
	o.want(true, "", annika, o.message(dana, spamText, answers))

	o.write("dana@example.org", "order@example.test")
	o.want(false, "reply", annika, o.message(dana, spamText, answers))
	o.want(false, "correspondent", annika, o.sign(o.message(dana, statementText)))
	o.want(false, "unproven_correspondent", annika, o.message(dana, statementText))
	o.want(false, "own_bounce", annika, o.bounce("order@example.test"))
	o.want(true, "borrowed_name", "bob@example.test", o.message("Annika Lindqvist <office1@gmail.com>", statementText))

	o.write("dana@example.org", "second@example.test")
	o.write("dana@example.org", "third@example.test")
	o.daemon.Stop()
	o.daemon.Start()
	o.want(false, "reply", annika, o.message(dana, spamText, answers))
	o.want(true, "backscatter", annika, o.bounce("never@example.test"))

	o.daemon.Stop()
	stored := string(testenv.Must(os.ReadFile(filepath.Join(o.daemon.StateDir, "correspondents.db"))))
	if strings.Contains(stored, "dana") || strings.Contains(stored, "example") {
		t.Error("correspondents.db holds more than hashes")
	}
	testenv.WantText(t, o.daemon.Pipe(o.message(dana, spamText, answers), "explain"), "answers a message that was sent from here")
}

func TestImpostorsOfATaughtSenderAreTagged(t *testing.T) {
	o := startOffice(t, `authserv_id = "mx.example.test"`)
	const bank, supplier = "Harbourline Bank <statements@harbourline.example>", "Accounts <accounts@example.org>"
	var taught []string
	for range 5 {
		taught = append(taught, o.message(bank, statementText))
		o.daemon.Pipe(taught[len(taught)-1], "learn", "ham")
		o.daemon.Pipe(string(o.want(false, "", annika, o.sign(o.message(supplier, statementText)))), "learn", "ham")
	}
	lookAlike := strings.Replace(bank, "harbourline.", "harbour1ine.", 1)
	o.want(false, "", annika, o.message(bank, statementText))
	copied := o.want(true, "look_alike", annika, o.message(lookAlike, statementText))
	o.want(true, "forged", annika, o.message(bank, statementText, "Authentication-Results: mx.example.test; dmarc=fail header.from=harbourline.example"))
	o.want(true, "forged", annika, o.sign(o.message(supplier, statementText))+"Our bank details have changed.\n")
	o.want(true, "forged", annika, o.message(supplier, statementText))
	o.want(true, "disguised_program", annika, o.message(bank, "TVqQ\n", `Content-Type: application/octet-stream; name="notes.docx.scr"`))
	testenv.WantText(t, o.daemon.Pipe(string(copied), "explain"), "looks like harbourline.example, which you know")
	testenv.WantText(t, o.daemon.Run("history", "--json"), `"look_alike"`)

	// A user's word holds for that user, and a weight can be changed.
	o.daemon.Pipe(string(copied), "learn", "ham", "--user", annika)
	o.want(false, "", annika, o.message(lookAlike, statementText))
	o.want(true, "look_alike", "bob@example.test", o.message(lookAlike, statementText))
	o.daemon.Reload(fmt.Sprintf(officeConfig, "[signals]\nlook_alike = false"))
	o.want(false, "", "bob@example.test", o.message(lookAlike, statementText))

	// The sender is known for as long as its lessons stand, with or without a daemon.
	o.daemon.Reload(fmt.Sprintf(officeConfig, ""))
	o.daemon.Stop()
	testenv.WantText(t, o.daemon.Pipe(o.message(lookAlike, statementText), "explain"), "looks like")
	for _, message := range taught {
		o.daemon.Pipe(message, "forget")
	}
	o.daemon.Start()
	o.want(false, "", "bob@example.test", o.message(lookAlike, statementText))
}

func TestALessonFromTheDeliveredCopyTeachesTheProvenDomain(t *testing.T) {
	o := startOffice(t, `authserv_id = "mx.example.test"`)
	const supplier, feature = "Accounts <accounts@example.org>", "proof:from example.org"
	weight := func(mail testenv.Mail) float64 {
		for _, f := range testenv.Decode[explanation](t, o.daemon.Pipe(string(mail), "explain", "--json")).Features {
			if f.Name == feature {
				return f.Weight
			}
		}
		return 0
	}
	signed := func() testenv.Mail { return o.want(false, "", annika, o.sign(o.message(supplier, statementText))) }
	first := signed()
	// A filter after us adds a header under the verifier's name, which the milter never saw.
	o.daemon.Pipe("Authentication-Results: mx.example.test; dkim=fail header.d=example.org\n"+string(first), "learn", "ham")
	if w := weight(signed()); w >= 0 {
		t.Errorf("%s weighs %v after a ham lesson", feature, w)
	}
	if w := weight(o.want(false, "", annika, o.message(supplier, statementText))); w != 0 {
		t.Errorf("%s weighs %v in unsigned mail", feature, w)
	}
}

func TestTheDoctorProposesTheVerifiersName(t *testing.T) {
	t.Parallel()
	openDKIM, _ := startOpenDKIM(t)
	testenv.RequireLinux(t)
	d := testenv.NewDaemon(t, "")
	p := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: openDKIM + " " + d.Address, Main: []string{"myhostname = other.example.test"}})
	d.Configure(fmt.Sprintf("[postfix]\nconfig_dir = %q", p.ConfigDir))
	d.Start()
	shell(t, finding(t, d, "authserv-id").Fix)
	if got := load(t, d).Policy.AuthservID; got != "mx.example.test" {
		t.Errorf("authserv_id is %q", got)
	}
	findings, _ := examine(t, d)
	for _, f := range findings {
		if f.Check == "authserv-id" || f.Check == "forged-proof" {
			t.Errorf("after the fix: %+v", f)
		}
	}
}
