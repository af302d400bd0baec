package learner

import (
	"context"
	"errors"

	"bayesmilter/model"
)

// ErrNoCandidate is returned by what needs a candidate when there is none.
var ErrNoCandidate = errors.New("there is no candidate model: make one with `model retrain --candidate` or `train --candidate`")

// Candidate returns the model that scores beside the live one, or nil if there
// is none or it is not loaded. It never waits.
func (l *Learner) Candidate() *Model { return l.candidate.Load() }

// propose stores a draft as the candidate.
func (l *Learner) propose(d *draft, reason string) error {
	all := sorted(d.lessons)
	version := model.Version{Parent: d.view.Head.Version, Created: l.tick().Clock, Reason: reason, Settings: d.settings}
	version.Describe(all)
	var own []model.Lesson
	for _, lesson := range all {
		if lesson.State == model.Active || lesson != d.base[lesson.Identity] {
			own = append(own, lesson)
		}
	}
	if err := l.store.Update(func(tx *model.Tx) error {
		tx.Head.Clock = max(tx.Head.Clock, version.Created)
		return tx.SetCandidate(version, own)
	}); err != nil {
		return err
	}
	d.result.Version, d.result.Candidate = version, true
	l.setCandidate(d)
	return nil
}

func (l *Learner) setCandidate(d *draft) {
	candidate := d.Model
	l.candidate.Store(&candidate)
}

// fillCandidate makes the draft the stored candidate.
func (l *Learner) fillCandidate(ctx context.Context, d *draft) error {
	if d.view.Head.Candidate.Created == 0 {
		return ErrNoCandidate
	}
	own, err := d.view.CandidateLessons()
	if err != nil {
		return err
	}
	for _, lesson := range own {
		if live := d.base[lesson.Identity].Stamp; live.Teaching.Compare(lesson.Stamp.Teaching) > 0 {
			lesson.Stamp = live // a rollback has moved it, and other nodes would keep theirs
		}
		d.revise(lesson)
	}
	if d.view.Head.Candidate.Settings != d.settings {
		return l.reweigh(ctx, d)
	}
	return l.adjust(ctx, d)
}

// LoadCandidate builds the stored candidate's table, if there is one. That
// takes as long as a rebuild, so [Open] leaves it to those who need it.
func (l *Learner) LoadCandidate(ctx context.Context) error {
	l.bulk.Lock()
	defer l.bulk.Unlock()
	l.wantsCandidate = true
	return l.loadCandidate(ctx)
}

func (l *Learner) loadCandidate(ctx context.Context) error {
	head := l.store.Head()
	if !l.wantsCandidate || head.Candidate.Created == 0 || l.Candidate() != nil {
		return nil
	}
	return l.withDraft(ctx, plan{fill: l.fillCandidate}, func(d *draft) error {
		if head.Candidate.Settings != d.settings {
			return l.propose(d, head.Candidate.Reason) // to store the new weights
		}
		l.setCandidate(d)
		return nil
	})
}

// Promote makes the candidate the live model, as a new version.
func (l *Learner) Promote(ctx context.Context) (Result, error) {
	return l.run(ctx, plan{reason: "promote the candidate", fill: func(ctx context.Context, d *draft) error {
		d.promotes = true
		return l.fillCandidate(ctx, d)
	}})
}

// Discard drops the candidate.
func (l *Learner) Discard() error {
	l.bulk.Lock()
	defer l.bulk.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.store.Head().Candidate.Created == 0 {
		return ErrNoCandidate
	}
	err := l.store.Update(func(tx *model.Tx) error { return tx.SetCandidate(model.Version{}, nil) })
	if err == nil {
		l.candidate.Store(nil)
	}
	return err
}
