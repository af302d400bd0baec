package delivery_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

const rejecting = "shadow = false\n[actions]\nreject = 15.0\n"

func TestActionsFollowTheThresholds(t *testing.T) {
	daemon, postfix := start(t, "")
	train(t, daemon)
	ham, spam := sample("ham", 1000), sample("spam", 1000)
	score := scan(t, daemon, spam)
	// reach sets the thresholds so that the spam reaches that many of them.
	reach := func(actions int) {
		tag := score - float64(actions) + 0.5
		daemon.Reload(fmt.Sprintf("shadow = false\n[actions]\ntag = %f\nquarantine = %f\nreject = %f\n", tag, tag+1, tag+2))
	}

	reach(0)
	checkVerdict(t, postfix.Deliver(stranger, spam), "none", "enforce")

	reach(1)
	mail := postfix.Deliver(stranger, spam).AsSent()
	checkVerdict(t, mail, "tag", "enforce")
	if mail.Header("X-Spam-Flag") != "YES" || !strings.HasPrefix(mail.Header("X-Spam-Status"), "Yes, score=") ||
		!strings.HasPrefix(mail.Header("X-Spam-Level"), "*") || string(mail.Without(enforcingHeaders...)) != spam {
		t.Errorf("tagged as:\n%s", mail)
	}

	reach(2)
	id := postfix.Send(stranger, spam).QueueID()
	if held := postfix.Held(); !slices.Equal(held, []string{id}) {
		t.Fatalf("held: %v, want %s", held, id)
	}
	checkVerdict(t, postfix.Queued(id), "quarantine", "enforce")
	if flag := postfix.Queued(id).Header("X-Spam-Flag"); flag != "YES" {
		t.Errorf("held mail has the flag %q", flag)
	}

	reach(3)
	if reply := postfix.Send(stranger, spam); reply.String() != "550 5.7.1 Message refused as spam" {
		t.Errorf("the reply was %v", reply)
	}

	mail = postfix.Deliver(stranger, ham)
	checkVerdict(t, mail, "none", "enforce")
	if status := mail.Header("X-Spam-Status"); mail.Headers("X-Spam-Flag") != nil || !strings.HasPrefix(status, "No,") || strings.Contains(strings.ToLower(status), "yes") {
		t.Errorf("good mail was marked as:\n%s", mail)
	}
	if n := len(postfix.InboxFiles()); n != 3 {
		t.Errorf("%d messages were delivered, want 3", n)
	}
}

func TestModelThatIsNotReadyAtMostTags(t *testing.T) {
	_, postfix := start(t, "shadow = false\n[actions]\ntag = -90.0\nquarantine = -80.0\nreject = -70.0\n")
	checkVerdict(t, postfix.Deliver(stranger, letter), "tag", "enforce")
}

func TestRejectUsesTheConfiguredReply(t *testing.T) {
	const reply = "554 5.7.0 100% refused; see https://example.test/a%20b"
	_, postfix := start(t, rejecting+"reject_reply = \""+reply+"\"\n")
	if got := postfix.Send(stranger, gtube); got.String() != reply {
		t.Errorf("the reply was %v", got)
	}
}

func TestSubjectTagGoesOnSpamOnce(t *testing.T) {
	_, postfix := start(t, "shadow = false\nsubject_tag = \"[SPAM]\"\n")
	for subject, want := range map[string]string{
		"Subject: Lunch\n":                 "[SPAM] Lunch",
		"Subject: [SPAM] Lunch\n":          "[SPAM] Lunch",
		"Subject: =?gb2312?B?t6LGsQ==?=\n": "[SPAM] =?gb2312?B?t6LGsQ==?=",
		"":                                 "[SPAM]",
	} {
		mail := postfix.Deliver(stranger, strings.Replace(gtube, "Subject: Lunch\n", subject, 1))
		if got := mail.Headers("Subject"); !slices.Equal(got, []string{want}) {
			t.Errorf("%q became %q", subject, got)
		}
	}
	if got := postfix.Deliver(stranger, letter).Header("Subject"); got != "Lunch" {
		t.Errorf("good mail got the subject %q", got)
	}
}

func TestEnforcingRemovesEveryForgedHeader(t *testing.T) {
	_, postfix := start(t, "shadow = false\n")
	junk := "X-Spam-Flag: YES\n" + forged
	mail := postfix.Deliver(stranger, junk+strings.Replace(letter, "\n\n", "\n"+junk+"\n", 1)).AsSent()
	for name, want := range map[string]int{"X-Spam-Score": 1, "X-Spam-Status": 1, "X-Spam-Level": 1, "X-Spam-Flag": 0} {
		if values := mail.Headers(name); len(values) != want || slices.Contains(values, "-99.0") || slices.Contains(values, "No") {
			t.Errorf("%s is %q", name, values)
		}
	}
	checkVerdict(t, mail, "none", "enforce")
	if mail.Without(enforcingHeaders...) != letter {
		t.Errorf("delivered as:\n%s", mail)
	}
}

func TestOwnUsersAndTrustedNetworksAreNotFiltered(t *testing.T) {
	_, postfix := start(t, "trusted_networks = [\"198.51.100.0/24\"]\n"+rejecting)
	for _, envelope := range []testenv.Envelope{{Login: "ann"}, {Client: "198.51.100.9"}} {
		if mail := postfix.Deliver(envelope, gtube).AsSent(); mail != gtube {
			t.Errorf("from %+v, delivered as:\n%s", envelope, mail)
		}
	}
	for _, client := range []string{"198.51.101.9", "127.0.0.1"} {
		if reply := postfix.Send(testenv.Envelope{Client: client}, gtube); reply.Code != 550 {
			t.Errorf("from %s, the reply was %v", client, reply)
		}
	}
}

func TestMailToPostmasterOrAbuseIsAtMostTagged(t *testing.T) {
	_, postfix := start(t, rejecting)
	for _, to := range [][]string{
		{"postmaster@example.test"}, {"Abuse@example.test"},
		{"user@example.test", "postmaster@example.test"}, {"abuse@example.test", "user@example.test"},
	} {
		checkVerdict(t, postfix.Deliver(testenv.Envelope{To: to}, gtube), "tag", "enforce")
	}
	if reply := postfix.Send(testenv.Envelope{To: []string{"not-abuse@example.test"}}, gtube); reply.Code != 550 {
		t.Errorf("the reply was %v", reply)
	}
}
