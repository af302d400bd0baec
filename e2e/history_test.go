package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/history"
	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/internal/verdictheader"
	"bayesmilter/mime"
)

func startTrained(t *testing.T, config string) *testenv.Daemon {
	t.Parallel()
	d := testenv.NewDaemon(t, config)
	d.Run(append([]string{"train"}, testenv.SampleFolders(t, 0, 440)...)...)
	d.Start()
	return d
}

// filter passes a message through the milter and returns its verdict's ID.
func filter(t *testing.T, d *testenv.Daemon, envelope milterclient.Envelope, message string) string {
	t.Helper()
	result, err := milterclient.Send(d.Address, testenv.Patience, envelope, milterclient.NewMail([]byte(message)))
	if err != nil {
		t.Fatal(err)
	}
	verdict, err := verdictheader.Parse(result.Header("X-Spam-Verdict"))
	if err != nil {
		t.Fatal(err)
	}
	return verdict.ID
}

func TestVerdictsAreSearchedExplainedAndTaughtByID(t *testing.T) {
	d := startTrained(t, "")
	ham := filter(t, d, milterclient.Envelope{QueueID: "4HamQ1", To: []string{"Ann@example.org"}}, testenv.Sample(1000))
	spam := filter(t, d, milterclient.Envelope{QueueID: "4SpamQ2", From: "bulk@example.com"},
		strings.Replace(testenv.Sample(1001), "Subject: about", "Subject: =?gb2312?B?t6LGsQ==?= \x1b[2J", 1))

	for query, want := range map[string]string{
		"": spam + ham, "--subject 发票": spam, "--sender BULK@": spam, "--recipient ann@": ham, "--queue-id 4HamQ1": ham,
		"--action tag,reject": spam, "--max-score -1": ham, "--since 1h --limit 1": spam, "--before " + spam: ham, "--until 1h": "",
	} {
		got := ""
		for _, e := range jsonLines[history.Record](t, d.Run(strings.Fields("history --json "+query)...)) {
			got += e.ID.String()
		}
		if got != want {
			t.Errorf("history %s found %q, want %q", query, got, want)
		}
	}
	if shown := d.Run("history") + d.Run("explain", spam) + d.Pipe("m q", "review", "--flagged"); strings.Contains(shown, "\x1b") {
		t.Errorf("an escape from a mail reached the terminal: %q", shown)
	}
	wantParts(t, d.Run("explain", "--json", "4SpamQ2"), `"features":[{"name":`, `"verdict":{"id":"`+spam)

	noText := d.Try("", "explain", ham)
	testenv.WantFailure(t, noText, "give the message's file")
	wantParts(t, noText.Stdout, "the score reaches no threshold")
	testenv.WantFailure(t, d.Try("", "learn", "spam", spam, ham), "give the message's file")
	testenv.WantFailure(t, d.Try("", "learn", "spam", spam, "4Missing"), "no such verdict")
	wantParts(t, d.Run("status", "--json"), `"lessons":{"spam":220,"ham":220}`)

	wantParts(t, d.Run("learn", "ham", spam), "learned as ham")
	wantParts(t, d.Run("explain", spam), "tag (shadow)", "ham (administrator", "The model has changed since")
	d.Run("model", "retrain")
	d.Stop()
	d.Pipe(testenv.Sample(1000), "learn", "spam", "--user", "ann")
	if r := readReport(t, d); r.HamLostInShadow.Tag != 1 || r.Drift.Missed.Missed != 1 {
		t.Errorf("with two corrections: %+v, %+v", r.HamLostInShadow, r.Drift.Missed)
	}
	wantParts(t, d.Run("forget", spam, ham), spam+": forgotten", ham+": forgotten")
	if r := readReport(t, d); r.KnownHam+r.KnownSpam+r.Drift.Missed.Reported != 0 {
		t.Errorf("forgotten lessons are still evidence: %+v", r)
	}
}

func TestUndoingAReviewRestoresTheScore(t *testing.T) {
	d := startTrained(t, "")
	mail := unsureMail(t, d)
	d.Pipe(mail, "learn", "spam", "--user", "ann")
	// The report has made the model surer, so the threshold follows the score.
	score := jsonLines[struct{ Score float64 }](t, d.Pipe(mail, "scan", "--json"))[0].Score
	d.Reload("[actions]\ntag = " + policy.FormatScore(score))
	filter(t, d, milterclient.Envelope{}, mail)
	before := d.Pipe(mail, "scan", "--json")

	wantParts(t, d.Pipe(testenv.Sample(2), "review"), "Learned 0 spam and 0 ham")
	wantParts(t, d.Pipe("u n u h u", "review"), "nothing to undo", "learned as ham", "Learned 0 spam and 0 ham; 1 still waiting")
	if after := d.Pipe(mail, "scan", "--json"); after != before {
		t.Errorf("before the review: %safter undoing it: %s", before, after)
	}
	wantParts(t, d.Run("forget", "--user", "ann"), "Forgot 1 ")
	wantParts(t, d.Pipe("h", "review"), "Learned 0 spam and 1 ham")
	wantParts(t, d.Run("review"), "No mail is waiting")
}

func TestUndisputedTaggedMailIsLearnedOnlyIfAsked(t *testing.T) {
	d := startTrained(t, "")
	d.Pipe(testenv.Sample(1003), "learn", "spam")
	d.Pipe(testenv.Sample(1003), "forget")
	withHistory(t, d, func(h *history.History) {
		for n, daysAgo := range map[int]int{1001: 4, 1003: 4, 1005: 2} {
			doc, _ := mime.Parse(strings.NewReader(testenv.Sample(n)), mime.Options{})
			h.Record(history.Record{
				ID:      history.NewID(time.Now().AddDate(0, 0, -daysAgo)),
				Verdict: policy.Verdict{Score: 9, Action: policy.Tag, Mode: policy.Enforce, Reason: policy.ByScore},
			}, doc)
		}
	})
	d.Stop()
	wantParts(t, d.Run("status", "--json"), `"lessons":{"spam":220,`)
	d.Configure("[learning]\nauto_learn_days = 3")
	d.Start()
	d.WaitLog("learned undisputed mail", "messages=1")
	if r := readReport(t, d); r.KnownSpam != 0 {
		t.Errorf("the filter's own lesson counts as evidence: %+v", r)
	}
	wantParts(t, d.Pipe(testenv.Sample(1001), "learn", "ham", "--user", "ann"), "learned as ham")
	wantParts(t, d.Pipe(testenv.Sample(1001), "scan", "--recipient", "ann@example.org"), "none")
	wantParts(t, d.Run("reporters", "ann"), "waiting")
}

func TestADamagedHistoryStopsNeitherMailNorLessons(t *testing.T) {
	t.Parallel()
	d := testenv.StartDaemon(t, "")
	d.Stop()
	junk := strings.Repeat("not a database ", 1000)
	path := testenv.WriteFile(t, filepath.Join(d.StateDir, history.FileName), junk)
	d.Start()
	filter(t, d, milterclient.Envelope{}, testenv.Sample(1))
	d.Pipe(testenv.Sample(1), "learn", "spam")
	wantParts(t, d.Run("status"), "1 verdicts were not recorded", "history is damaged")
	testenv.WantFailure(t, d.Try("", "report"), "history is damaged")
	d.Stop()
	if kept, err := os.ReadFile(path); err != nil || !bytes.Equal(kept, []byte(junk)) {
		t.Errorf("the damaged file was changed: %v", err)
	}
}

func TestAQuarantineThatCannotBeReadIsMentionedOnceMailCanBeHeld(t *testing.T) {
	t.Parallel()
	d := testenv.NewDaemon(t, "")
	const unreachable = "\n[postfix]\nconfig_dir = 'absent'\nhelper_socket = '/absent.sock'"
	for config, want := range map[string]bool{
		"shadow = false":          false,
		"actions.quarantine = 10": false,
		"[recipients.'example.org']\nshadow = false\nquarantine = 10": true,
	} {
		d.Configure(config + unreachable)
		for _, command := range []string{"status", "report"} {
			if got := d.Try("", command); got.Exit != 0 || strings.Contains(got.Stderr, "Held mail is not counted") != want {
				t.Errorf("%s with %q: %+v", command, config, got)
			}
		}
	}
}
