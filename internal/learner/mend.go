package learner

import (
	"context"
	"errors"

	"bayesmilter/model"
)

// withoutDamaged has a plan begin by dropping the lessons that cannot be read.
// What they added to the live table is unknown, so the plan must not start from that.
func (l *Learner) withoutDamaged(p plan) plan {
	fill := p.fill
	p.fill = func(ctx context.Context, d *draft) error {
		damaged, err := d.view.Damaged(d.lessons.all())
		if err != nil {
			return err
		}
		for _, lesson := range damaged {
			// Without a stamp it is no tombstone, so another node or a backup can bring it back.
			d.lessons.put(lesson.Key().Untaught())
			d.result.Damaged = append(d.result.Damaged, lesson.Name())
		}
		clear(d.summed)
		return fill(ctx, d)
	}
	return p
}

// mending calls work. If that meets a damaged lesson, it drops all such, returns
// their names, and calls work again. The caller holds l.bulk.
func (l *Learner) mending(ctx context.Context, work func() error) (dropped []string, _ error) {
	err := work()
	if !errors.Is(err, model.ErrNoDocument) || l.store.Writable() != nil {
		return nil, err
	}
	if err := l.withDraft(ctx, l.withoutDamaged(plan{fill: l.sum}), func(d *draft) error {
		if dropped = d.result.Damaged; len(dropped) == 0 {
			return nil
		}
		return l.commit(d, model.Origin{Event: model.Repair})
	}); err != nil {
		return nil, err
	}
	return dropped, work()
}

// change is [Learner.edit] for a caller that holds no lock.
func (l *Learner) change(ctx context.Context, remote bool, change func(*edit) error) error {
	err := l.edit(remote, change)
	if !errors.Is(err, model.ErrNoDocument) {
		return err
	}
	l.bulk.Lock()
	defer l.bulk.Unlock()
	if _, err := l.mending(ctx, func() error { return l.edit(remote, change) }); err != nil {
		return err
	}
	l.reloadCandidate(ctx)
	return nil
}
