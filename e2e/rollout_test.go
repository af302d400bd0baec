// Package e2e tells the stories that span the whole product. The folders below
// it test one part each.
package e2e

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/history"
	"bayesmilter/internal/quarantine"
	"bayesmilter/internal/report"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
)

type printedReport struct {
	report.Report
	Alarms     []string
	Quarantine quarantine.Summary
	exit       int
}

func readReport(t *testing.T, d *testenv.Daemon) printedReport {
	t.Helper()
	result := d.Try("", "report", "--json")
	r := printedReport{exit: result.Exit}
	if err := json.Unmarshal([]byte(result.Stdout), &r); err != nil {
		t.Fatalf("%v: %+v", err, result)
	}
	return r
}

func jsonLines[T any](t *testing.T, output string) (all []T) {
	t.Helper()
	for line := range strings.Lines(output) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatal(err)
		}
		all = append(all, value)
	}
	return all
}

func wantParts(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("%q is missing from:\n%s", part, output)
		}
	}
}

// unsureMail mixes the words of a spam and a ham until the model is in doubt.
func unsureMail(t *testing.T, d *testenv.Daemon) string {
	t.Helper()
	words := func(n int) []string {
		_, body, _ := strings.Cut(testenv.Sample(n), "\n\n")
		return strings.Fields(body)
	}
	var mails, paths []string
	for i := range 120 {
		cut := i % 30
		mails = append(mails, fmt.Sprintf("From: mixed@example.org\nSubject: mixed %d\n\n%s\n", i, strings.Join(slices.Concat(words(2*i + 1)[:cut], words(2 * i)[cut:]), " ")))
		paths = append(paths, testenv.WriteFile(t, filepath.Join(d.Dir, "mixed", fmt.Sprint(i)), mails[i]))
	}
	for i, scanned := range jsonLines[struct{ Score float64 }](t, d.Run(append([]string{"scan", "--json"}, paths...)...)) {
		if 3.5 < scanned.Score && scanned.Score < 6.5 {
			return mails[i]
		}
	}
	t.Fatal("no mixture leaves the model unsure")
	return ""
}

// withHistory stops the daemon to write verdicts of days that are past.
func withHistory(t *testing.T, d *testenv.Daemon, write func(*history.History)) {
	d.Stop()
	h := history.Open(filepath.Join(d.StateDir, history.FileName), config.Default().History, slog.New(slog.DiscardHandler))
	write(h)
	if err := h.Close(); err != nil || h.Health() != (history.Health{}) {
		t.Fatal(err, h.Health())
	}
	d.Start()
}

func TestFromShadowToEnforcing(t *testing.T) {
	t.Parallel()
	d := testenv.NewDaemon(t, "")
	postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: d.Address, Main: []string{"relay_domains = example.net", "relay_transport = discard"}})
	base := fmt.Sprintf("[postfix]\nconfig_dir = %q\n", postfix.ConfigDir)
	d.Configure(base)
	d.Run(append([]string{"train"}, testenv.SampleFolders(t, 0, 440)...)...)
	d.Start()
	send := func(from, to, step int, mail func(int) string) {
		t.Helper()
		session := postfix.Dial(testenv.Envelope{})
		defer session.Close()
		for n := from; n < to; n += step {
			if reply := session.Send(testenv.Envelope{To: []string{"user@example.net"}}, mail(n)); reply.Code != 250 {
				t.Fatalf("message %d: %v", n, reply)
			}
		}
	}

	t.Log("In shadow, spam is delivered with its score, and nothing shows yet that enforcing is safe.")
	spam := postfix.Deliver(testenv.Envelope{}, testenv.Sample(1001))
	if spam.Header("X-Spam-Flag") != "" || !strings.HasPrefix(spam.Header("X-Spam-Verdict"), "action=tag; mode=shadow") {
		t.Fatalf("in shadow, spam came as:\n%s", spam)
	}
	send(2000, 2760, 2, testenv.Sample)
	send(2001, 2200, 2, testenv.Sample)
	postfix.Deliver(testenv.Envelope{}, unsureMail(t, d))
	if r := readReport(t, d); r.Messages != 482 || r.InShadow.Tag < 101 || r.Evidence.Enough || r.exit != 0 {
		t.Fatalf("before any lesson: %+v", r)
	}

	t.Log("A review and the sorted mailboxes give the evidence.")
	wantParts(t, d.Pipe("s q", "review"), "Subject: mixed", "Learned 1 spam and 0 ham")
	d.Run(append([]string{"train"}, testenv.SampleFolders(t, 2000, 2760)...)...)
	wantParts(t, d.Run("report"), "380 as ham", "Enough evidence to leave shadow: YES")

	t.Log("One domain enforces. A mail that is held wrongly is explained, released and delivered.")
	wantParts(t, d.Reload(base+"[recipients.\"example.test\"]\nshadow = false\nquarantine = 6\n"), "reloaded")
	send(3001, 3002, 1, testenv.Sample)
	queueID := postfix.Send(testenv.Envelope{}, testenv.Sample(3003)).QueueID()
	if held := postfix.Held(); !slices.Equal(held, []string{queueID}) {
		t.Fatalf("held %v, want only the enforcing domain's %s", held, queueID)
	}
	wantParts(t, d.Run("report", "--recipient", "@Example.TEST"), "3 messages", "0 tagged, 1 held", "quarantine 6.0")
	wantParts(t, d.Run("report", "--recipient", "user@example.net"), "481 messages", "380 as ham", `config set 'recipients."user@example.net".shadow' false`)
	wantParts(t, d.Run("report", "--recipient", "nobody@example.net"), " 0 messages", "No mail was scored")
	wantParts(t, d.Run("explain", queueID), "quarantine (enforce): the score reaches the quarantine threshold, 6.0", "weaker features")
	wantParts(t, d.Run("report"), "1 held, the oldest for")
	d.Run("quarantine", "release", "--ham", queueID)
	postfix.Delivered(queueID)
	if r := readReport(t, d); r.HamLost.Quarantine != 1 || r.Quarantine.Count != 0 {
		t.Errorf("after the release: %+v lost, %+v", r.HamLost, r.Quarantine)
	}

	t.Log("A candidate that knows a new kind of spam touches no mail until it is promoted.")
	crypto := func(n int) string {
		return fmt.Sprintf("From: desk@example.com\nSubject: wallet airdrop %d\n\nclaim your token airdrop, connect wallet, enter seed phrase, staking yield doubled overnight\n", n)
	}
	for n := range 20 {
		testenv.WriteFile(t, filepath.Join(d.Dir, "crypto", fmt.Sprint(n)), crypto(n))
	}
	d.Run("train", "--candidate", "--spam", filepath.Join(d.Dir, "crypto"))
	wantParts(t, postfix.Deliver(testenv.Envelope{}, crypto(100)).Header("X-Spam-Verdict"), "action=none")
	wantParts(t, d.Run("report"), "The candidate differs on 1 of 1 message.", "wallet airdrop 100")
	d.Run("model", "promote")
	send(101, 102, 1, crypto)
	if last := jsonLines[history.Record](t, d.Run("history", "--json", "--limit", "1"))[0]; last.Score < 5 || readReport(t, d).Candidate != nil {
		t.Errorf("after the promotion: %+v", last)
	}

	t.Log("After a week of such days there is no alarm, until the mail changes.")
	today := jsonLines[history.Record](t, d.Run("history", "--json", "--limit", "0"))
	withHistory(t, d, func(h *history.History) {
		for ago := 1; ago <= 8; ago++ {
			for i, e := range today {
				if i%9 != ago {
					e.ID = history.NewID(e.Time.Add(-time.Duration(ago) * 24 * time.Hour))
					h.Record(e, new(mime.Document))
				}
			}
		}
	})
	send(4000, 4040, 1, testenv.Sample)
	if r := readReport(t, d); r.exit != 0 || r.Drift.Scores.State != report.Steady || r.Drift.Unknown.State != report.Steady {
		t.Fatalf("on steady traffic: exit %d, %+v", r.exit, r.Drift)
	}
	send(0, 200, 1, func(n int) string {
		return fmt.Sprintf("From: post@example.net\nSubject: Lieferung %d\n\nIhre Sendung wartet im Lager, bitte bestätigen Sie umgehend die Anschrift und zahlen Sie die Gebühr\n", n)
	})
	if r := readReport(t, d); r.exit == 0 || !slices.Contains(r.Alarms, "scores") || !slices.Contains(r.Alarms, "unknown features") {
		t.Errorf("on changed traffic: exit %d, %+v", r.exit, r.Drift)
	}
}
