package learner

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// The files in testdata/format1 were written by the release before format 2.
// They hold 6 trained lessons, a correction, 2 reports by Ann@Example.org, and
// 4 by bob, of which one is forgotten and one suspended. There are 5 versions,
// a candidate with one more spam, and a list entry.
func format1File(t *testing.T, dir, name string) string {
	return testenv.WriteFile(t, filepath.Join(dir, name), testenv.Gunzip(filepath.Join("testdata", "format1", name+".gz")))
}

func (f *fixture) wantFormat1Lessons() {
	f.t.Helper()
	f.wantLessons(5, 6)
	live := f.Live()
	if ofSite := live.Table.Totals().Lessons; ofSite != [2]int64{4, 3} {
		f.t.Errorf("the site's own lessons are %v", ofSite)
	}
	reporters := testenv.Must(f.Reporters(f.t.Context(), None{}))
	if len(reporters) != 2 || reporters[0].Name != "ann@example.org" || reporters[0].Spam != 2 || reporters[1].Name != "bob" || reporters[1].Ham != 1 {
		f.t.Errorf("the reporters are %+v", reporters)
	}
	cruise := mime.FromText("cruise cabin voyage lagoon")
	if live.Judge(cruise, mailTo("ann@example.org")).Own <= 0 || live.Judge(cruise, mailTo("carol@example.org")).Own != 0 {
		f.t.Error("the reports are not their user's own")
	}
	if entries := testenv.Must(f.Entries()); len(entries) != 1 || entries[0].Value != "block" {
		f.t.Errorf("the entries are %+v", entries)
	}
	f.wantRebuildEqual()
}

func TestFormat1OpensWholeAndItsReportsBecomeTheirUsersOwn(t *testing.T) {
	f := newFixture(t)
	f.check(f.Close())
	f.dir = t.TempDir()
	format1File(t, f.dir, model.LessonsFile)
	format1File(t, f.dir, model.SnapshotFile)
	f.open()
	f.wantFormat1Lessons()
	migrated := f.scores()
	f.reopen()
	f.wantScores(migrated, "after a restart")

	testenv.Must(f.Promote(t.Context(), None{}))
	f.wantLessons(5, 7)
	testenv.Must(f.Rollback(t.Context(), 5))
	f.wantLessons(5, 6)
	testenv.Must(f.Restore(t.Context(), false))
	if n := testenv.Must(f.ForgetUser(t.Context(), "bob")); n != 3 {
		t.Errorf("bob had %d reports", n)
	}
	f.wantLessons(4, 5)
	if head := f.store.Head(); head.Kept != [2]int64{4, 4} || head.Reports != 2 || head.Suspended != 1 {
		t.Errorf("the head is %+v", head)
	}
	f.wantRebuildEqual()
}

func TestFormat1ScoresWithoutBeingWrittenTo(t *testing.T) {
	f := &fixture{t: t, dir: t.TempDir(), options: newFixture(t).options}
	path := format1File(t, f.dir, model.LessonsFile)
	before := string(testenv.Must(os.ReadFile(path)))
	f.Learner = testenv.Must(Open(t.Context(), testenv.Must(model.OpenToRead(f.dir)), f.options, slog.New(slog.DiscardHandler)))
	f.wantLessons(5, 6)
	if f.Live().Judge(mime.FromText("cruise cabin voyage lagoon"), mailTo("ann@example.org")).Own <= 0 {
		t.Error("the reports do not count")
	}
	if f.check(f.Close()); string(testenv.Must(os.ReadFile(path))) != before {
		t.Error("the file was changed")
	}
}

// importFile loads an export.
func (f *fixture) importFile(path string) {
	export := testenv.Must(model.OpenBackup(path))
	defer export.Close()
	f.check(export.View(func(v *model.View) error {
		b := Backup{Settings: v.Head.Settings, Lessons: testenv.Must(v.Lessons()), Entries: testenv.Must(v.Entries())}
		f.check(f.StageEncoded(documentsOf(v, b.Lessons)))
		_, err := f.LoadBackup(f.t.Context(), BackupLoad{Backup: b})
		return err
	}))
}

func documentsOf(v *model.View, lessons []model.Lesson) (bodies [][]byte) {
	for _, lesson := range lessons {
		if lesson.State != model.Forgotten {
			bodies = append(bodies, testenv.Must(v.Document(lesson.Document)))
		}
	}
	return bodies
}

func TestFormat1ExportIsImported(t *testing.T) {
	f := newFixture(t)
	f.importFile(format1File(t, t.TempDir(), "export.db"))
	f.wantFormat1Lessons()
}
