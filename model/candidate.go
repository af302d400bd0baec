package model

import "database/sql"

// SetCandidate stores a candidate model in place of any other. Where it has no
// lesson for a key, it shares the live one. A zero version removes it.
func (t *Tx) SetCandidate(version Version, lessons []Lesson) error {
	t.Head.Candidate = version
	if err := t.statements.Exec("DELETE FROM candidate"); err != nil {
		return err
	}
	for _, l := range lessons {
		if err := t.KeepForCandidate(l); err != nil {
			return err
		}
	}
	return nil
}

// KeepForCandidate gives the candidate a lesson of its own, unless it has one
// with that key, so that a change to the live one passes it by.
func (t *Tx) KeepForCandidate(l Lesson) error {
	return t.insert("INSERT OR IGNORE INTO candidate "+lessonValues, l)
}

// ShareWithCandidate drops a lesson of the candidate's own, for the live one.
func (t *Tx) ShareWithCandidate(own Lesson) error {
	t.released = append(t.released, own)
	return t.statements.Exec("DELETE FROM candidate WHERE identity = ? AND owner = ?", own.Identity[:], own.Owner)
}

// CandidateLessons returns the candidate's own lessons.
func (v *View) CandidateLessons() ([]Lesson, error) {
	return v.lessons("SELECT * FROM candidate")
}

// CandidateLessonsOn returns the candidate's own lessons for a message.
func (v *View) CandidateLessonsOn(id Identity) ([]Lesson, error) {
	return v.lessons("SELECT * FROM candidate WHERE identity = ?", id[:])
}

// CandidateLessonsOf returns the candidate's own lessons of an owner.
func (v *View) CandidateLessonsOf(owner string) ([]Lesson, error) {
	return v.lessons("SELECT * FROM candidate WHERE owner = ?", owner)
}

// CandidateLesson returns the candidate's own lesson with a key, if it has one.
func (v *View) CandidateLesson(key Key) (Lesson, bool, error) {
	found, err := v.lessons("SELECT * FROM candidate WHERE identity = ? AND owner = ?", key.Identity[:], key.Owner)
	if len(found) == 0 {
		return Lesson{}, false, err
	}
	return found[0], true, err
}

// proposed selects all the candidate's lessons: its own, and those that it shares.
const proposed = `(SELECT * FROM candidate UNION ALL SELECT * FROM lessons
	WHERE NOT EXISTS (SELECT 1 FROM candidate WHERE identity = lessons.identity AND owner = lessons.owner))`

// Candidate describes the candidate with what it has been taught since it was made.
func (v *View) Candidate() (Version, error) {
	version := v.Head.Candidate
	err := v.statements.Each(func(rows *sql.Rows) error { return rows.Scan(&version.Ham, &version.Spam) },
		"SELECT count(*) FILTER (WHERE label = 0), count(*) FILTER (WHERE label = 1) FROM "+proposed+" WHERE state = 1")
	return version, err
}
