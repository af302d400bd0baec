package state

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestExportByRootIsNotGivenToTheFoldersOwner(t *testing.T) {
	testenv.RequireRoot(t)
	d, home := testenv.NewDaemon(t, ""), testenv.Dir(t)
	testenv.Check(t, os.Chown(home, testenv.Nobody, testenv.Nobody))
	train(t, d, 0, 4)
	for _, name := range []string{"backup.db", "weights.tsv"} {
		path := filepath.Join(home, name)
		d.Run("model", "export", path)
		var stat syscall.Stat_t
		if testenv.Check(t, syscall.Stat(path, &stat)); stat.Uid != 0 || stat.Mode&0o777 != 0o600 {
			t.Errorf("%s belongs to user %d, with mode %o", name, stat.Uid, stat.Mode)
		}
	}
}

func TestExportTakesThePlaceOfNoStateFile(t *testing.T) {
	d := testenv.StartDaemon(t, "")
	train(t, d, 0, 4)
	link := filepath.Join(d.Dir, "link")
	testenv.Check(t, os.Symlink(d.StateDir, link))
	for _, name := range []string{"lessons.db", "lessons.db-wal", "history.db", "table.snapshot", "correspondents.db", "control.sock", "."} {
		for _, flag := range []string{"--tsv=false", "--tsv"} {
			path := filepath.Join(link, name)
			testenv.WantFailure(t, d.Try("", "model", "export", flag, path), path)
		}
	}
	d.Run("model", "export", filepath.Join(d.StateDir, "backup.db"))
	d.Kill()
	d.WantLessons(2, 2)
}
