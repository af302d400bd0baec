package model

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"bayesmilter/internal/testenv"
	"bayesmilter/model/statedir"
)

func openStore(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	testenv.Check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// teach stores a lesson whose document is text, and adds it to the table.
func teach(t *testing.T, s *Store, table *Table, text string, features ...Slot) Lesson {
	t.Helper()
	digest := DigestOf([]byte(text))
	lesson := Lesson{
		Identity: digest, State: Active, Label: Spam, Weight: 77, Teacher: Teacher{ByUser, "User@example.org"},
		Owner: "user@example.org", Bin: 13, SiteScore: -14, Verdict: "v", Replaced: Replaced{Active, ByImport, Spam, 15, 16},
		Document: digest, Size: int64(len(text)), Taught: 5, Sent: -6, Born: 7, Stamp: Stamp{8, Tick{9, 10}, Tick{11, 12}},
	}
	delta := lesson.Delta(features)
	testenv.Check(t, s.Update(func(tx *Tx) error {
		return errors.Join(tx.PutDocument(digest, []byte(text), time.Now()), tx.Put(Lesson{Identity: digest}, lesson), tx.Journal(delta))
	}))
	table.Apply(delta)
	return lesson
}

func storedTable(s *Store) (table *Table, err error) {
	err = s.View(func(v *View) error {
		table, err = s.Table(v)
		return err
	})
	return table, err
}

func TestLessonsComeBackAsTheyWereStored(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	s := openStore(t, dir)
	want := teach(t, s, NewTable(), "text")
	testenv.Check(t, s.Close())

	testenv.Check(t, openStore(t, dir).View(func(v *View) error {
		if got := testenv.Must(v.Lesson(want.Key())); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if got := testenv.Must(v.Document(want.Document)); string(got) != "text" {
			t.Errorf("the document is %q", got)
		}
		if v.Head.Reports != 1 || v.Head.ReportBytes != 4 || v.Head.Clock != 11 {
			t.Errorf("the head is %+v", v.Head)
		}
		return nil
	}))
}

func TestFailedUpdateChangesNothing(t *testing.T) {
	s := openStore(t, t.TempDir())
	lesson := teach(t, s, NewTable(), "text")
	before, failure := s.Head(), errors.New("no")
	err := s.Update(func(tx *Tx) error { return errors.Join(tx.Put(lesson, Lesson{Identity: lesson.Identity}), failure) })
	if !errors.Is(err, failure) || s.Head() != before {
		t.Errorf("error %v, head %+v", err, s.Head())
	}
	testenv.Check(t, s.View(func(v *View) error {
		_, err := v.Document(lesson.Document)
		return err
	}))
}

func TestOneWriterAtATimeBesideAnyReaders(t *testing.T) {
	dir := t.TempDir()
	writer := openStore(t, dir)
	teach(t, writer, NewTable(), "text")
	if _, err := Open(dir); !errors.Is(err, statedir.ErrLocked) {
		t.Errorf("a second writer got %v", err)
	}
	reader := testenv.Must(OpenToRead(dir))
	defer reader.Close()
	if reader.Head().Reports != 1 {
		t.Errorf("the reader sees %+v", reader.Head())
	}
	if err := reader.Update(func(*Tx) error { return nil }); !errors.Is(err, ErrReadOnly) {
		t.Errorf("the reader's update got %v", err)
	}
	writer.StopWriting()
	testenv.Check(t, openStore(t, dir).Writable())
}

func TestReadingCreatesNoState(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	testenv.Check(t, testenv.Must(OpenToRead(dir)).Close())
	if _, err := os.Stat(dir); !os.IsNotExist(err) {
		t.Errorf("the folder is there: %v", err)
	}
}

func TestStateFilesArePrivate(t *testing.T) {
	dir := t.TempDir()
	s, table := openStore(t, dir), NewTable()
	teach(t, s, table, "text", 1)
	testenv.Check(t, s.Snapshot(table, func() {}))
	testenv.Must(s.Backup(filepath.Join(dir, "backup")))
	files := testenv.Must(os.ReadDir(dir))
	if len(files) != 5 {
		t.Errorf("want the database with its two logs, a snapshot and a backup, got %v", files)
	}
	for _, f := range files {
		if mode := testenv.Must(f.Info()).Mode(); mode != 0o600 {
			t.Errorf("%s has mode %v", f.Name(), mode)
		}
	}
}

func TestNewerStateIsRefusedUntouched(t *testing.T) {
	for name, age := range map[string]func(path string){
		LessonsFile: func(path string) {
			db := testenv.Must(sql.Open("sqlite", path))
			testenv.Must(db.Exec("PRAGMA user_version = 99"))
			testenv.Check(t, db.Close())
		},
		SnapshotFile: func(path string) {
			testenv.Check(t, os.WriteFile(path, appendBlock([]byte(snapshotMagic), []byte{snapshotFormat + 1}), 0o600))
		},
	} {
		dir := t.TempDir()
		s, path := openStore(t, dir), filepath.Join(dir, name)
		teach(t, s, NewTable(), "text")
		testenv.Check(t, s.Close())
		age(path)
		before := testenv.Must(os.ReadFile(path))
		for _, open := range []func(string) (*Store, error){Open, OpenToRead} {
			if _, err := open(dir); !errors.Is(err, statedir.ErrNewer) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if !bytes.Equal(before, testenv.Must(os.ReadFile(path))) {
			t.Errorf("%s was changed", name)
		}
	}
}

func TestNewerEntryWins(t *testing.T) {
	s := openStore(t, t.TempDir())
	newest := Entry{"key", "b", Tick{2, 9}}
	testenv.Check(t, s.Update(func(tx *Tx) error {
		for i, e := range []Entry{{"key", "a", Tick{2, 1}}, newest, newest, {"key", "c", Tick{1, 99}}} {
			if stored := testenv.Must(tx.PutEntry(e)); stored != (i < 2) {
				t.Errorf("entry %d: stored is %v", i, stored)
			}
		}
		if got := testenv.Must(tx.Entries()); len(got) != 1 || got[0] != newest {
			t.Errorf("got %v", got)
		}
		return nil
	}))
}

func TestWritableDoesNotWaitForAChange(t *testing.T) {
	s := openStore(t, t.TempDir())
	testenv.Check(t, s.Update(func(*Tx) error { return s.Writable() }))
}
