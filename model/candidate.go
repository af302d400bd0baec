package model

// SetCandidate stores a candidate model in place of any other. Where it has no
// lesson for an identity, it shares the live one. A zero version removes it.
func (t *Tx) SetCandidate(version Version, lessons []Lesson) error {
	t.Head.Candidate = version
	if err := t.statements.Exec("DELETE FROM candidate"); err != nil {
		return err
	}
	for _, l := range lessons {
		if err := t.insert("INSERT INTO candidate "+lessonValues, l); err != nil {
			return err
		}
	}
	return nil
}

// CandidateLessons returns the candidate's own lessons.
func (v *View) CandidateLessons() ([]Lesson, error) {
	return v.lessons("SELECT * FROM candidate")
}

// CandidateLesson returns the candidate's own lesson for an identity, if it has one.
func (v *View) CandidateLesson(id Identity) (Lesson, bool, error) {
	found, err := v.lessons("SELECT * FROM candidate WHERE identity = ?", id[:])
	if len(found) == 0 {
		return Lesson{}, false, err
	}
	return found[0], true, err
}
