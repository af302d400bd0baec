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
// past the age limit. It leaves each owner enough of each class to be ready.
func (l *Learner) Retrain(ctx context.Context, candidate bool) (Result, error) {
	return l.run(ctx, plan{origin: model.Origin{Event: model.Retraining}, candidate: candidate, fill: func(ctx context.Context, d *draft) error {
		l.ageOut(d)
		return l.reweigh(ctx, d)
	}})
}

// retrainPlan retrains under the feature settings of next.
func (l *Learner) retrainPlan(next *Model) plan {
	return plan{origin: model.Origin{Event: model.NewSettings}, fill: func(ctx context.Context, d *draft) error {
		d.Classifier, d.settings = next.Classifier, next.settings
		return l.reweigh(ctx, d)
	}}
}

func (l *Learner) ageOut(d *draft) {
	maxAge := l.options.Load().MaxAge
	if maxAge == 0 {
		return
	}
	newestFirst := d.lessons.where(isActive)
	slices.SortStableFunc(newestFirst, func(a, b *model.Lesson) int {
		return cmp.Or(cmp.Compare(b.Taught, a.Taught), cmp.Compare(b.Sent, a.Sent))
	})
	type class struct {
		owner string
		label model.Label
	}
	kept, earliest := map[class]int{}, l.Believed().Add(-maxAge).Unix()
	for _, lesson := range newestFirst {
		if c := (class{lesson.Owner, lesson.Label}); kept[c] < classify.ReadyAt || lesson.Taught >= earliest {
			kept[c]++
			continue
		}
		lesson.State = model.Suspended
		d.revise(*lesson)
		d.result.Suspended++
	}
}

// reweigh teaches the site's active lessons to an empty table, and then the reports.
func (l *Learner) reweigh(ctx context.Context, d *draft) error {
	d.Table, d.imported, d.returnsTo, d.result.Retrained = model.NewTable(), 0, 0, true
	if err := l.teachInOrder(ctx, d, d.lessons.where(inTable)); err != nil {
		return err
	}
	return l.reweighReports(ctx, d)
}

// inOrder returns one owner's lessons in the order to teach them, which does
// not depend on how they came.
func inOrder(lessons []*model.Lesson) []*model.Lesson {
	keys := make([]classify.Key, len(lessons))
	for i, lesson := range lessons {
		keys[i] = classify.Key{Identity: lesson.Identity, Label: lesson.Label, Sent: time.Unix(lesson.Sent, 0)}
	}
	ordered := make([]*model.Lesson, len(lessons))
	for i, from := range classify.Order(keys) {
		ordered[i] = lessons[from]
	}
	return ordered
}

// teachInOrder weighs lessons of the site's and adds them to the draft's table.
func (l *Learner) teachInOrder(ctx context.Context, d *draft, lessons []*model.Lesson) error {
	var corrections []*model.Lesson
	err := l.walk(ctx, d, inOrder(lessons), func(r tokenised) {
		r.Weight, r.Bin = d.Classifier.WeighSample(d.Table, r.features, r.Label)
		if r.Teacher.Role != model.ByImport { // only training is a fair sample
			r.Bin = 0
		}
		if r.Replaced.State == model.Active {
			r.Replaced.Weight, r.Replaced.Bin = d.Classifier.Weigh(d.Table, r.features, r.Replaced.Label), 0
		}
		d.Table.Apply(r.delta())
		d.revise(r.Lesson)
		if see := l.preview.Load(); see != nil && r.Stamp.Teaching.Compare(d.revision) > 0 {
			(*see)(r.Lesson, r.document)
		}
		if r.Teacher.Role == model.ByAdmin {
			corrections = append(corrections, new(r.Lesson))
		}
	})
	if err != nil || len(corrections) == 0 {
		return err
	}
	// An administrator's correction must still hold afterwards.
	tag := l.options.Load().Tag
	return l.walk(ctx, d, corrections, func(r tokenised) {
		if d.agrees(r.document, r.Label, tag) {
			return
		}
		d.Table.Apply(r.delta().Undone())
		r.Weight = d.Classifier.Correct(d.Table, r.document, r.Label, tag)
		d.Table.Apply(r.delta())
		d.revise(r.Lesson)
	})
}

// sum gives the draft the table that its stored weights add up to.
func (l *Learner) sum(ctx context.Context, d *draft) error {
	d.Table = model.NewTable()
	return l.walk(ctx, d, d.lessons.where(inTable), func(r tokenised) { d.Table.Apply(r.delta()) })
}

// Verify reports whether the live model equals a rebuild from the lessons.
func (l *Learner) Verify(ctx context.Context, _ None) (equal bool, err error) {
	l.bulk.Lock()
	defer l.bulk.Unlock()
	err = l.withDraft(ctx, plan{fill: func(ctx context.Context, d *draft) error {
		clear(d.summed)
		return l.sum(ctx, d)
	}}, func(d *draft) error {
		equal = d.Table.Equal(l.Live().Table) && d.Users.Equal(l.Live().Users)
		return nil
	})
	return equal, err
}
