package learner

import (
	"bayesmilter/mime"
	"bayesmilter/model"
)

// An Outcome says what came of teaching or forgetting one message.
type Outcome string

// The outcomes.
const (
	Learned    Outcome = "learned"
	Relabelled Outcome = "relabelled"
	Duplicate  Outcome = "duplicate" // already known with this label
	Overruled  Outcome = "overruled" // a higher teacher has given the other label
	Forgotten  Outcome = "forgotten"
	Unknown    Outcome = "unknown" // there was nothing to forget
)

// outcomeOf says what it means to teach a label over the present lesson.
func outcomeOf(present model.Lesson, teacher model.Teacher, label model.Label) Outcome {
	switch {
	case present.State != model.Active:
		return Learned
	case present.Label == label:
		return Duplicate
	case present.Teacher.Role > teacher.Role:
		return Overruled
	}
	return Relabelled
}

// Learn teaches one message. When it returns, the lesson is durable and counts
// for the next message scored.
func (l *Learner) Learn(teacher model.Teacher, label model.Label, doc *mime.Document) (outcome Outcome, err error) {
	err = l.edit(false, func(e *edit) error {
		before, err := e.tx.Lesson(doc.Identity)
		if err != nil {
			return err
		}
		outcome = outcomeOf(before, teacher, label)
		if outcome == Overruled || outcome == Duplicate && teacher.Role != model.ByAdmin && teacher.Role <= before.Teacher.Role {
			return nil
		}
		after := before
		if before.State == model.Forgotten {
			if after, err = l.stage(e.tx, doc); err != nil {
				return err
			}
		}
		after = l.taught(before, after, teacher, label)
		if after.Weight, err = l.weigh(e, before, after, doc); err != nil {
			return err
		}
		// Even a repeat is stamped anew: another node may have flipped it unseen.
		return e.put(before, after)
	})
	if err != nil {
		return "", err
	}
	return outcome, nil
}

// weigh computes a lesson's weight against the live table without the lesson
// that it replaces, so that a flip equals a first teaching.
func (l *Learner) weigh(e *edit, before, after model.Lesson, doc *mime.Document) (model.Weight, error) {
	live, tag := l.Live(), l.options.Load().Tag
	correcting := after.Teacher.Role == model.ByAdmin
	repeated := before.State == model.Active && before.Label == after.Label
	if repeated && (!correcting || live.agrees(doc, after.Label, tag)) {
		return before.Weight, nil
	}
	features, err := e.features(live, after.Document)
	if err != nil {
		return 0, err
	}
	if before.State == model.Active {
		live.Table.Remove(features.Slots, before.Label, before.Weight)
		defer live.Table.Add(features.Slots, before.Label, before.Weight)
	}
	if correcting {
		return live.Classifier.Correct(live.Table, doc, after.Label, tag), nil
	}
	return live.Classifier.Weigh(live.Table, features, after.Label), nil
}

// agrees reports whether the model's verdict on a message fits its label.
func (m *Model) agrees(doc *mime.Document, label model.Label, tag float64) bool {
	score := m.Classifier.Judge(m.Table, doc).Score
	if label == model.Spam {
		return score >= tag
	}
	return score < min(0, tag)
}

// Forget takes back the lesson for a message, as if it had never been taught.
func (l *Learner) Forget(id model.Identity) (outcome Outcome, err error) {
	err = l.edit(false, func(e *edit) error {
		before, err := e.tx.Lesson(id)
		if err != nil {
			return err
		}
		_, proposed, err := e.tx.CandidateLesson(id)
		if outcome = Unknown; err != nil || before.State == model.Forgotten && !proposed {
			return err
		}
		outcome = Forgotten
		return e.put(before, l.forgotten(before, model.ByAdmin))
	})
	if err != nil {
		return "", err
	}
	return outcome, nil
}

// ForgetUser forgets every lesson that a user's reports gave, and counts them.
func (l *Learner) ForgetUser(user string) (n int, err error) {
	var theirs []model.Lesson
	if err := l.store.View(func(v *model.View) (err error) {
		theirs, err = v.LessonsOf(user)
		return err
	}); err != nil {
		return 0, err
	}
	return l.forgetAll(theirs, model.ByAdmin)
}

// taught returns content as the lesson that follows before.
func (l *Learner) taught(before, content model.Lesson, teacher model.Teacher, label model.Label) model.Lesson {
	content.State, content.Label, content.Teacher = model.Active, label, teacher
	content.Stamp, content.Taught = l.stampAfter(before, teacher.Role), l.now().Unix()
	if content.Born = before.Born; before.State == model.Forgotten {
		content.Born = content.Stamp.Teaching.Clock
	}
	return content
}

// forgotten returns the trace that a lesson leaves when an administrator
// forgets it, or the filter evicts it.
func (l *Learner) forgotten(before model.Lesson, by model.Role) model.Lesson {
	stamp := model.Stamp{Authority: before.Stamp.Authority, Teaching: before.Stamp.Teaching.Next()}
	if by == model.ByAdmin {
		stamp = l.stampAfter(before, by)
	}
	return model.Lesson{Identity: before.Identity, Teacher: model.Teacher{Role: by}, Taught: l.now().Unix(), Stamp: stamp}
}

func (l *Learner) stampAfter(before model.Lesson, by model.Role) model.Stamp {
	stamp := model.Stamp{Authority: before.Stamp.Authority, Teaching: l.tick()}
	if by == model.ByAdmin {
		stamp.Authority = stamp.Teaching.Clock
	}
	return stamp
}
