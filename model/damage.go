package model

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// ErrDamagedDocument means that a stored document no longer has its digest. It
// is a kind of [ErrNoDocument].
var ErrDamagedDocument = fmt.Errorf("%w or damaged; `model retrain` names that lesson and drops it", ErrNoDocument)

// Name identifies a lesson to an operator, without reading its document.
func (l Lesson) Name() string {
	name := fmt.Sprintf("%s %x, taught by %s on %s", l.Label, l.Identity, l.Teacher, time.Unix(l.Taught, 0).Format(time.DateOnly))
	if l.Sent > 0 {
		name += ", sent " + time.Unix(l.Sent, 0).Format(time.DateOnly)
	}
	return name
}

// Damaged returns those of the lessons whose documents are missing or damaged.
func (v *View) Damaged(lessons []Lesson) (damaged []Lesson, err error) {
	for _, l := range lessons {
		if l.State == Forgotten {
			continue
		}
		if _, err := v.Document(l.Document); errors.Is(err, ErrNoDocument) {
			damaged = append(damaged, l)
		} else if err != nil {
			return nil, err
		}
	}
	return damaged, nil
}

// Unreadable names the rows that the view has passed over so far, because no
// release could have written them.
func (v *View) Unreadable() (names []string) {
	for _, id := range v.unreadable {
		names = append(names, fmt.Sprintf("%x, whose record is unreadable", id))
	}
	return names
}

// DropUnreadable deletes the rows that a view has passed over, and makes the
// head count the given lessons, which must be all the others.
func (t *Tx) DropUnreadable(from *View, lessons []Lesson) error {
	if len(from.unreadable) == 0 {
		return nil
	}
	h := &t.Head
	h.Kept, h.Bytes, h.Reports, h.ReportBytes, h.Suspended = [2]int64{}, [2]int64{}, 0, 0, 0
	for _, id := range from.unreadable {
		if err := t.statements.Exec("DELETE FROM lessons WHERE CAST(identity AS BLOB) = ?", id); err != nil {
			return err
		}
	}
	for _, l := range lessons {
		if h.count(l, 1); !from.passedOver(l.Identity[:]) {
			continue
		}
		// Another owner's lesson for the same message is sound.
		if err := t.insert("REPLACE INTO lessons "+lessonValues, l); err != nil {
			return err
		}
	}
	return nil
}

// check reads all that an import would, and names the lessons that it would leave out.
func (v *View) check() (damaged []string, err error) {
	var verdict string
	if err := v.statements.Each(func(rows *sql.Rows) error { return rows.Scan(&verdict) }, "PRAGMA quick_check(1)"); err != nil {
		return nil, err
	}
	if verdict != "ok" {
		return nil, errors.New(verdict)
	}
	if _, err := v.Entries(); err != nil {
		return nil, err
	}
	lessons, err := v.Lessons()
	if err == nil {
		lessons, err = v.Damaged(lessons)
	}
	for _, l := range lessons {
		damaged = append(damaged, l.Name())
	}
	return append(damaged, v.Unreadable()...), err
}

// Lost returns how many lessons the folder's snapshot was made of, if the store
// is a new one that has taken the place of theirs, and otherwise 0.
func (s *Store) Lost() int64 {
	head := s.Head()
	if head.Version != 0 {
		return 0
	}
	f, err := os.Open(filepath.Join(s.dir, SnapshotFile))
	if err != nil {
		return 0
	}
	defer f.Close()
	header, _, err := readSnapshotHeader(f)
	had := header.Totals.Lessons[Ham] + header.Totals.Lessons[Spam]
	if err != nil || header.Lineage == head.Lineage || had <= head.Kept[Ham]+head.Kept[Spam] {
		return 0
	}
	return had
}
