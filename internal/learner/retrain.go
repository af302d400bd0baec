package learner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"bayesmilter/classify"
	"bayesmilter/model"
)

// Retrain computes every weight afresh, after suspending the lessons that are
// past the age limit. It leaves enough of each class for the model to be ready.
func (l *Learner) Retrain(ctx context.Context, candidate bool) (Result, error) {
	return l.run(ctx, plan{reason: "retrain", candidate: candidate, fill: func(ctx context.Context, d *draft) error {
		l.ageOut(d)
		return l.reweigh(ctx, d)
	}})
}

// retrainPlan retrains under the feature settings of next.
func (l *Learner) retrainPlan(next *Model) plan {
	return plan{reason: "new feature settings", fill: func(ctx context.Context, d *draft) error {
		d.Classifier, d.settings = next.Classifier, next.settings
		return l.reweigh(ctx, d)
	}}
}

func (l *Learner) ageOut(d *draft) {
	maxAge := l.options.Load().MaxAge
	if maxAge == 0 {
		return
	}
	newestFirst := d.active()
	slices.SortStableFunc(newestFirst, func(a, b model.Lesson) int {
		return cmp.Or(cmp.Compare(b.Taught, a.Taught), cmp.Compare(b.Sent, a.Sent))
	})
	var kept [2]int
	for _, lesson := range newestFirst {
		if kept[lesson.Label] < classify.ReadyAt || lesson.Taught >= l.now().Add(-maxAge).Unix() {
			kept[lesson.Label]++
			continue
		}
		lesson.State = model.Suspended
		d.revise(lesson)
		d.result.Suspended++
	}
}

// reweigh teaches the draft's active lessons to an empty table.
func (l *Learner) reweigh(ctx context.Context, d *draft) error {
	d.Table, d.imported, d.returnsTo, d.result.Retrained = model.NewTable(), 0, 0, true
	return l.teachInOrder(ctx, d, d.active())
}

// teachInOrder weighs lessons and adds them to the draft's table, in an order
// that does not depend on how they came.
func (l *Learner) teachInOrder(ctx context.Context, d *draft, lessons []model.Lesson) error {
	keys := make([]classify.Key, len(lessons))
	for i, lesson := range lessons {
		keys[i] = classify.Key{Identity: lesson.Identity, Label: lesson.Label, Sent: time.Unix(lesson.Sent, 0)}
	}
	ordered := make([]model.Lesson, len(lessons))
	for i, from := range classify.Order(keys) {
		ordered[i] = lessons[from]
	}
	var corrections []model.Lesson
	err := l.walk(ctx, d, ordered, func(r reading) {
		r.Weight = d.Classifier.Weigh(d.Table, r.features, r.Label)
		d.Table.Add(r.features.Slots, r.Label, r.Weight)
		d.revise(r.Lesson)
		if r.Teacher.Role == model.ByAdmin {
			corrections = append(corrections, r.Lesson)
		}
	})
	if err != nil || len(corrections) == 0 {
		return err
	}
	// An administrator's correction must still hold afterwards.
	tag := l.options.Load().Tag
	return l.walk(ctx, d, corrections, func(r reading) {
		if d.agrees(r.document, r.Label, tag) {
			return
		}
		d.Table.Remove(r.features.Slots, r.Label, r.Weight)
		r.Weight = d.Classifier.Correct(d.Table, r.document, r.Label, tag)
		d.Table.Add(r.features.Slots, r.Label, r.Weight)
		d.revise(r.Lesson)
	})
}

// sum gives the draft the table that its stored weights add up to.
func (l *Learner) sum(ctx context.Context, d *draft) error {
	d.Table = model.NewTable()
	return l.walk(ctx, d, d.active(), func(r reading) { d.Table.Add(r.features.Slots, r.Label, r.Weight) })
}

// Verify reports whether the live table equals a rebuild from the lessons.
func (l *Learner) Verify(ctx context.Context) (equal bool, err error) {
	l.bulk.Lock()
	defer l.bulk.Unlock()
	err = l.withDraft(ctx, plan{fill: l.sum}, func(d *draft) error {
		equal = d.Table.Equal(l.Live().Table)
		return nil
	})
	return equal, err
}
