package learner

import (
	"context"
	"errors"
	"slices"

	"bayesmilter/model"
)

// ErrChanged refuses to forget a lesson that is no longer the one the caller saw.
var ErrChanged = errors.New("the lesson has been changed or forgotten since")

// Lessons are the active and suspended lessons for one message: the site's
// first if it has one, and then users' reports.
type Lessons []model.Lesson

// LessonsOn returns the lessons for a message.
func (l *Learner) LessonsOn(_ context.Context, id model.Identity) (found Lessons, err error) {
	err = l.store.View(func(v *model.View) error {
		found, err = v.LessonsOn(id)
		return err
	})
	return found, err
}

// EverTaught reports whether a message has a lesson or a tombstone.
func (l *Learner) EverTaught(id model.Identity) (taught bool, err error) {
	err = l.store.View(func(v *model.View) error {
		all, err := v.LessonsBetween(id, id)
		taught = len(all) > 0
		return err
	})
	return taught, err
}

// Teaching names the last teaching of the site's lesson, or else of any report.
// It is 0 if there are no lessons.
func (ls Lessons) Teaching() (last model.Clock) {
	for _, lesson := range ls {
		if last = max(last, lesson.Stamp.Teaching.Clock); !lesson.IsReport() {
			break
		}
	}
	return last
}

// correctsOthers reports whether the site's lesson is an administrator's, on a
// message that others have taught too.
func (ls Lessons) correctsOthers() bool {
	return len(ls) > 0 && ls[0].State == model.Active && ls[0].Teacher.Role == model.ByAdmin &&
		(ls[0].Replaced.State == model.Active || len(ls) > 1)
}

// A Forgetting names a message to forget.
type Forgetting struct {
	Identity model.Identity

	// Seen, unless 0, is the [Lessons.Teaching] that the caller means to undo.
	Seen model.Clock
}

// Forget takes back the lessons for a message, as if it had never been taught.
// Where an administrator has corrected what others taught, it takes back only
// the correction.
func (l *Learner) Forget(ctx context.Context, f Forgetting) (outcome Outcome, err error) {
	if err := l.awaitModel(); err != nil {
		return "", err
	}
	err = l.change(ctx, false, func(e *edit) error {
		kept, err := e.tx.LessonsOn(f.Identity)
		switch {
		case err != nil:
			return err
		case f.Seen != 0 && f.Seen != Lessons(kept).Teaching():
			return ErrChanged
		case Lessons(kept).correctsOthers():
			outcome = Reverted
			return e.revert(kept[0])
		}
		proposed, err := e.tx.CandidateLessonsOn(f.Identity)
		kept = append(kept, slices.DeleteFunc(proposed, func(l model.Lesson) bool { return l.State == model.Forgotten })...)
		if outcome = Unknown; err != nil || len(kept) == 0 {
			return err
		}
		outcome = Forgotten
		// The site's tombstone also stands against reports that we have not seen.
		return e.forget(append(kept, model.Lesson{Identity: f.Identity}))
	})
	if err != nil {
		return "", err
	}
	l.audit("forget", "outcome", outcome)
	return outcome, nil
}

// forget leaves an administrator's tombstone at the key of each lesson.
func (e *edit) forget(lessons []model.Lesson) error {
	done := map[model.Key]bool{}
	for _, lesson := range lessons {
		if done[lesson.Key()] {
			continue
		}
		done[lesson.Key()] = true
		present, err := e.tx.Lesson(lesson.Key())
		if err == nil {
			err = e.put(present, e.l.tombstone(present, model.ByAdmin))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// revert takes back a correction, for the lesson that it replaced if any.
func (e *edit) revert(correction model.Lesson) (err error) {
	was := correction.Replaced
	if was.State != model.Active {
		after := e.l.tombstone(correction, model.ByAdmin)
		after.Teacher.Role = model.ByUser // the reports stand
		return e.put(correction, after)
	}
	after := correction
	after.Teacher, after.Label, after.Weight, after.Bin = model.Teacher{Role: was.Role}, was.Label, was.Weight, was.Bin
	after.Replaced, after.Stamp = model.Replaced{}, e.l.stampAfter(correction, model.ByAdmin)
	return e.put(correction, after)
}

// ForgetUser forgets a user's reports and addresses, and counts the reports.
func (l *Learner) ForgetUser(_ context.Context, name string) (n int, err error) {
	owner := l.Live().Users.Resolve(name)
	if owner == "" {
		return 0, errNoName
	}
	// Bulk work that is under way might bring the reports back, from a backup.
	l.bulk.Lock()
	defer l.bulk.Unlock()
	err = l.edit(false, func(e *edit) error {
		theirs, err := e.tx.LessonsOf(owner)
		if err != nil {
			return err
		}
		proposed, err := e.tx.CandidateLessonsOf(owner)
		if n = len(theirs); err != nil {
			return err
		}
		return e.forget(append(theirs, proposed...))
	})
	if err != nil {
		return 0, err
	}
	l.audit("forget", "user", name, "reports", n)
	var gone []model.Entry
	for _, a := range l.Live().Users.Directory().Addresses(owner) {
		gone = append(gone, model.Entry{Key: a.Entry().Key})
	}
	return n, l.SetEntries(gone...)
}

// tombstone returns what a lesson leaves when an administrator forgets it, or
// the filter evicts it.
func (l *Learner) tombstone(before model.Lesson, by model.Role) model.Lesson {
	stamp, born := model.Stamp{Authority: before.Stamp.Authority, Teaching: before.Stamp.Teaching.Next()}, before.Born
	if by == model.ByAdmin {
		stamp, born = l.stampAfter(before, by), 0
	}
	return model.Lesson{Identity: before.Identity, Owner: before.Owner, Teacher: model.Teacher{Role: by}, Taught: l.now().Unix(), Born: born, Stamp: stamp}
}

// expire evicts those of the lessons that have not been taught again meanwhile.
func (l *Learner) expire(lessons []model.Lesson) error {
	for batch := range slices.Chunk(lessons, batchSize) {
		if err := l.edit(false, func(e *edit) error {
			for _, lesson := range batch {
				present, err := e.tx.Lesson(lesson.Key())
				if err == nil && present.Stamp.Teaching == lesson.Stamp.Teaching {
					err = e.put(present, l.tombstone(present, model.ByFilter))
				}
				if err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}
