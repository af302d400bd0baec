package learner

import (
	"context"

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
	Overruled  Outcome = "overruled" // a higher teacher has given the site the other label
	Forgotten  Outcome = "forgotten"
	Reverted   Outcome = "reverted" // a correction was forgotten, and what others had taught counts again
	Unknown    Outcome = "unknown"  // there was nothing to forget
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

// Learn teaches one message: to the site or, if the teacher is a user, to that
// user. When it returns, the lesson is durable and counts for the next message
// scored.
func (l *Learner) Learn(teacher model.Teacher, label model.Label, doc *mime.Document) (outcome Outcome, err error) {
	// A report leaves the site's table alone, and Dovecot would not wait for it.
	if teacher.Role != model.ByUser {
		if err := l.awaitModel(); err != nil {
			return "", err
		}
	}
	err = l.change(context.Background(), false, func(e *edit) error {
		before, err := e.tx.Lesson(model.Key{Identity: doc.Identity, Owner: teacher.Owner()})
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
		if after = l.taught(before, after, teacher, label); after.IsReport() {
			after.Verdict = doc.Delivery.VerdictID
			return e.report(before, after)
		}
		if after.Weight, err = e.weigh(before, after, doc); err != nil {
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

// weigh computes the weight of one of the site's lessons, against the live table
// without the lesson that it replaces, so that a flip equals a first teaching.
func (e *edit) weigh(before, after model.Lesson, doc *mime.Document) (model.Weight, error) {
	live, tag := e.l.Live(), e.l.options.Load().Tag
	correcting := after.Teacher.Role == model.ByAdmin
	repeated := before.State == model.Active && before.Label == after.Label
	if repeated && (!correcting || live.agrees(doc, after.Label, tag)) {
		return before.Weight, nil
	}
	m, err := e.read(after.Document)
	if err != nil {
		return 0, err
	}
	if before.State == model.Active {
		counted := before.Delta(m.Features.Slots)
		live.Table.Apply(counted.Undone())
		defer live.Table.Apply(counted)
	}
	if correcting {
		return live.Classifier.Correct(live.Table, doc, after.Label, tag), nil
	}
	return live.Classifier.Weigh(live.Table, m.Features, after.Label), nil
}

// report weighs and stores a user's lesson, within the caps on reports.
func (e *edit) report(before, after model.Lesson) error {
	m, err := e.read(after.Document)
	if err != nil {
		return err
	}
	live := e.l.Live()
	after = live.Users.Get(after.Owner).Without(after.Identity, m).Weigh(live.Classifier, live.Table, after, m)
	if err := e.put(before, after); err != nil {
		return err
	}
	return e.makeRoomFor(after)
}

// agrees reports whether the verdict of the site's lessons on a message fits its label.
func (m *Model) agrees(doc *mime.Document, label model.Label, tag float64) bool {
	score := m.Classifier.Judge(m.Table, doc).Score
	if label == model.Spam {
		return score >= tag
	}
	return score < min(0, tag)
}

// taught returns content as the lesson that follows before.
func (l *Learner) taught(before, content model.Lesson, teacher model.Teacher, label model.Label) model.Lesson {
	content.State, content.Label, content.Bin = model.Active, label, 0
	content.Teacher, content.Owner = teacher, teacher.Owner()
	content.Stamp, content.Taught = l.stampAfter(before, teacher.Role), max(l.now().Unix(), l.store.Head().Believed/1e6)
	if content.Born = before.Born; before.State == model.Forgotten {
		content.Born = content.Stamp.Teaching.Clock
	}
	switch {
	case teacher.Role != model.ByAdmin || before.State != model.Active:
		content.Replaced = model.Replaced{}
	case before.Teacher.Role != model.ByAdmin:
		content.Replaced = model.Replaced{State: before.State, Role: before.Teacher.Role, Label: before.Label, Weight: before.Weight, Bin: before.Bin}
	}
	return content
}

func (l *Learner) stampAfter(before model.Lesson, by model.Role) model.Stamp {
	stamp := model.Stamp{Authority: before.Stamp.Authority, Teaching: l.tick()}
	if by == model.ByAdmin {
		stamp.Authority = stamp.Teaching.Clock
	}
	return stamp
}
