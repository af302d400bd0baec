package postfix

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"bayesmilter/internal/doctor"
	"bayesmilter/internal/testenv"
	"bayesmilter/milter"
)

// policydSPF answers as the program of that name does with Header_Type = AR.
const policydSPF = `while read -r line; do
	case $line in
	sender=*) sender=${line#sender=} ;;
	'') printf 'action=PREPEND Authentication-Results: mx.example.test; spf=pass (sender SPF authorized) smtp.mailfrom=%s (client-ip=192.0.2.7; helo=dkim.example.org; envelope-from=%s; receiver=<UNKNOWN>)\n\n' "${sender#*@}" "$sender" ;;
	esac
done`

// startWithPolicydSPF has a rule that deletes every header under the verifier's name.
func startWithPolicydSPF(t *testing.T, verifier string) (*testenv.Daemon, *testenv.Postfix) {
	dir := testenv.Dir(t)
	program := testenv.WriteFile(t, filepath.Join(dir, "policyd-spf"), policydSPF)
	settings := testenv.WriteFile(t, filepath.Join(dir, "policyd-spf.conf"), "Header_Type = AR\n")
	d, p, _ := mistake{
		config: "authserv_id = 'mx.example.test'\nlists.allow = ['example.org']", milters: verifier + " " + rightEntry,
		main: []string{"smtpd_data_restrictions = check_policy_service unix:private/policy",
			"header_checks = regexp:{{/^Authentication-Results:.*mx\\.example\\.test/ IGNORE}}"},
		master: []string{"policy unix - n n - 0 spawn user=nobody argv=/bin/sh " + program + " " + settings},
	}.build(t)
	return d, p
}

func TestTheRuleAgainstForgedProofSparesThePolicyServicesHeader(t *testing.T) {
	t.Parallel()
	d, p := startWithPolicydSPF(t, dkimMilter)
	const mail = "From: ann@example.org\nSubject: hello\n\nSee you at noon.\n"
	if lost := p.Deliver(testenv.Envelope{}, mail); lost.Header("Authentication-Results") != "" {
		t.Fatalf("Postfix does not mind this mistake:\n%s", lost)
	}
	shell(t, finding(t, d, "forged-proof").Fix)
	testenv.Eventually(t, "SPF to count as proof", func() bool {
		return strings.Contains(p.Deliver(testenv.Envelope{From: "bounce-dmarc=1@example.org"}, mail).Header("X-Spam-Verdict"), "list=allow")
	})
	if f := finding(t, d, "forged-proof"); f.Level != doctor.OK {
		t.Errorf("after the fix: %+v", f)
	}
	for _, forged := range []string{
		"dkim=pass header.d=example.org", "spf=pass smtp.mailfrom=example.org", "spf=none; dkim=pass header.d=example.org",
		"spf=none (a)\n ; dmarc=pass header.from=example.org (b)", `spf=none x="("; dkim=pass header.d=example.org y=")"`,
		`spf=none \(; dkim=pass header.d=example.org \)`,
	} {
		got := p.Deliver(testenv.Envelope{From: "forger@bad.example"}, "Authentication-Results: mx.example.test; "+forged+"\n"+mail)
		results := strings.Join(got.Headers("Authentication-Results"), "\n")
		if strings.Contains(got.Header("X-Spam-Verdict"), "list=allow") || strings.Contains(results, "header.") || !strings.Contains(results, "smtp.mailfrom=bad.example") {
			t.Errorf("with %s:\n%s", forged, got)
		}
	}
}

func TestAfterTheDoctorsFixAScannerSeesHeldMail(t *testing.T) {
	t.Parallel()
	var scanned atomic.Int32
	address := "inet:" + testenv.FreeAddress(t)
	listener := testenv.Must(milter.Listen(address, 0, ""))
	scanner := milter.NewServer(func(*milter.Message) milter.Scan {
		return milter.Scan{Respond: func() (milter.Response, error) {
			scanned.Add(1)
			return milter.Response{}, nil
		}}
	}, slog.New(slog.DiscardHandler))
	go func() { _ = scanner.Serve(listener) }() // it ends with the listener
	defer listener.Close()
	d, p, _ := mistake{config: holding, milters: rightEntry + " " + address}.build(t)
	hold := func() bool {
		p.Send(testenv.Envelope{}, "Subject: held\n\n"+testenv.GTUBE+"\n")
		return scanned.Load() > 0
	}
	f := finding(t, d, "order")
	if hold() || len(p.Held()) != 1 || f.Level != doctor.Problem {
		t.Fatalf("the scanner saw %d mails, and the doctor found %+v", scanned.Load(), f)
	}
	shell(t, f.Fix)
	testenv.Eventually(t, "the scanner to see held mail", hold)
	if len(p.Inbox()) > 0 {
		t.Error("mail is no longer held")
	}
}

func TestAfterTheDoctorsFixWebmailIsNotTagged(t *testing.T) {
	t.Parallel()
	d, p, _ := mistake{config: "shadow = false", milters: rightEntry}.build(t)
	send := func(n int) testenv.Mail {
		return p.Deliver(testenv.Envelope{Client: "127.0.0.1", From: ann, To: []string{"customer@example.org", bob}},
			fmt.Sprintf("Subject: offer %d\n\n%s\n", n, testenv.GTUBE))
	}
	before := send(1)
	f := finding(t, d, "own-mail")
	if before.Header("X-Spam-Flag") != "YES" || f.Level != doctor.Problem {
		t.Fatalf("found %+v, after:\n%s", f, before)
	}
	shell(t, f.Fix)
	if after, f := send(2), finding(t, d, "own-mail"); after.Header("X-Spam-Score") != "" || f.Level != doctor.OK {
		t.Errorf("found %+v, after:\n%s", f, after)
	}
}
