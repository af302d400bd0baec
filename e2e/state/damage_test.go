package state

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

// alter runs SQL on a file of lessons, and returns the one value that it gives.
func alter(t *testing.T, path, statement string) (value string) {
	t.Helper()
	db := testenv.Must(sql.Open("sqlite", path))
	defer db.Close()
	testenv.Check(t, db.QueryRow(statement).Scan(&value))
	return value
}

func lessonsOf(d *testenv.Daemon) string { return filepath.Join(d.StateDir, model.LessonsFile) }

// Each damage hits the lesson of testenv.Sample(3), and gives its identity.
const ofThird = ` WHERE instr(body, CAST('<3@example.org>' AS BLOB))`

var damages = map[string]string{
	"a few bytes of text": `UPDATE documents SET body = CAST(replace(body, 'about', 'abxyz') AS BLOB)` + ofThird + ` RETURNING lower(hex(substr(body, 2, 16)))`,
	"its format":          `UPDATE documents SET body = unhex('ff' || hex(substr(body, 2)))` + ofThird + ` RETURNING lower(hex(substr(body, 2, 16)))`,
	"its document":        `DELETE FROM documents` + ofThird + ` RETURNING lower(hex(substr(body, 2, 16)))`,
	"its row":             `UPDATE lessons SET label = 77 WHERE document IN (SELECT digest FROM documents` + ofThird + `) RETURNING lower(hex(identity))`,
}

func TestOneBadLessonCostsThatLessonByName(t *testing.T) {
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			d, restored := testenv.NewDaemon(t, ""), testenv.NewDaemon(t, "")
			train(t, d, 0, 20)
			identity := alter(t, lessonsOf(d), damage)

			backup := filepath.Join(d.Dir, "backup.db")
			export := d.Try("", "model", "export", backup)
			testenv.WantText(t, export.Output(t), "Wrote 19 lessons")
			testenv.WantText(t, export.Stderr, identity)
			testenv.WantText(t, restored.Try("", "model", "import", backup).Stderr, identity)
			restored.WantLessons(9, 10)

			testenv.WantText(t, d.Run("model", "retrain"), identity, "dropped")
			d.WantLessons(9, 10)
			d.Run("model", "verify")
			testenv.WantText(t, d.Run("model", "export", backup), "Wrote 19 lessons")
			train(t, d, 0, 20)
			d.WantLessons(10, 10)

			t.Log("A start that has to read every lesson.")
			alter(t, lessonsOf(d), damage)
			testenv.Check(t, os.Remove(filepath.Join(d.StateDir, model.SnapshotFile)))
			d.Start()
			d.WaitLog("damaged lesson", identity)
			d.Run("model", "verify")
			d.WantLessons(9, 10)
		})
	}
}

func TestADamagedLessonCanBeTaughtAgain(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	train(t, d, 0, 20)
	identity := alter(t, lessonsOf(d), damages["a few bytes of text"])
	d.Start()
	testenv.WantFailure(t, d.Try("", "model", "verify"), "damaged", "model retrain")
	d.Pipe(testenv.Sample(3), "learn", "ham")
	d.WaitLog("damaged lesson", identity)
	d.WantLessons(9, 11)
	d.Run("model", "verify")
}

func TestMissingLessonsAreNotTakenForANewSite(t *testing.T) {
	for name, lose := range map[string]func(string) error{"missing": os.Remove, "empty": func(path string) error { return os.Truncate(path, 0) }} {
		t.Run(name, func(t *testing.T) {
			d := testenv.NewDaemon(t, "[postfix]\nconfig_dir = 'absent'")
			train(t, d, 0, 20)
			backup := filepath.Join(d.Dir, "backup.db")
			d.Run("model", "export", backup)
			testenv.Check(t, lose(lessonsOf(d)))

			const said = "there were 20 lessons"
			testenv.WantText(t, d.Run("status"), said, "`model import`")
			d.Start()
			d.WaitLog(said)
			d.Pipe(testenv.Sample(21), "learn", "spam", "--user", "ann")
			d.Stop()
			testenv.WantText(t, d.Try("", "doctor").Stdout, said)
			testenv.WantFailure(t, d.Try("", "model", "export", backup), "nothing to back up")
			d.Run("model", "import", backup)
			if status := d.Run("status"); strings.Contains(status, "problem") {
				t.Errorf("after the import, status says:\n%s", status)
			}
			d.WantLessons(10, 10)
		})
	}
}
