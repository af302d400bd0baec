package learner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"bayesmilter/model"
)

// Rollback returns to a version. Later lessons are suspended, and forgotten
// ones stay forgotten. The state that it leaves is a version too, so it can be
// undone.
//
// Version 0 means one step back: to the current version if lessons have been
// taught since, and else to the one that it was made from.
func (l *Learner) Rollback(ctx context.Context, number int) (Result, error) {
	return l.run(ctx, plan{origin: model.Origin{Event: model.Rollback}, fill: func(ctx context.Context, d *draft) error {
		target, err := rollbackTarget(d.view, number)
		if err != nil {
			return err
		}
		members, err := d.view.Members(target.Number)
		if err != nil {
			return err
		}
		for _, lesson := range d.lessons.all() {
			m, member := members[lesson.Key()]
			switch {
			case lesson.State == model.Forgotten:
			case member && lesson.Born <= target.Created:
				if lesson.State == model.Active && lesson.Label != model.Label(m.Label) {
					d.result.Relabelled++
				}
				d.activate(m.Revert(lesson))
			default:
				d.suspend(lesson)
			}
		}
		// The config has the last word on feature settings.
		if target.Settings != d.settings && len(members) > 0 {
			return l.reweigh(ctx, d)
		}
		d.returnsTo = target.Number
		return l.adjust(ctx, d)
	}})
}

func rollbackTarget(v *model.View, number int) (model.Version, error) {
	versions, err := v.Versions()
	if err != nil {
		return model.Version{}, err
	}
	find := func(number int) int {
		return slices.IndexFunc(versions, func(v model.Version) bool { return v.Number == number })
	}
	if number == 0 {
		number = v.Head.Version
		if current := find(number); current >= 0 && !v.Head.Changed {
			number = versions[current].Parent
		}
		if number == 0 {
			return model.Version{}, errors.New("there is no earlier version to return to; `forget` takes back single lessons")
		}
	}
	if i := find(number); i >= 0 {
		return versions[i], nil
	}
	return model.Version{}, fmt.Errorf("there is no version %d: `model list` shows those that are kept", number)
}

func (d *draft) activate(lesson model.Lesson) {
	if lesson.State != model.Active {
		d.result.Restored++
	}
	lesson.State = model.Active
	d.revert(lesson)
}

func (d *draft) suspend(lesson model.Lesson) {
	if lesson.State == model.Active {
		lesson.State = model.Suspended
		d.revert(lesson)
		d.result.Suspended++
	}
}

// revert is revise for a state and weight that must outlast another node's
// retrain which has not seen them, and so still counted what they take back.
func (d *draft) revert(lesson model.Lesson) {
	lesson.Stamp.Teaching = lesson.Stamp.Teaching.Next()
	d.revise(lesson)
}

// Restore makes suspended lessons count again, redoes the flips that a rollback
// undid, and retrains. What came by import, the usual reason for a rollback,
// returns only if all is set.
func (l *Learner) Restore(ctx context.Context, all bool) (Result, error) {
	return l.run(ctx, plan{origin: model.Origin{Event: model.Restoring}, fill: func(ctx context.Context, d *draft) error {
		taught, err := d.asTaught()
		if err != nil {
			return err
		}
		wanted := func(t model.Teacher) bool { return all || t.Role != model.ByImport }
		for _, before := range d.lessons.all() {
			lesson := before
			if m, known := taught[before.Key()]; known && wanted(m.Teacher) && (lesson.Label != model.Label(m.Label) || lesson.Teacher != m.Teacher) {
				lesson.Label, lesson.Teacher, lesson.Replaced = model.Label(m.Label), m.Teacher, m.Replaced
			}
			if lesson.State == model.Suspended && wanted(lesson.Teacher) {
				lesson.State = model.Active
			}
			if lesson != before {
				d.revert(lesson)
				d.result.Restored++
			}
		}
		if d.result.Restored == 0 {
			return nil
		}
		return l.reweigh(ctx, d)
	}})
}

// asTaught returns each lesson as its last teaching left it, which is how the
// first version after that has it.
func (d *draft) asTaught() (map[model.Key]model.Member, error) {
	versions, err := d.view.Versions()
	if err != nil {
		return nil, err
	}
	taught := map[model.Key]model.Member{}
	for _, version := range slices.Backward(versions) {
		members, err := d.view.Members(version.Number)
		if err != nil {
			return nil, err
		}
		for key, m := range members {
			if lesson := d.lessons.get(key); lesson.State != model.Forgotten && lesson.Stamp.Teaching.Clock == m.Teaching {
				taught[key] = m
			}
		}
	}
	return taught, nil
}
