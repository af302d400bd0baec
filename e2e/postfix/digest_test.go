package postfix

import (
	"errors"
	"fmt"
	"net/textproto"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/digest"
	"bayesmilter/internal/testenv"
)

const (
	ann, bob   = "ann@example.test", "bob@example.test"
	desk       = "postmaster@example.test"
	digestFrom = "quarantine.digest_from = \"" + desk + "\"\n"
)

// digests runs the daily job, and takes what it sent out of the inbox.
func (s holdingSite) digests(want int) map[string]testenv.Mail {
	s.t.Helper()
	testenv.WantText(s.t, s.Run("quarantine", "digest"), fmt.Sprintf("Digests sent: %d.", want))
	testenv.Eventually(s.t, "the digests", func() bool { return len(s.postfix.Inbox()) >= want && len(s.postfix.Queue()) == len(s.postfix.Held()) })
	got := map[string]testenv.Mail{}
	for _, mail := range s.postfix.Inbox() {
		got[mail.Header("Delivered-To")] = mail
	}
	for _, path := range s.postfix.InboxFiles() {
		testenv.Check(s.t, os.Remove(path))
	}
	return got
}

func (s holdingSite) wantReply(user string, request testenv.Mail, code int, text string) {
	s.t.Helper()
	reply := s.postfix.Send(testenv.Envelope{From: user, Login: user, To: []string{request.Header("To")}}, "From: "+user+"\n"+string(request))
	if reply.Code != code || !strings.Contains(reply.Text, text) {
		s.t.Fatalf("%s gets %v, want %d %s", user, reply, code, text)
	}
}

func TestADigestsLinkReleasesOnceToItsRecipientAlone(t *testing.T) {
	s := startScanningSite(t)
	id := s.hold(testenv.Envelope{To: []string{bob, "sales@example.test"}}, "Subject: See http://prize.example")
	testenv.WantText(t, s.Run("quarantine", "digest"), "until quarantine.digest_from")
	s.Reload(s.config(digestFrom + "shadow = false"))
	digests := s.digests(3) // none for the archive or the boss
	s.digests(0)
	testenv.WantText(t, digests[ann].Text(), "See http[:]//prize[.]example", "ann[@]example[.]org", "1000.0")
	request := digests[ann].Mailtos()[0]

	s.wantReply(bob, request, 550, "Send this from the address")
	s.wantReply(ann, testenv.Mail(strings.Replace(string(request), id, id+"0", 1)), 550, "link was changed")
	subject := request.Header("Subject")
	s.wantReply(ann, testenv.Mail(strings.Replace(string(request), subject[len(subject)-8:], "00000000", 1)), 550, "link was changed")
	s.wantReply(ann, testenv.Mail(strings.Replace(string(request), subject[:16], "release 00000000", 1)), 550, "does not know")
	s.wantDelivered()

	s.wantReply("sales@example.test", request, 250, "")
	s.wantDelivered("ann", "archive")
	s.WaitLog("msg=lesson", "label=ham", "user "+ann)
	testenv.WantText(t, s.Run("reporters"), "gets sales@example.test")
	s.wantReply(ann, request, 550, "already released")
	s.wantReply(bob, digests[bob].Mailtos()[0], 250, "")
	s.wantDelivered("ann", "archive", "bob", "boss")
	if mails := s.list(); len(mails) != 1 || !slices.Equal(mails[0].Recipients, []string{"cat@example.test"}) {
		t.Errorf("still held: %+v", mails)
	}
}

func TestOtherMailToTheDigestsSenderIsFilteredAndDelivered(t *testing.T) {
	s := startHoldingSite(t)
	s.Reload(s.config(digestFrom + "shadow = false"))
	host := testenv.Must(os.Hostname())
	for _, from := range []string{"ann@example.org", "<>"} {
		mail := s.postfix.Deliver(testenv.Envelope{From: from, To: []string{desk}}, "Subject: Re: Mail held as spam\n\nWhat is this?\n")
		testenv.WantText(t, mail.Header("X-Spam-Verdict"), "host="+host)
	}
}

func TestADigestPassesOurOwnMilterButACopyForAnotherDoesNot(t *testing.T) {
	s := startHoldingSite(t, "non_smtpd_milters = $smtpd_milters")
	s.Reload(s.config(digestFrom + "quarantine.digest_language = \"zh\"\nshadow = false"))
	s.hold(testenv.Envelope{To: []string{ann}}, "Subject: spam")
	mail := s.digests(1)[ann]
	if testenv.WantText(t, mail.Text(), "放行"); mail.Header("X-Spam-Verdict") != "" {
		t.Errorf("the digest was scored:\n%s", mail)
	}
	s.hold(testenv.Envelope{From: "<>", To: []string{bob}}, "Message-ID: "+mail.Header("Message-ID"))
}

func TestWhereAliasesAreExpandedLaterTheirMembersMayRelease(t *testing.T) {
	s := startHoldingSite(t, "virtual_alias_maps = inline:{sales@example.test=team@example.test, team@example.test="+ann+"}",
		"receive_override_options = no_address_mappings")
	s.Reload(s.config(digestFrom + "shadow = false"))
	s.hold(testenv.Envelope{To: []string{"sales@example.test"}}, "Subject: an order")
	request := s.digests(1)["sales@example.test"].Mailtos()[0]
	s.wantReply(bob, request, 550, "Send this from the address")
	s.wantReply(ann, request, 250, "")
}

func TestKeepDaysDeletesOnlyWhatADigestHasListed(t *testing.T) {
	s := startHoldingSite(t, "relay_domains = inline:{relayed.test=OK}", "virtual_alias_maps = inline:{forward@example.test=ann@elsewhere.example}")
	s.Reload(s.config(digestFrom + "quarantine.keep_days = 1\nshadow = false"))
	s.hold(testenv.Envelope{To: []string{ann, `"odd, one"@example.test`, "forward@example.test", "a@sub.relayed.test"}}, "Subject: listed")
	outgoing := s.hold(testenv.Envelope{Client: "127.0.0.1", To: []string{ann, "customer@elsewhere.example"}}, "Subject: on its way out")
	send := func(after time.Duration, want digest.Result) {
		t.Helper()
		if got, err := digest.Send(t.Context(), load(t, s.Daemon), time.Now().Add(after)); got != want || err != nil {
			t.Fatalf("after %v: %+v, %v; want %+v", after, got, err, want)
		}
	}
	send(0, digest.Result{Digests: 4, Listed: 5, Foreign: 1})
	testenv.Eventually(t, "the digests", func() bool { return strings.Count(s.postfix.Log(), "status=sent") == 4 })
	fresh := s.hold(testenv.Envelope{}, "Subject: listed only now")
	send(25*time.Hour, digest.Result{Digests: 1, Listed: 1, Deleted: 1, Foreign: 1})
	if held := s.postfix.Held(); !slices.Equal(held, slices.Sorted(slices.Values([]string{outgoing, fresh}))) {
		t.Errorf("still held: %v", held)
	}
	testenv.Eventually(t, "the digests", func() bool { return strings.Count(s.postfix.Log(), "status=sent") == 5 })
	testenv.WantText(t, s.postfix.Log(), `to=<"odd, one"@example.test>`)
}

func TestADigestThatBouncedOrWaitsHasListedNothing(t *testing.T) {
	s := startHoldingSite(t, "transport_maps = inline:{{"+bob+"=error:5.2.2 mailbox full}, {cat@example.test=retry:4.4.1 down}}",
		"smtpd_reject_unlisted_recipient = no")
	s.Reload(s.config(digestFrom + "quarantine.keep_days = 1\nshadow = false"))
	s.hold(testenv.Envelope{To: []string{ann}}, "Subject: spam")
	kept := []string{s.hold(testenv.Envelope{To: []string{bob}}, "Subject: spam"), s.hold(testenv.Envelope{To: []string{"cat@example.test"}}, "Subject: spam")}
	tries := 0
	for days, want := range []digest.Result{
		{Digests: 3, Listed: 3},
		{Digests: 1, Listed: 1, Deleted: 1, Failed: 1, Unconfirmed: 1},
		{Digests: 1, Listed: 1, Failed: 1, Unconfirmed: 1},
	} {
		if got, err := digest.Send(t.Context(), load(t, s.Daemon), time.Now().AddDate(0, 0, 2*days)); got != want || err != nil {
			t.Fatalf("run %d: %+v, %v; want %+v", days, got, err, want)
		}
		tries += want.Digests
		testenv.Eventually(t, "Postfix to try them", func() bool { return strings.Count(s.postfix.Log(), " status=") >= tries })
	}
	if slices.Sort(kept); !slices.Equal(s.postfix.Held(), kept) {
		t.Errorf("still held: %v, want %v", s.postfix.Held(), kept)
	}
}

func TestMailThatAHoldRuleHoldsTooIsInNoDigest(t *testing.T) {
	s := startHoldingSite(t, "recipient_delimiter = +",
		"header_checks = regexp:{{/^Subject: .*legal/ HOLD}, {/^X-Spam-Flag: YES/ HOLD}}",
		`mime_header_checks = regexp:{{/name=.*\.exe/ HOLD a program}}`, "body_checks = regexp:{{/^top secret/ hold}}",
		"smtpd_client_restrictions = check_client_access inline:{{198.51.100=HOLD}, {198.51.100.9=OK}}, check_client_access cidr:{{203.0.113.0/28 HOLD}}",
		"smtpd_restriction_classes = watched", "watched = check_sender_access inline:{rival.example=HOLD}",
		"smtpd_recipient_restrictions = check_recipient_access inline:{"+bob+"=watched}")
	s.Reload(s.config(digestFrom + "shadow = false"))
	const program = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain; name=a.exe\n\nMZ\n--b\n"
	mails := []struct {
		envelope testenv.Envelope
		header   string
		ruled    bool
	}{
		{testenv.Envelope{}, "Subject: nothing special", false},
		{testenv.Envelope{}, "Subject: a\n legal matter", true},
		{testenv.Envelope{}, program, true},
		{testenv.Envelope{}, strings.Repeat("X-Padding: "+strings.Repeat("x", 900)+"\n", 400) + program, true},
		{testenv.Envelope{}, "Subject: b\n\ntop secret", true},
		{testenv.Envelope{From: "Held+x@example.org"}, "Subject: c", true},
		{testenv.Envelope{Client: "198.51.100.7"}, "Subject: d", true},
		{testenv.Envelope{Client: "198.51.100.9"}, "Subject: e", false},
		{testenv.Envelope{Client: "203.0.113.7"}, "Subject: f", true},
		{testenv.Envelope{From: "x@mail.rival.example", To: []string{ann, bob}}, "Subject: g", true},
		{testenv.Envelope{From: "x@mail.rival.example", To: []string{ann}}, "Subject: h", false},
	}
	var ids []string
	for _, m := range mails {
		// Without GTUBE only Postfix's rules hold it, which shows what they do.
		if id := s.postfix.Send(m.envelope, m.header+"\n\nHello.\n").QueueID(); slices.Contains(s.postfix.Held(), id) != m.ruled {
			t.Fatalf("Postfix does not agree on %+v", m)
		}
		ids = append(ids, s.hold(m.envelope, m.header))
	}
	testenv.WantText(t, s.Run("quarantine", "digest"), "Mails listed: 3.", "a HOLD rule holds them too: 8.")
	testenv.Eventually(t, "the digests", func() bool { return len(s.postfix.Inbox()) == 3+2 })
	var links string
	for _, mail := range s.postfix.Inbox() {
		if mail.Header("Auto-Submitted") != "" {
			links += fmt.Sprint(mail.Mailtos())
		}
	}
	for i, m := range mails {
		if strings.Contains(links, ids[i]) == m.ruled {
			t.Errorf("the digests are wrong about %+v", m)
		}
	}
}

func TestARecipientWithNotifyNeverIsNotTakenForABcc(t *testing.T) {
	s := startScanningSite(t)
	s.Reload(s.config(digestFrom + "shadow = false"))
	conn := testenv.Must(textproto.Dial("tcp", s.postfix.Address))
	defer conn.Close()
	for _, line := range []string{
		"EHLO client.example.org", "MAIL FROM:<a@example.org>", "RCPT TO:<" + bob + "> NOTIFY=NEVER", "RCPT TO:<sales@example.test> NOTIFY=SUCCESS",
		"DATA", "Subject: bulk\r\n\r\n" + testenv.GTUBE + "\r\n.", "QUIT",
	} {
		_, _, err := conn.ReadResponse(0)
		testenv.Check(t, errors.Join(err, conn.PrintfLine("%s", line)))
	}
	s.digests(3)
}

func TestUsersWhoseNamesHaveTheDelimiterGetTheirOwnDigests(t *testing.T) {
	const annMarie, annsOwn = "ann-marie@example.test", "ann-shop@example.test"
	s := startHoldingSite(t, "recipient_delimiter = +-")
	s.Reload(s.config(digestFrom + "shadow = false"))
	s.hold(testenv.Envelope{To: []string{annMarie}}, "Subject: private")
	s.hold(testenv.Envelope{To: []string{annsOwn}}, "Subject: an order")
	digests := s.digests(2)
	testenv.WantText(t, digests[annMarie].Text(), "private")
	// Her client sends her a copy of all that she writes.
	s.postfix.Send(testenv.Envelope{From: ann, To: []string{desk, ann}}, string(digests[annsOwn].Mailtos()[0]))
	testenv.Eventually(t, "the release", func() bool { return len(s.postfix.Inbox()) > 0 })
	if inbox := s.postfix.Inbox(); len(inbox) != 1 || inbox[0].Header("Subject") != "an order" {
		t.Errorf("delivered: %q", inbox)
	}
}

func TestALinkWorksWhicheverMXHoldsTheMail(t *testing.T) {
	t.Parallel()
	redis := testenv.StartRedis(t)
	start := func() holdingSite {
		s := startSiteWith(t, testenv.PostfixOptions{})
		s.Stop()
		s.Configure(s.config(digestFrom + fmt.Sprintf("cluster.url = \"redis://%s\"\nshadow = false", redis.Address)))
		return s
	}
	holder, other := start(), start()
	other.Start()
	holder.Start()
	id := holder.hold(testenv.Envelope{To: []string{ann, bob}}, "Subject: held far away")
	digests := holder.digests(2)
	request := digests[ann].Mailtos()[0]
	holder.Stop()
	other.wantReply(ann, request, 451, "try again later")

	// The holder comes back as it runs in earnest: not as root, beside its helper.
	testenv.Capture(t, exec.Command("chown", "-R", fmt.Sprint(testenv.Nobody), holder.StateDir)).Output(t)
	testenv.StartProcess(t, holder.Command("quarantine", "helper"))
	holder.StartCommand(testenv.As(testenv.Nobody, holder.Command("serve")))
	testenv.Eventually(t, "the release", func() bool {
		return other.postfix.Send(testenv.Envelope{From: ann, To: []string{desk}}, string(request)).Code == 250
	})
	testenv.Eventually(t, "the delivery", func() bool { return len(holder.postfix.Inbox()) == 1 })
	other.wantReply(ann, request, 550, "already released")
	other.wantReply(ann, digests[bob].Mailtos()[0], 550, "Send this from the address")
	if mail := holder.postfix.Inbox()[0]; mail.Header("Delivered-To") != ann || !slices.Equal(holder.postfix.Held(), []string{id}) || len(other.postfix.Inbox()) > 0 {
		t.Errorf("delivered:\n%s\nheld: %v", mail, holder.postfix.Held())
	}

	relayed := other.postfix.Deliver(testenv.Envelope{From: "<>", To: []string{bob}}, string(digests[bob].Without("Return-Path", "X-Original-To", "Delivered-To")))
	if relayed.Header("X-Spam-Verdict") != "" {
		t.Errorf("the other MX scored a digest:\n%s", relayed)
	}
}
