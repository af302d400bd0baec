package delivery_test

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

// oddMail is what Postfix passes on unchanged, though a filter might not.
var oddMail = map[string]string{
	"plain":          letter,
	"GTUBE":          gtube,
	"no body":        head + "\n",
	"no subject":     "From: a@example.org\n\nHello\n",
	"odd spacing":    "X-Tight:value\nX-Wide:    value  \nX-Empty:\nX-Folded:\n\tlate\n  value\n" + letter,
	"raw GBK":        "Subject: \xb7\xa2\xc6\xb1\n\n\xb4\xfa\xbf\xaa\xb7\xa2\xc6\xb1\n",
	"dots":           head + "\n.\n..\n.click\nFrom here on\n\n\n",
	"broken MIME":    head + "Content-Type: multipart/mixed; boundary=a\n\n--b\nContent-Transfer-Encoding: base64\n\n!!!\n",
	"long line":      head + "\n" + strings.Repeat("cheap pills ", 500) + "\n",
	"several chunks": head + "\n" + strings.Repeat("会议 minutes and agenda\n", 10_000),
}

func TestShadowAddsTwoHeadersAndChangesNothingElse(t *testing.T) {
	_, postfix := start(t, "subject_tag = \"[SPAM]\"\n[actions]\ntag = -50.0\nquarantine = 10.0\nreject = 15.0\n")
	oneDecimal := regexp.MustCompile(`^-?\d+\.\d$`)
	for name, message := range oddMail {
		mail := postfix.Deliver(stranger, message).AsSent()
		if got := mail.Without(shadowHeaders...); string(got) != message {
			t.Errorf("%s was delivered as %.600q", name, got)
		}
		if scores := mail.Headers("X-Spam-Score"); len(scores) != 1 || !oneDecimal.MatchString(scores[0]) {
			t.Errorf("%s has the scores %q", name, scores)
		}
	}
	checkVerdict(t, postfix.Deliver(stranger, gtube), "reject", "shadow")
}

func TestShadowRemovesOnlyTheHeadersThatItWrites(t *testing.T) {
	_, postfix := start(t, "")
	sent := testenv.Mail(forged + head + forged + "\n" + testenv.GTUBE + "\n")
	mail := postfix.Deliver(stranger, string(sent)).AsSent()
	checkVerdict(t, mail, "tag", "shadow")
	if scores := mail.Headers("X-Spam-Score"); len(scores) != 1 || scores[0] != "1000.0" {
		t.Errorf("the scores are %q", scores)
	}
	if mail.Without(shadowHeaders...) != sent.Without(shadowHeaders...) {
		t.Errorf("the other filter's headers were changed:\n%s", mail)
	}
}

func TestAnotherPrefixLeavesAnotherFiltersHeadersAlone(t *testing.T) {
	_, postfix := start(t, "header_prefix = \"X-Bayes-\"\n")
	mail := postfix.Deliver(stranger, "X-Bayes-Score: -9.0\n"+forged+gtube).AsSent()
	if mail.Header("X-Bayes-Score") != "1000.0" || mail.Without("X-Bayes-Score", "X-Bayes-Verdict") != forged+gtube {
		t.Errorf("delivered as:\n%s", mail)
	}
}

func TestEachMessageGetsOneLogLine(t *testing.T) {
	daemon, postfix := start(t, "")
	id := postfix.Deliver(stranger, gtube).QueueID()
	line := daemon.WaitLog("queue_id=" + id)
	for _, part := range []string{"score=1000.0", "action=tag", "mode=shadow"} {
		if !strings.Contains(line, part) {
			t.Errorf("%q lacks %s", line, part)
		}
	}
	if n := strings.Count(daemon.Log(), id); n != 1 {
		t.Errorf("the message is logged %d times", n)
	}
}

func TestDeliveredCopyScoresAsItDidOnArrival(t *testing.T) {
	daemon, postfix := start(t, "shadow = false\nsubject_tag = \"[垃圾]\"\n")
	train(t, daemon)
	messages := map[string]string{
		"ham":                   sample("ham", 1000),
		"tagged spam":           sample("spam", 1000),
		"forged verdict":        forged + sample("spam", 1001),
		"headers Postfix drops": "Return-Path: <a@example.org>\nBcc: b@example.org\nContent-Length: 9\n" + sample("ham", 1001),
		"malformed header":      "From: a@example.org\nnot a header\nSubject: casino\n\ncheap pills\n",
		"spam with no subject":  strings.Replace(sample("spam", 1002), "Subject:", "X-Topic:", 1),
		"no header":             "cheap pills\n",
		"mbox line":             "From a@example.org Mon Jun  1 12:00:00 2026\n" + sample("spam", 1003),
	}
	for name, message := range oddMail {
		messages[name] = message
	}
	for name, message := range messages {
		mail := postfix.Deliver(stranger, message)
		arrived, err := strconv.ParseFloat(mail.Header("X-Spam-Score"), 64)
		if scanned := scan(t, daemon, string(mail)); err != nil || math.Abs(scanned-arrived) > 0.05001 {
			t.Errorf("%s scored %v on arrival and %v once delivered:\n%.900s", name, arrived, scanned, mail)
		}
	}
}
