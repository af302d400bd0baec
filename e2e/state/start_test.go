package state

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

func TestMailIsScoredAndLessonsAreKeptWhileAStartRetrains(t *testing.T) {
	const enforcing = "shadow = false\n[actions]\nreject = 6\n"
	d := testenv.NewDaemon(t, enforcing)
	train(t, d, 0, 500)
	d.Configure(enforcing + "[features]\nstop_words = ['today']\n")

	// The retrain cannot be stored while another connection holds the write lock.
	db := testenv.Must(sql.Open("sqlite", lessonsOf(d)+"?_txlock=immediate"))
	defer db.Close()
	lock := testenv.Must(db.Begin())
	d.Start()
	send := func() *milterclient.Result {
		return new(testenv.Must(milterclient.Send(d.Address, testenv.Patience, milterclient.Envelope{}, milterclient.NewMail([]byte(testenv.Sample(1001))))))
	}
	testenv.WantText(t, send().Header("X-Spam-Verdict"), "action=tag", "model=v2")
	testenv.WantText(t, d.Run("status"), "being built", "250 spam, 250 ham")

	report, correction := d.Command("learn", "spam", "--user", "ann"), d.Command("learn", "ham")
	report.Stdin, correction.Stdin = strings.NewReader(testenv.Sample(2001)), strings.NewReader(testenv.Sample(2002))
	testenv.Check(t, report.Start())
	testenv.Check(t, correction.Start())
	testenv.Check(t, lock.Rollback())
	testenv.Check(t, report.Wait())
	testenv.Check(t, correction.Wait())

	d.WantLessons(251, 251)
	d.Run("model", "verify")
	d.Await("the spam to be refused", func() bool { return len(send().Added) == 0 })
}

func TestStopDuringAStartsRebuildLosesNothing(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	d.Run(append([]string{"train"}, longSamples(t, 1000, 16000)...)...)
	want := score(t, d, testenv.Sample(1001))
	testenv.Check(t, os.Remove(filepath.Join(d.StateDir, model.SnapshotFile)))
	d.Start()
	d.Pipe(testenv.Sample(2001), "learn", "spam", "--user", "ann")
	d.Stop()
	d.WantLessons(501, 500)
	d.Run("forget", "--user", "ann")
	if got := score(t, d, testenv.Sample(1001)); got != want {
		t.Errorf("the score is %v, want %v", got, want)
	}
}
