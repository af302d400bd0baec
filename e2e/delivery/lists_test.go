package delivery_test

import (
	"slices"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestListEditsCountFromTheNextMessage(t *testing.T) {
	daemon, postfix := start(t, "shadow = false")
	if got := daemon.Run("lists", "add", "block", "@Example.org"); got != "Added: block example.org\n" {
		t.Errorf("lists add says %q", got)
	}
	if reply := postfix.Send(stranger, letter); reply.Code != 550 {
		t.Errorf("blocked mail got %v", reply)
	}
	if got, want := daemon.Run("lists", "--json"), `{"list":"block","match":"example.org","in_config":false}`+"\n"; got != want {
		t.Errorf("lists says %q", got)
	}

	daemon.Reload("shadow = true")
	checkVerdict(t, postfix.Deliver(stranger, letter), "reject", "shadow")

	daemon.Reload("shadow = false")
	daemon.Run("lists", "remove", "example.org")
	daemon.Run("lists", "add", "allow", "198.51.100.0/24")
	checkVerdict(t, postfix.Deliver(stranger, gtube), "tag", "enforce")
	checkVerdict(t, postfix.Deliver(testenv.Envelope{Client: "198.51.100.9"}, gtube), "none", "enforce")
}

func TestVIPNeedsProofOfTheSender(t *testing.T) {
	_, postfix := start(t, "shadow = false\nauthserv_id = 'mx.example.test'\n[lists]\nvip = ['sender@example.org']")
	const pass = "Authentication-Results: mx.example.test;\n\tdkim=pass (2048-bit key; unprotected) header.d=example.org\n"
	const fail = "Authentication-Results: mx.example.test; dkim=none\n"

	mail := postfix.Deliver(stranger, pass+gtube)
	checkVerdict(t, mail, "none", "enforce")
	if verdict := mail.Header("X-Spam-Verdict"); !strings.HasSuffix(verdict, "; list=vip") {
		t.Errorf("the verdict is %q", verdict)
	}
	for _, unproven := range []string{gtube, fail + pass + gtube, pass + "From: sender@example.org\n" + gtube} {
		checkVerdict(t, postfix.Deliver(stranger, unproven), "tag", "enforce")
	}
}

func TestOneDomainIsEnforcedUnlessARecipientIsInShadow(t *testing.T) {
	daemon, postfix := start(t, "[recipients.'example.test']\nshadow = false\nreject = 15")
	if got := daemon.Run("config", "check"); !strings.Contains(got, "shadow; enforce for example.test") {
		t.Errorf("config check says %q", got)
	}
	if reply := postfix.Send(testenv.Envelope{To: []string{"User+x@Example.test"}}, gtube); reply.Code != 550 {
		t.Errorf("got %v", reply)
	}
	daemon.Reload("[recipients.'example.test']\nshadow = false\nreject = 15\n[recipients.'ann@example.test']\nshadow = true")
	for _, to := range [][]string{{"ann@example.test", "user@example.test"}, {"user@example.test", "ann@example.test"}} {
		checkVerdict(t, postfix.Deliver(testenv.Envelope{To: to}, gtube), "reject", "shadow")
	}
}

func TestConfigCheckFailsOnAFaultAndNamesItsLine(t *testing.T) {
	t.Parallel()
	path := testenv.WriteFile(t, testenv.Dir(t)+"/b.toml", "# ours\nshadwo = false\n")
	got := testenv.Run(t, "", "--config", path, "config", "check")
	if got.Exit == 0 || got.Stdout != "" || !strings.Contains(got.Stderr, path+":2: shadwo: unknown key; did you mean shadow?") {
		t.Errorf("got %+v", got)
	}
}

func TestABlockIsCarriedOutForEachRecipient(t *testing.T) {
	daemon, postfix := start(t, "shadow = false\n[recipients.'shadow@example.test']\nshadow = true")
	daemon.Run("lists", "add", "block", "example.org", "--recipient", "example.test")
	replies := func(to ...string) (codes []int) {
		session := postfix.Dial(stranger)
		defer session.Close()
		session.Command("MAIL FROM:<sender@example.org>")
		for _, recipient := range to {
			codes = append(codes, session.Command("RCPT TO:<"+recipient+"@example.test>").Code)
		}
		return append(codes, session.Finish(letter).Code)
	}
	if got := replies("shadow", "user", "postmaster"); !slices.Equal(got, []int{250, 550, 452, 250}) {
		t.Errorf("got %v", got)
	}
	if got := daemon.Run("history", "--recipient", "user@", "--json"); !strings.Contains(got, `"action":"reject","mode":"enforce","reason":"list"`) {
		t.Errorf("history has %s", got)
	}
	// Now only the message can tell whether the block holds.
	daemon.Run("lists", "add", "allow", "--unverified", "friend@example.net", "--recipient", "user@example.test")
	if got := replies("user", "shadow"); !slices.Equal(got, []int{250, 452, 550}) {
		t.Errorf("got %v", got)
	}
}
