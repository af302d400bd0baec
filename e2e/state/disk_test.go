package state

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
	"bayesmilter/model/statedir"
)

// onSmallDisk returns a trained installation whose state is on a disk of its
// own, and the score that it gives testenv.Sample(1001).
func onSmallDisk(t *testing.T) (*testenv.Daemon, float64) {
	testenv.RequireRoot(t)
	d := testenv.NewDaemon(t, "")
	testenv.Check(t, os.MkdirAll(d.StateDir, 0o700))
	testenv.RequireAllowed(t, "the right to mount", syscall.Mount("tmpfs", d.StateDir, "tmpfs", 0, "size=16m,mode=700"))
	t.Cleanup(func() { _ = syscall.Unmount(d.StateDir, syscall.MNT_DETACH) })
	train(t, d, 0, 20)
	d.Pipe(testenv.Sample(21), "learn", "spam")
	return d, score(t, d, testenv.Sample(1001))
}

func fillDisk(t *testing.T, dir string) (free func()) {
	path := filepath.Join(dir, "filler")
	if err := os.WriteFile(path, make([]byte, 17<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk is not full: %v", err)
	}
	return func() { testenv.Check(t, os.Remove(path)) }
}

func makeReadOnly(t *testing.T, dir string) (repair func()) {
	testenv.Check(t, syscall.Mount("", dir, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	return func() { testenv.Check(t, syscall.Mount("", dir, "", syscall.MS_REMOUNT, "")) }
}

func wantMailScored(t *testing.T, d *testenv.Daemon, want float64) {
	t.Helper()
	result, err := milterclient.Send(d.Address, testenv.Patience, milterclient.Envelope{}, milterclient.NewMail([]byte(testenv.Sample(1001))))
	testenv.Check(t, err)
	if got := result.Header("X-Spam-Score"); got != policy.FormatScore(want) {
		t.Errorf("the milter scores %q, want %.1f", got, want)
	}
}

func wantNothingLost(t *testing.T, d *testenv.Daemon, want float64) {
	t.Helper()
	d.WantLessons(11, 10)
	if got := score(t, d, testenv.Sample(1001)); got != want {
		t.Errorf("the score is %v, want %v", got, want)
	}
	d.Pipe(testenv.Sample(23), "learn", "spam")
	d.Run("model", "verify")
}

func TestDiskFillsWhileServing(t *testing.T) {
	d, want := onSmallDisk(t)
	d.Start()
	free := fillDisk(t, d.StateDir)
	testenv.WantFailure(t, d.Try(testenv.Sample(23), "learn", "spam"), "nothing was changed", "full")
	testenv.WantFailure(t, d.Try("", append([]string{"train"}, testenv.SampleFolders(t, 30, 40)...)...), "full")
	testenv.WantFailure(t, d.Try("", "model", "retrain"), "full")
	wantMailScored(t, d, want)
	free()
	wantNothingLost(t, d, want)
}

func TestTrainThatDoesNotFitGivesTheSpaceBack(t *testing.T) {
	for _, serving := range []bool{false, true} {
		d, want := onSmallDisk(t)
		if serving {
			d.Start()
		}
		before := statedir.SpaceAt(d.StateDir).Free
		testenv.WantFailure(t, d.Try("", append([]string{"train"}, longSamples(t, 2000, 10000)...)...), "nothing was changed", "full", "deleted again")
		if lost := before - statedir.SpaceAt(d.StateDir).Free; lost > 200e3 {
			t.Errorf("%d bytes were not given back", lost)
		}
		wantNothingLost(t, d, want)
	}
}

func TestFullDiskShowsUntilThereIsRoom(t *testing.T) {
	d, _ := onSmallDisk(t)
	console := testenv.FreeAddress(t)
	d.Configure(fmt.Sprintf("[postfix]\nconfig_dir = 'absent'\n[console]\nlisten = %q\n", console))
	d.Start()
	wantHealth := func(want int) {
		t.Helper()
		answer, err := http.Get("http://" + console + "/healthz")
		testenv.Check(t, err)
		if testenv.Check(t, answer.Body.Close()); answer.StatusCode != want {
			t.Errorf("/healthz answers %d, want %d", answer.StatusCode, want)
		}
	}
	free := fillDisk(t, d.StateDir)
	testenv.WantText(t, d.Run("status"), "problem     the disk is full")
	testenv.WantText(t, d.Try("", "doctor").Stdout, "the disk is full")
	wantHealth(http.StatusServiceUnavailable)
	d.Try(testenv.Sample(23), "learn", "spam")
	free()
	d.Pipe(testenv.Sample(23), "learn", "spam")
	wantHealth(http.StatusOK)
}

func TestStartOnADiskThatCannotBeWritten(t *testing.T) {
	faults := map[string]func(*testing.T, string) (repair func()){"full": fillDisk, "read-only": makeReadOnly}
	for name, fault := range faults {
		for _, after := range []string{"stop", "crash"} {
			t.Run(name+" after a "+after, func(t *testing.T) {
				d, want := onSmallDisk(t)
				if after == "crash" { // which leaves the last lesson in SQLite's log
					d.Start()
					d.Pipe(testenv.Sample(21), "forget")
					d.Pipe(testenv.Sample(21), "learn", "spam")
					d.Kill()
				}
				repair := fault(t, d.StateDir)
				d.Start()
				wantMailScored(t, d, want)
				testenv.WantFailure(t, d.Try(testenv.Sample(23), "learn", "spam"), "nothing was changed", name)
				d.WantLessons(11, 10)
				d.Stop()
				repair()
				wantNothingLost(t, d, want)
			})
		}
	}
}

func TestStatusTellsOfADaemonWithoutAControlSocket(t *testing.T) {
	d, _ := onSmallDisk(t)
	d.Configure("[postfix]\nconfig_dir = 'absent'")
	answers := "a milter answers on " + d.Address
	repair := makeReadOnly(t, d.StateDir)
	testenv.WantText(t, d.Run("status"), "not running", "the state folder is not writable")
	d.Start()
	testenv.WantText(t, d.Run("status"), answers, "the state folder is not writable")
	testenv.WantText(t, d.Run("status", "--json"), `"cut_off":true`, `"read_only":`)
	testenv.WantText(t, d.Try("", "doctor").Stdout, "problem  The daemon cannot learn: the state folder is not writable")
	d.Stop()
	repair()

	t.Log("Root may write where the daemon may not.")
	d = testenv.NewDaemon(t, "")
	testenv.Check(t, os.Mkdir(d.StateDir, 0o500))
	testenv.Check(t, os.Chown(d.StateDir, testenv.Nobody, testenv.Nobody))
	d.StartCommand(testenv.As(testenv.Nobody, d.Command("serve")))
	testenv.WantText(t, d.Run("status"), "a milter answers on "+d.Address, "no control socket in "+d.StateDir)
}

// systemd would start a stopped daemon at a connection.
func TestStatusLeavesTheMiltersSocketAloneIfTheStateIsWell(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	train(t, d, 0, 4)
	address := strings.TrimPrefix(d.Address, "inet:")
	listener := testenv.Must(net.Listen("tcp", address))
	defer listener.Close()
	if status := d.Run("status"); !strings.Contains(status, "not running") || strings.Contains(status, "problem") {
		t.Errorf("status says:\n%s", status)
	}
	ours := testenv.Must(net.Dial("tcp", address))
	defer ours.Close()
	first := testenv.Must(listener.Accept())
	defer first.Close()
	if first.RemoteAddr().String() != ours.LocalAddr().String() {
		t.Error("status connected to the milter's socket")
	}
}

func TestDamagedSnapshotIsRebuilt(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	train(t, d, 0, 20)
	d.Pipe(testenv.Sample(21), "learn", "spam")
	want := score(t, d, testenv.Sample(1001))
	testenv.Check(t, os.Truncate(filepath.Join(d.StateDir, model.SnapshotFile), 300))
	d.Start()
	d.WaitLog("rebuilding", "damaged")
	d.WaitLog("the model is built")
	wantMailScored(t, d, want)
	wantNothingLost(t, d, want)
}

func TestDamagedLessonsNameARemedyThatWorks(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	train(t, d, 0, 20)
	lessons, backup := filepath.Join(d.StateDir, model.LessonsFile), filepath.Join(d.Dir, "backup.db")
	d.Run("model", "export", backup)
	testenv.Check(t, os.Truncate(lessons, 5000))
	for _, args := range [][]string{{"serve"}, {"status"}, {"model", "import", backup}} {
		testenv.WantFailure(t, d.Try("", args...), "damaged", "move "+lessons+"* aside")
	}
	testenv.Check(t, os.Rename(lessons, lessons+".damaged"))
	d.Run("model", "import", backup)
	d.WantLessons(10, 10)
}

func TestStateFromANewerReleaseIsRefusedUntouched(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	train(t, d, 0, 4)
	path := filepath.Join(d.StateDir, model.LessonsFile)
	db, err := sql.Open("sqlite", path)
	testenv.Check(t, err)
	_, err = db.Exec("PRAGMA user_version = 99")
	testenv.Check(t, errors.Join(err, db.Close()))
	before, err := os.ReadFile(path)
	testenv.Check(t, err)
	for _, command := range [][]string{{"serve"}, {"status"}, {"learn", "spam"}} {
		testenv.WantFailure(t, d.Try(testenv.Sample(5), command...), "newer bayesmilter")
	}
	if after, err := os.ReadFile(path); err != nil || !bytes.Equal(before, after) {
		t.Errorf("the file was changed (%v)", err)
	}
}

func TestCommandsRunByRootLeaveFilesThatTheDaemonCanOpen(t *testing.T) {
	testenv.RequireRoot(t)
	d := testenv.NewDaemon(t, "")
	testenv.Check(t, os.MkdirAll(d.StateDir, 0o700))
	testenv.Check(t, os.Chown(d.StateDir, testenv.Nobody, testenv.Nobody))
	train(t, d, 0, 20)
	d.Start()
	d.Pipe(testenv.Sample(21), "learn", "spam")
	d.Kill() // which leaves SQLite's side files and the socket

	d.StartCommand(testenv.As(testenv.Nobody, d.Command("serve")))
	d.Pipe(testenv.Sample(23), "learn", "spam")
	d.WantLessons(12, 10)
	files, err := os.ReadDir(d.StateDir)
	testenv.Check(t, err)
	for _, f := range files {
		var stat syscall.Stat_t
		if err := syscall.Stat(filepath.Join(d.StateDir, f.Name()), &stat); err != nil || stat.Uid != testenv.Nobody {
			t.Errorf("%s belongs to user %d (%v)", f.Name(), stat.Uid, err)
		}
	}
}
