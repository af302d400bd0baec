package model

import (
	"database/sql"
	"errors"
)

const lessonValues = "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"

// Lesson returns the lesson with an identity, which is [Forgotten] if there is none.
func (v *View) Lesson(id Identity) (Lesson, error) {
	found, err := v.lessons("SELECT * FROM lessons WHERE identity = ?", id[:])
	if len(found) == 0 {
		return Lesson{Identity: id}, err
	}
	return found[0], err
}

// Lessons returns every lesson, forgotten ones too, in order of identity.
func (v *View) Lessons() ([]Lesson, error) {
	return v.lessons("SELECT * FROM lessons ORDER BY identity")
}

// LessonsBetween is [View.Lessons] for the identities from first to last.
func (v *View) LessonsBetween(first, last Identity) ([]Lesson, error) {
	return v.lessons("SELECT * FROM lessons WHERE identity BETWEEN ? AND ? ORDER BY identity", first[:], last[:])
}

// LessonsOf returns the lessons that a user's reports gave.
func (v *View) LessonsOf(user string) ([]Lesson, error) {
	return v.lessons("SELECT * FROM lessons WHERE role = ? AND user = ? COLLATE NOCASE", ByUser, user)
}

// Oldest returns up to n lessons in a state and class, first taught first.
func (v *View) Oldest(state State, label Label, n int) ([]Lesson, error) {
	return v.lessons("SELECT * FROM lessons WHERE state = ? AND label = ? ORDER BY taught, sent, identity LIMIT ?", state, label, n)
}

// Put replaces the stored lesson before, as [View.Lesson] gave it, with after,
// whose document must be stored. A document that is no longer needed goes.
func (t *Tx) Put(before, after Lesson) error {
	t.Head.count(before, -1)
	t.Head.count(after, 1)
	t.Head.Clock = max(t.Head.Clock, after.Stamp.Teaching.Clock, after.Stamp.Revision.Clock)
	if before.State != Forgotten && before.Document != after.Document {
		if err := t.statements.Exec("DELETE FROM documents WHERE digest = ?", before.Document[:]); err != nil {
			return err
		}
	}
	// What is taught after a candidate was made holds for the candidate too.
	if t.Head.Candidate.Created != 0 && after.Reteaches(before) {
		if err := t.statements.Exec("DELETE FROM candidate WHERE identity = ?", after.Identity[:]); err != nil {
			return err
		}
	}
	return t.insert("REPLACE INTO lessons "+lessonValues, after)
}

// TrimForgotten drops the traces of all but the last keep forgotten lessons.
func (t *Tx) TrimForgotten(keep int) error {
	return t.statements.Exec(`DELETE FROM lessons WHERE identity IN (
		SELECT identity FROM lessons WHERE state = 0 AND label = 0 ORDER BY taught DESC LIMIT -1 OFFSET ?)`, keep)
}

func (h *Head) count(l Lesson, sign int64) {
	if l.State != Forgotten {
		h.Kept[l.Label] += sign
		h.Bytes[l.Label] += sign * l.Size
	}
	if l.State == Suspended {
		h.Suspended += sign
	}
}

func (t *Tx) insert(query string, l Lesson) error {
	s := l.Stamp
	return t.statements.Exec(query, l.Identity[:], int64(l.State), int64(l.Label), int64(l.Weight), int64(l.Teacher.Role), l.Teacher.User,
		l.Document[:], l.Size, l.Taught, l.Sent, int64(l.Born), int64(s.Authority),
		int64(s.Teaching.Clock), s.Teaching.Node, int64(s.Revision.Clock), s.Revision.Node)
}

func (v *View) lessons(query string, args ...any) (found []Lesson, err error) {
	// Named integer types would be scanned by way of their text.
	var l Lesson
	var id, document sql.RawBytes
	var state, label, weight, role, born, authority, teaching, revision int64
	columns := []any{&id, &state, &label, &weight, &role, &l.Teacher.User, &document, &l.Size, &l.Taught, &l.Sent,
		&born, &authority, &teaching, &l.Stamp.Teaching.Node, &revision, &l.Stamp.Revision.Node}
	err = v.statements.Each(func(rows *sql.Rows) error {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if len(id) != len(l.Identity) || len(document) != len(l.Document) {
			return errDamagedLesson
		}
		l.Identity, l.Document = Identity(id), Digest(document)
		l.State, l.Label, l.Weight, l.Teacher.Role = State(state), Label(label), Weight(weight), Role(role)
		l.Born, l.Stamp.Authority = Clock(born), Clock(authority)
		l.Stamp.Teaching.Clock, l.Stamp.Revision.Clock = Clock(teaching), Clock(revision)
		found = append(found, l)
		return l.Validate()
	}, query, args...)
	return found, err
}

var errDamagedLesson = errors.New("a lesson is damaged")

// Validate returns an error if no release could have written the lesson.
func (l Lesson) Validate() error {
	if l.State > Suspended || l.Label > Spam || l.Teacher.Role > ByAdmin || l.Size < 0 {
		return errDamagedLesson
	}
	return nil
}
