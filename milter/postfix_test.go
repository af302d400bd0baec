package milter_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"net/netip"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-msgauth/dkim"

	"bayesmilter/internal/testenv"
	"bayesmilter/milter"
)

var stranger testenv.Envelope

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestFilterSeesEnvelopeAndContentWhateverPostfixSpeaks(t *testing.T) {
	message := "Received: from a.example.org\n\tby b.example.org\nreceived: from c.example.org\n" +
		"Authentication-Results: mx.example.test;\n dkim=pass\nX-Empty: \n" + letter + strings.Repeat("A long body.\n", 20_000)
	for _, setting := range []string{
		"milter_protocol = 6", "milter_protocol = 4", "milter_protocol = 3", "milter_protocol = 2", "milter_mail_macros =",
	} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			f := serve(t, marked)
			delivered := f.postfix(setting).Deliver(testenv.Envelope{
				Client: "198.51.100.9", Login: "ann", From: "ann@example.org", To: []string{"a@example.test", "b@example.test"},
			}, message)

			want := milter.Message{
				Client: netip.MustParseAddr("198.51.100.9"), Helo: "client.example.org", Login: "ann",
				Sender: "ann@example.org", Recipients: []string{"a@example.test", "b@example.test"},
				QueueID: delivered.QueueID(), Hops: 2, AuthCount: 1, AuthResults: []string{"mx.example.test; dkim=pass"},
				Size: int64(len(crlf(message))),
			}
			if got := f.last(); !reflect.DeepEqual(got.Message, want) {
				t.Errorf("the filter saw\n%+v, want\n%+v", got.Message, want)
			} else if got.content != crlf(message) {
				t.Errorf("the filter saw other content: %.600q", got.content)
			}
			if delivered.Header("X-Mark") != "seen" || string(delivered.AsSent().Without("X-Mark")) != message {
				t.Errorf("delivered: %.900s", delivered)
			}
		})
	}
}

func TestFilterSeesAnIPv6Client(t *testing.T) {
	t.Parallel()
	f := serve(t, marked)
	f.postfix("inet_protocols = all").Deliver(testenv.Envelope{Client: "IPV6:2001:db8::7"}, letter)
	if got := f.last().Client; got != netip.MustParseAddr("2001:db8::7") {
		t.Errorf("client = %v", got)
	}
}

func TestEachMessageOfASessionStandsAlone(t *testing.T) {
	t.Parallel()
	f := serve(t, milter.Response{Reject: "554 5.7.1 100% no"})
	p := f.postfix()
	session := p.Dial(stranger)
	if reply := session.Send(stranger, "X-Mark: forged\nReceived: by a\n"+letter); reply.String() != "554 5.7.1 100% no" {
		t.Errorf("the reply was %v", reply)
	}

	f.respondWith(marked)
	session.Begin(testenv.Envelope{From: "aborted@example.org", To: []string{"aborted@example.test"}})
	session.Command("RSET")
	session.Command("EHLO again.example.org")
	for range 3 {
		delivered := p.Delivered(session.Send(testenv.Envelope{From: "<>"}, letter).QueueID())
		want := sighting{milter.Message{
			Client: netip.MustParseAddr("192.0.2.7"), Helo: "again.example.org", Recipients: []string{"user@example.test"},
			QueueID: delivered.QueueID(), Size: int64(len(crlf(letter))),
		}, crlf(letter)}
		if got := f.last(); !reflect.DeepEqual(got, want) || delivered.Header("X-Mark") != "seen" {
			t.Errorf("the filter saw\n%+v, want\n%+v\ndelivered: %s", got, want, delivered)
		}
	}
}

func TestEveryForgedHeaderIsRemoved(t *testing.T) {
	t.Parallel()
	p := serve(t, marked).postfix()
	head, body, _ := strings.Cut(letter, "\n\n")
	for name, forged := range map[string]string{
		"the first header":   "X-Mark: forged\n",
		"any letter case":    "x-mark: forged\nX-MARK: forged\nX-Other-Mark: forged\n",
		"space before colon": "X-Mark : forged\nX-Mark\t: forged\n",
		"empty and folded":   "X-Mark:\nX-Mark:\n forged\n\tagain\n",
		"overlong":           "X-Mark: forged" + strings.Repeat("\n forged forged forged", 4000) + "\n",
		"many":               strings.Repeat("X-Mark: forged\nX-Other-Mark: forged\n", 300),
	} {
		delivered := p.Deliver(stranger, forged+head+"\n"+forged+"\n"+body)
		if got := delivered.AsSent(); string(got) != head+"\nX-Mark: seen\n\n"+body {
			t.Errorf("%s: delivered as %.900s", name, got)
		}
	}
}

func TestFloodOfForgedHeadersShieldsNoOtherAndEndsUpBelowOurs(t *testing.T) {
	t.Parallel()
	f := serve(t, marked)
	delivered := f.postfix().Deliver(stranger, strings.Repeat("X-Mark: forged\n", milter.MaxRemovals+1)+"X-Other-Mark: forged\n"+letter)
	if got := delivered.Headers("X-Mark"); !slices.Equal(got, []string{"seen", "forged"}) || delivered.Header("X-Other-Mark") != "" {
		t.Errorf("delivered as %.900s", delivered)
	}
	if log := f.log.String(); !strings.Contains(log, "too many forged headers") {
		t.Errorf("the log is %q", log)
	}
}

func TestHeldMailIsMarkedAndTagged(t *testing.T) {
	t.Parallel()
	p := serve(t, milter.Response{Add: marked.Add, SubjectTag: "[SPAM]", Quarantine: true}).postfix()
	id := p.Send(stranger, letter).QueueID()
	if held := p.Held(); !slices.Equal(held, []string{id}) {
		t.Fatalf("held: %v, want %s", held, id)
	}
	if mail := p.Queued(id); mail.Header("X-Mark") != "seen" || mail.Header("Subject") != "[SPAM] Lunch" {
		t.Errorf("held as %s", mail)
	}
}

func TestSubjectTagReachesEverySubject(t *testing.T) {
	t.Parallel()
	p := serve(t, milter.Response{SubjectTag: "[SPAM]"}).postfix()
	long := strings.Repeat("\n many words", 3000)
	for subjects, want := range map[string][]string{
		"":                              {"[SPAM]"},
		"Subject:\n":                    {"[SPAM]"},
		"Subject: [SPAM] once\n":        {"[SPAM] once"},
		"Subject: one\nsubject: two\n":  {"[SPAM] one", "[SPAM] two"},
		"Subject: folded\n\tin two\n":   {"[SPAM] folded\tin two"},
		"Subject: \xc4\xe3\xba\xc3 %\n": {"[SPAM] \xc4\xe3\xba\xc3 %"},
		"Subject: long" + long + "\n":   {"[SPAM] long" + strings.ReplaceAll(long, "\n", "")},
	} {
		if got := p.Deliver(stranger, "From: a@example.org\n"+subjects+"\nHello\n").Headers("Subject"); !slices.Equal(got, want) {
			t.Errorf("%.60q became %.60q, want %.60q", subjects, got, want)
		}
	}
}

func TestMarkedMailKeepsItsDKIMSignature(t *testing.T) {
	t.Parallel()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	var signed strings.Builder
	// The default, "simple", canonicalisation forgives no change at all.
	testenv.Check(t, dkim.Sign(&signed, strings.NewReader(crlf("X-Odd:   spacing \n\tkept\n"+letter)),
		&dkim.SignOptions{Domain: "example.org", Selector: "test", Signer: key}))

	delivered := serve(t, marked).postfix().Deliver(stranger, "X-Mark: forged\r\n"+signed.String())
	record := "v=DKIM1; k=ed25519; p=" + base64.StdEncoding.EncodeToString(key.Public().(ed25519.PublicKey))
	results, err := dkim.VerifyWithOptions(strings.NewReader(crlf(string(delivered))),
		&dkim.VerifyOptions{LookupTXT: func(string) ([]string, error) { return []string{record}, nil }})
	testenv.Check(t, err)
	if len(results) != 1 || results[0].Err != nil || delivered.Header("X-Mark") != "seen" {
		t.Errorf("verification gave %+v for\n%s", results, delivered)
	}
}

func TestShutdownWaitsForAnUploadThatHasBegun(t *testing.T) {
	t.Parallel()
	f := serve(t, marked)
	p := f.postfix()
	p.Dial(stranger)
	uploading := p.Dial(stranger)
	uploading.Begin(stranger)
	uploading.Command("DATA")

	done := f.drain(t.Context())
	f.awaitConnections(1) // the idle session has been let go
	if delivered := p.Delivered(uploading.Upload(letter).QueueID()); delivered.Header("X-Mark") != "seen" {
		t.Errorf("delivered as %s", delivered)
	}
	testenv.Check(t, <-done)
}

// Postfix hides its own Received field from a milter, which then is not the top
// one.
func TestHeadersOfAccessRulesAndEarlierMiltersUpsetNothing(t *testing.T) {
	t.Parallel()
	earlier := serveFilter(t, func(*milter.Message) milter.Scan {
		return milter.Scan{Respond: responding(milter.Response{Add: []milter.Header{{Name: "X-Other-Mark", Value: "earlier"}}})}
	})
	f := serve(t, marked)
	p := f.postfix("smtpd_milters = "+earlier.address+" "+f.address,
		"smtpd_client_restrictions = check_client_access static:{PREPEND X-Mark: prepended}",
		"smtpd_sender_restrictions = check_client_access static:{PREPEND Received-SPF: pass}")
	delivered := p.Deliver(stranger, "X-Mark: forged\nReceived: by a.example.org\n"+letter)
	if !slices.Equal(delivered.Headers("X-Mark"), []string{"seen"}) || delivered.Header("X-Other-Mark") != "" ||
		delivered.Header("Received-SPF") != "pass" || len(delivered.Headers("Received")) != 2 || f.last().Hops != 1 {
		t.Errorf("with %d hops, delivered as:\n%s", f.last().Hops, delivered)
	}
}

func TestLocallySubmittedMailIsServed(t *testing.T) {
	t.Parallel()
	f := serve(t, marked)
	p := f.postfix("non_smtpd_milters = " + f.address)
	sendmail := exec.Command(testenv.Program(t, "sendmail"), "-C", p.ConfigDir, "-f", "cron@example.test", "user@example.test")
	sendmail.Stdin = strings.NewReader("X-Mark: forged\n" + letter)
	testenv.Capture(t, sendmail).Output(t)
	testenv.Eventually(t, "the delivery", func() bool { return len(p.Inbox()) > 0 })
	delivered, seen := p.Inbox()[0], f.last()
	if !slices.Equal(delivered.Headers("X-Mark"), []string{"seen"}) || seen.QueueID != delivered.QueueID() || seen.Hops != 0 || !seen.Client.IsLoopback() {
		t.Errorf("the filter saw %+v of:\n%s", seen.Message, delivered)
	}
}
