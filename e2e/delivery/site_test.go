// Package delivery_test follows mail through a private Postfix and the real
// daemon.
package delivery_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

const head = `From: Sender <sender@example.org>
To: user@example.test
Subject: Lunch
Date: Mon, 1 Jun 2026 12:00:00 +0000
Message-ID: <lunch@example.org>
`

const (
	letter = head + "\nThanks for the notes from the meeting. Shall we talk them over at noon?\n"
	gtube  = head + "\n" + testenv.GTUBE + "\n"

	forged = "X-Spam-Score: -99.0\nx-spam-verdict: action=none; hops=0\nX-Spam-Flag: NO\nX-SPAM-STATUS: No\nX-Spam-Level: *\n"
)

var (
	stranger testenv.Envelope

	shadowHeaders    = []string{"X-Spam-Score", "X-Spam-Verdict"}
	enforcingHeaders = []string{"X-Spam-Score", "X-Spam-Verdict", "X-Spam-Status", "X-Spam-Level", "X-Spam-Flag"}
)

// start runs the test in parallel, with a daemon behind a Postfix.
func start(t *testing.T, config string) (*testenv.Daemon, *testenv.Postfix) {
	t.Helper()
	t.Parallel()
	daemon := testenv.NewDaemon(t, config)
	postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: daemon.Address})
	daemon.Start()
	return daemon, postfix
}

func checkVerdict(t *testing.T, mail testenv.Mail, action, mode string) {
	t.Helper()
	verdicts := mail.Headers("X-Spam-Verdict")
	if want := "action=" + action + "; mode=" + mode + ";"; len(verdicts) != 1 || !strings.HasPrefix(verdicts[0], want) {
		t.Errorf("the verdict is %q, want %q", verdicts, want)
	}
}

func scan(t *testing.T, daemon *testenv.Daemon, mail string) float64 {
	t.Helper()
	var result struct{ Score float64 }
	if err := json.Unmarshal([]byte(daemon.Pipe(mail, "scan", "--json")), &result); err != nil {
		t.Fatal(err)
	}
	return result.Score
}

var vocabulary = map[string][]string{
	"ham":  strings.Fields("meeting agenda minutes review patch thanks draft schedule 会议 纪要 项目 进度 谢谢"),
	"spam": strings.Fields("cheap pills winner prize click offer casino discount 发票 代开 优惠 中奖 免费"),
}

// sample makes the n-th mail of a class. Its route tells the class too, so a
// Received line that was read wrongly would show in the score.
func sample(class string, n int) string {
	words := vocabulary[class]
	var body []string
	for i := range 6 {
		body = append(body, words[(n+i*(1+n%5))%len(words)])
	}
	return fmt.Sprintf("Received: from %[1]s.example.net by relay.example.org\n\twith ESMTP; Mon, 1 Jun 2026 12:00:00 +0000\n"+
		"From: %[1]s%[2]d@example.org\nTo: user@example.test\nSubject: %[3]s\nMessage-ID: <%[1]s%[2]d@example.org>\n"+
		"Content-Type: text/plain; charset=utf-8\n\n%[4]s\n", class, n, words[n%8], strings.Join(body, " "))
}

// train makes the model ready, with spam and ham that have been delivered.
func train(t *testing.T, daemon *testenv.Daemon) {
	t.Helper()
	delivery := map[string]string{
		"ham":  "Received: from client.example.org (client.example.org [192.0.2.7]) by mx.example.test (Postfix)\n",
		"spam": "Received: from unknown by mx.example.test\n",
	}
	args := []string{"train"}
	for class := range vocabulary {
		var mbox strings.Builder
		for n := range 220 {
			mbox.WriteString("From a@example.org Mon Jun  1 12:00:00 2026\n" + delivery[class] + sample(class, n) + "\n")
		}
		args = append(args, "--"+class, testenv.WriteFile(t, filepath.Join(daemon.Dir, class+".mbox"), mbox.String()))
	}
	daemon.Run(args...)
}
