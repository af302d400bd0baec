package state

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"bayesmilter/internal/control"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
)

func TestTrainSaysWhatItLearnedAndWhatItDidNot(t *testing.T) {
	withAndWithoutDaemon(t, func(t *testing.T, d *testenv.Daemon) {
		testenv.WantText(t, d.Run("status"), "not ready", "200 more spam and 200 more ham")
		sources := testenv.SampleFolders(t, 0, 20)
		ham, spam := sources[1], sources[3]
		testenv.WriteFile(t, filepath.Join(ham, "copy.eml"), "Delivered-To: user@example.test\n"+testenv.Sample(0))
		testenv.WriteFile(t, filepath.Join(spam, "both.eml"), testenv.Sample(2))
		testenv.WriteFile(t, filepath.Join(spam, "empty.eml"), "")
		testenv.WantText(t, d.Run(append([]string{"train"}, sources...)...),
			"Learned     10 spam, 9 ham", "0 spam, 1 ham: given more than once", "2: given as both spam and ham", "empty.eml", "190 more spam and 191 more ham")
		testenv.WantText(t, d.Run(append([]string{"train"}, sources...)...), "Learned     0 spam, 0 ham", "10 spam, 9 ham: already learned", "Nothing changed")

		more := testenv.SampleFolders(t, 20, 420)
		testenv.WantText(t, d.Run("train", "--ham", more[1]), "very unequal: more spam")
		testenv.WantText(t, d.Run("train", "--spam", more[3]), "is ready")
		d.WantLessons(210, 209)
		if spam, ham := score(t, d, testenv.Sample(1001)), score(t, d, testenv.Sample(1000)); spam < 5 || ham > 0 {
			t.Errorf("new spam scores %.1f and new ham %.1f", spam, ham)
		}
	})
}

func TestBadSourceTeachesNothing(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	table := testenv.WriteFile(t, filepath.Join(d.Dir, "rows.csv"), "text,label\nhello there,ham\nbuy now,spam\nwho knows,perhaps\n")
	testenv.WantFailure(t, d.Try("", append([]string{"train", "--csv", table}, testenv.SampleFolders(t, 0, 4)...)...), "perhaps", "Nothing was learned")
	testenv.WantFailure(t, d.Try("", "train"), "--spam")
	testenv.WantFailure(t, d.Try("", "train", "--spam", table, "stray"), "is stray spam or ham?")
	testenv.WantFailure(t, d.Try("", "learn", "spam"), "not a mail")
	testenv.WantFailure(t, d.Try(testenv.Sample(1), "learn", "junk"), "write spam or ham")
	testenv.WantFailure(t, d.Try(testenv.Sample(1), "learn", "spam", "--user", ""), "needs --user with a name")
	testenv.WantFailure(t, d.Try("", "model", "rollbak"), "unknown command")
	d.WantLessons(0, 0)
}

func TestLearnAndForgetAreExact(t *testing.T) {
	withAndWithoutDaemon(t, func(t *testing.T, d *testenv.Daemon) {
		train(t, d, 0, 20)
		before := score(t, d, testenv.Sample(100))
		testenv.WantText(t, d.Pipe(testenv.Sample(100), "learn", "spam"), "learned as spam")
		if after := score(t, d, testenv.Sample(100)); before >= 5 || after < 5 {
			t.Errorf("the correction took the score from %.1f to %.1f", before, after)
		}
		delivered := strings.ReplaceAll("Return-Path: <a@example.org>\nX-Spam-Score: 1.0\n"+testenv.Sample(100), "\n", "\r\n")
		testenv.WantText(t, d.Pipe(delivered, "learn", "spam"), "already learned")
		testenv.WantText(t, d.Pipe(delivered, "learn", "ham", "--user", "user"), "learned as ham")
		testenv.WantText(t, d.Pipe(delivered, "scan")+d.Pipe(delivered, "scan", "--recipient", "user@example.org"), "tag", "none")
		testenv.WantText(t, d.Pipe(delivered, "forget"), "the correction is forgotten")
		testenv.WantText(t, d.Pipe(delivered, "forget"), "forgotten")

		forward := "Subject: Fwd\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nsee this\n--b\nContent-Type: message/rfc822\n\n" + testenv.Sample(102) + "\n--b--\n"
		d.Pipe(forward, "learn", "spam", "--attached", "--user", "user")
		testenv.WantText(t, d.Pipe(testenv.Sample(102), "learn", "spam", "--user", "user"), "already learned")
		testenv.WantFailure(t, d.Try(testenv.Sample(102), "learn", "spam", "--attached"), "no message is attached")
		testenv.WantText(t, d.Run("forget", "--user", "user"), "Forgot 1 report by")
		if after := score(t, d, testenv.Sample(100)); after != before {
			t.Errorf("the score was %v and is %v", before, after)
		}
	})
}

func TestLearningWholeFoldersInTurnDoesNotTiltTheModel(t *testing.T) {
	d, sources := testenv.NewDaemon(t, ""), testenv.SampleFolders(t, 0, 420)
	d.Run("learn", "spam", sources[3])
	d.Run("learn", "ham", sources[1])
	d.WantLessons(210, 210)
	if spam, ham := score(t, d, testenv.Sample(1001)), score(t, d, testenv.Sample(1000)); spam < 5 || ham > 0 {
		t.Errorf("new spam scores %.1f and new ham %.1f", spam, ham)
	}
}

func TestEvidenceSumsToTheScoreAndStaysText(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	train(t, d, 0, 20)
	message := strings.Replace(testenv.Sample(101), "Subject: ", "Subject: =?utf-8?q?=1B[2J?= ", 1)
	e := testenv.Decode[struct {
		Score         float64
		Subject, Text string
		Features      []struct {
			Name   string
			Weight float64
		}
	}](t, d.Pipe(message, "explain", "--json"))
	sum := 0.0
	for _, f := range e.Features {
		sum += f.Weight
	}
	if e.Score != score(t, d, message) || math.Abs(sum-e.Score) > 1e-6 || !strings.Contains(e.Subject, "about") || e.Text == "" {
		t.Errorf("the weights sum to %v in %+v", sum, e)
	}
	if shown := d.Pipe(message, "explain"); strings.Contains(shown, "\x1b") || !strings.Contains(shown, e.Features[0].Name) {
		t.Errorf("got %q", shown)
	}
	table := testenv.WriteFile(t, filepath.Join(d.Dir, "rows.csv"), "text\nfirst row of text\n"+testenv.GTUBE+"\n")
	testenv.WantText(t, d.Run("scan", "--csv", table), "rows.csv:2", "1000.0  tag")
	testenv.WantText(t, d.Run("scan", "--text", testenv.GTUBE), "1000.0  tag")
	testenv.WantText(t, d.Pipe(testenv.GTUBE, "scan", "--text"), "1000.0  tag")
}

func TestBackupRestoresTheSameModelElsewhere(t *testing.T) {
	source := testenv.StartDaemon(t, "")
	train(t, source, 0, 20)
	source.Pipe(testenv.Sample(100), "learn", "spam", "--user", "user")
	backup, weights := filepath.Join(source.Dir, "backup.db"), filepath.Join(source.Dir, "weights.tsv")
	source.Run("model", "export", backup)
	source.Run("model", "export", weights)
	table, err := os.ReadFile(weights)
	testenv.Check(t, err)
	testenv.WantText(t, string(table), "feature\tweight\tspam\tham\n", "lottery\t")
	testenv.WantText(t, source.Run("model", "top"), "for spam", "for ham")

	withAndWithoutDaemon(t, func(t *testing.T, d *testenv.Daemon) {
		train(t, d, 10, 40)
		own := score(t, d, testenv.Sample(1001))
		testenv.WantFailure(t, d.Try("", "model", "import", weights), "is not a backup")
		testenv.WantText(t, d.Run("model", "import", backup), "Suspended   20")
		if got, want := score(t, d, testenv.Sample(1001)), score(t, source, testenv.Sample(1001)); got != want {
			t.Errorf("the restored model scores %v, want %v", got, want)
		}
		testenv.WantText(t, d.Run("forget", "--user", "user"), "Forgot 1 report by")
		d.Run("model", "rollback", "2")
		if got := score(t, d, testenv.Sample(1001)); got != own {
			t.Errorf("after the rollback the score is %v, want %v", got, own)
		}
	})
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	var writers sync.WaitGroup
	for n := range 6 {
		writers.Go(func() {
			if r := d.Try(testenv.Sample(n), "learn", []string{"ham", "spam"}[n%2]); r.Exit != 0 {
				t.Error(r.Stderr)
			}
		})
	}
	d.Start()
	writers.Wait()
	d.WantLessons(3, 3)
	d.Run("model", "verify")
	testenv.WantFailure(t, d.Try("", "serve"), "already running")
}

func TestDeepStateFolderStillHasAControlSocket(t *testing.T) {
	dir := testenv.Dir(t)
	config := testenv.WriteFile(t, filepath.Join(dir, "config.toml"), fmt.Sprintf("state_dir = %q\nlisten = %q\n[console]\nlisten = \"\"\n",
		filepath.Join(dir, strings.Repeat("deep/", 30)), "inet:"+testenv.FreeAddress(t)))
	testenv.StartProcess(t, testenv.Command(t, "--config", config, "serve")).WaitLog("listening")
	if !testenv.Decode[site.Status](t, testenv.Run(t, "", "--config", config, "status", "--json").Output(t)).Running {
		t.Error("the command did not reach the daemon")
	}
}

func TestReportSocketTakesOnlyReports(t *testing.T) {
	socket := filepath.Join(testenv.Dir(t), "report.sock")
	d := testenv.StartDaemon(t, fmt.Sprintf("[learning]\nreport_socket = %q\n", socket))
	testenv.WantText(t, testenv.Run(t, testenv.Sample(1), "learn", "spam", "--user", "user", "--socket", socket).Output(t), "learned as spam")

	client, err := control.Dial(socket)
	testenv.Check(t, err)
	defer client.Close()
	_, status := control.Call(t.Context(), client, (*site.Site).Status, site.None{})
	_, forget := control.Call(t.Context(), client, (*learner.Learner).ForgetUser, "user")
	_, nameless := control.Call(t.Context(), client, (*site.Site).Report, site.Teaching{})
	for _, err := range []error{status, forget, nameless} {
		testenv.WantText(t, fmt.Sprint(err), "only users' reports")
	}
	d.WantLessons(1, 0)
}

func TestStartingAfreshWarnsOfNothing(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	for _, args := range [][]string{{"learn", "spam"}, {"forget"}, {"learn", "spam"}, {"scan"}} {
		if r := d.Try(testenv.Sample(1), args...); r.Exit != 0 || r.Stderr != "" {
			t.Errorf("%v: %+v", args, r)
		}
	}
}

func TestDaemonLogsWhatIsForgotten(t *testing.T) {
	d := testenv.StartDaemon(t, "")
	train(t, d, 0, 2)
	d.Pipe(testenv.Sample(2), "learn", "ham", "--user", "ann")
	d.Pipe(testenv.Sample(1), "forget")
	d.WaitLog("msg=forget", "outcome=forgotten")
	d.Run("forget", "--user", "ann")
	d.WaitLog("msg=forget", "user=ann reports=1")
}

func TestLearnSaysWhenACorrectionDoesNotChangeTheVerdict(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	if r := d.Try(testenv.Sample(0), "learn", "spam"); r.Exit != 0 || r.Stderr != "" {
		t.Errorf("a correction that took effect gave %+v", r)
	}
	d.Configure("[actions]\ntag = 900\n")
	r := d.Try(testenv.Sample(2), "learn", "spam")
	testenv.WantText(t, r.Output(t), "learned as spam")
	testenv.WantText(t, r.Stderr, "it still scores")
}
