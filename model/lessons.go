package model

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"bayesmilter/model/statedir"
)

const lessonValues = "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"

// Lesson returns the lesson with a key, which is [Forgotten] if there is none.
func (v *View) Lesson(key Key) (Lesson, error) {
	found, err := v.lessons("SELECT * FROM lessons WHERE identity = ? AND owner = ?", key.Identity[:], key.Owner)
	if len(found) == 0 {
		return key.Untaught(), err
	}
	return found[0], err
}

// Lessons returns every lesson, forgotten ones too, in order of key.
func (v *View) Lessons() ([]Lesson, error) {
	var n int
	if err := v.tx.QueryRow("SELECT count(*) FROM lessons").Scan(&n); err != nil {
		return nil, err
	}
	all := make([]Lesson, 0, n+n/64) // a few more must not have them all copied
	err := v.EachLesson(func(l Lesson) error { all = append(all, l); return nil })
	return all, err
}

// EachLesson visits [View.Lessons] without holding them.
func (v *View) EachLesson(visit func(Lesson) error) error {
	sound := 0
	err := v.eachLesson(func(l Lesson) error { sound++; return visit(l) }, "SELECT * FROM lessons ORDER BY identity, owner")
	if n := len(v.unreadable); err == nil && n > 10+sound/100 { // too many to drop unasked
		return fmt.Errorf("%d lessons are unreadable: %w", n, statedir.ErrDamaged)
	}
	return err
}

// SiteLessonsOn returns the site's active and suspended lessons for the messages.
func (v *View) SiteLessonsOn(ids []Identity) ([]Lesson, error) {
	return v.lessons("SELECT * FROM lessons WHERE identity IN "+listed+" AND +owner = '' AND +state != 0", listOf(slices.Values(ids)))
}

// SomeLessons returns up to n of the site's active lessons. Identities are
// hashes, so they are a fair sample.
func (v *View) SomeLessons(n int) ([]Lesson, error) {
	return v.lessons("SELECT * FROM lessons WHERE +owner = '' AND +state = 1 ORDER BY identity LIMIT ?", n)
}

// LessonsBetween is [View.Lessons] for the identities from first to last.
func (v *View) LessonsBetween(first, last Identity) ([]Lesson, error) {
	return v.lessons("SELECT * FROM lessons WHERE identity BETWEEN ? AND ? ORDER BY identity, owner", first[:], last[:])
}

// LessonsOn returns the active and suspended lessons for a message, in order of key.
func (v *View) LessonsOn(id Identity) ([]Lesson, error) {
	return v.lessons("SELECT * FROM lessons WHERE identity = ? AND state != 0 ORDER BY owner", id[:])
}

// LessonsOf returns an owner's active and suspended lessons.
func (v *View) LessonsOf(owner string) ([]Lesson, error) {
	return v.lessons("SELECT * FROM lessons WHERE owner = ? AND state > 0", owner)
}

// SuspendedLessons returns those of every owner.
func (v *View) SuspendedLessons() ([]Lesson, error) {
	if v.Head.Suspended == 0 {
		return nil, nil
	}
	return v.lessons("SELECT * FROM lessons WHERE state = ?", Suspended)
}

// Oldest returns the lesson of an owner and class that is the first to make
// room: the oldest suspended one, or else the oldest active one.
func (v *View) Oldest(owner string, label Label) (Lesson, error) {
	for _, state := range []State{Suspended, Active} {
		found, err := v.lessons("SELECT * FROM lessons WHERE owner = ? AND state = ? AND label = ? ORDER BY taught, sent, identity LIMIT 1", owner, state, label)
		if err != nil {
			return Lesson{}, err
		}
		if len(found) > 0 {
			return found[0], nil
		}
	}
	return Lesson{}, errors.New("the count of lessons is damaged")
}

// Put replaces the stored lesson before, as [View.Lesson] gave it, with after,
// whose document must be stored. A document that is no longer needed goes when
// the transaction ends.
func (t *Tx) Put(before, after Lesson) error {
	t.Head.count(before, -1)
	t.Head.count(after, 1)
	t.Head.Clock = max(t.Head.Clock, after.Stamp.Teaching.Clock, after.Stamp.Revision.Clock)
	if before.State != Forgotten && before.Document != after.Document {
		t.released = append(t.released, before)
	}
	return t.insert("REPLACE INTO lessons "+lessonValues, after)
}

// TrimTombstones drops all but the last keep of the site's, and as many of users'.
func (t *Tx) TrimTombstones(keep int) error {
	for _, ofSite := range []bool{true, false} {
		if err := t.statements.Exec(`DELETE FROM lessons WHERE (identity, owner) IN (
			SELECT identity, owner FROM lessons WHERE state = 0 AND (owner = '') = ? ORDER BY taught DESC LIMIT -1 OFFSET ?)`, ofSite, keep); err != nil {
			return err
		}
	}
	return nil
}

func (h *Head) count(l Lesson, sign int64) {
	switch {
	case l.State == Forgotten:
	case l.IsReport():
		h.Reports += sign
		h.ReportBytes += sign * l.Size
	default:
		h.Kept[l.Label] += sign
		h.Bytes[l.Label] += sign * l.Size
	}
	if l.State == Suspended {
		h.Suspended += sign
	}
}

func (t *Tx) insert(query string, l Lesson) error {
	s, r := l.Stamp, l.Replaced
	return t.statements.Exec(query, l.Identity[:], int64(l.State), int64(l.Label), int64(l.Weight), int64(l.Teacher.Role), l.Teacher.User,
		l.Document[:], l.Size, l.Taught, l.Sent, int64(l.Born), int64(s.Authority),
		int64(s.Teaching.Clock), s.Teaching.Node, int64(s.Revision.Clock), s.Revision.Node,
		l.Owner, int64(l.Bin), int64(l.SiteScore), l.Verdict, int64(r.State), int64(r.Role), int64(r.Label), int64(r.Weight), int64(r.Bin))
}

func (v *View) lessons(query string, args ...any) (found []Lesson, err error) {
	err = v.eachLesson(func(l Lesson) error { found = append(found, l); return nil }, query, args...)
	return found, err
}

func (v *View) eachLesson(visit func(Lesson) error, query string, args ...any) error {
	// Named integer types would be scanned by way of their text.
	var l Lesson
	var id, document sql.RawBytes
	var state, label, weight, role, born, authority, teaching, revision, bin, siteScore int64
	var replaced struct{ state, role, label, weight, bin int64 }
	columns := []any{&id, &state, &label, &weight, &role, &l.Teacher.User, &document, &l.Size, &l.Taught, &l.Sent,
		&born, &authority, &teaching, &l.Stamp.Teaching.Node, &revision, &l.Stamp.Revision.Node,
		&l.Owner, &bin, &siteScore, &l.Verdict, &replaced.state, &replaced.role, &replaced.label, &replaced.weight, &replaced.bin}
	return v.statements.Each(func(rows *sql.Rows) error {
		if rows.Scan(columns...) != nil || len(id) != len(l.Identity) || len(document) != len(l.Document) {
			v.passOver(id)
			return nil //nolint:nilerr // a damaged row costs that lesson alone
		}
		l.Identity, l.Document = Identity(id), Digest(document)
		l.State, l.Label, l.Weight, l.Teacher.Role = State(state), Label(label), Weight(weight), Role(role)
		l.Born, l.Stamp.Authority, l.Bin, l.SiteScore = Clock(born), Clock(authority), Bin(bin), int8(siteScore)
		l.Stamp.Teaching.Clock, l.Stamp.Revision.Clock = Clock(teaching), Clock(revision)
		l.Replaced = Replaced{State(replaced.state), Role(replaced.role), Label(replaced.label), Weight(replaced.weight), Bin(replaced.bin)}
		if l.Validate() == nil {
			return visit(l)
		}
		v.passOver(id)
		return nil
	}, query, args...)
}

// passOver notes a damaged row, which must not keep the others from being read.
func (v *View) passOver(identity []byte) {
	if !v.passedOver(identity) {
		v.unreadable = append(v.unreadable, bytes.Clone(identity))
	}
}

func (v *View) passedOver(identity []byte) bool {
	return slices.ContainsFunc(v.unreadable, func(id []byte) bool { return bytes.Equal(id, identity) })
}

var errDamagedLesson = errors.New("a lesson is damaged")

// Validate returns an error if no release could have written the lesson.
func (l Lesson) Validate() error {
	if l.State > Suspended || l.Label > Spam || l.Teacher.Role > ByAdmin || l.Size < 0 || l.Replaced.Label > Spam ||
		l.State != Forgotten && l.Owner != l.Teacher.Owner() {
		return errDamagedLesson
	}
	return nil
}
