package learner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"bayesmilter/model"
)

// ErrNoCandidate is returned by what needs a candidate when there is none.
var ErrNoCandidate = errors.New("there is no candidate model: make one with `model retrain --candidate` or `train --candidate`")

// Candidate returns the model that scores beside the live one, or nil if there
// is none or it is not loaded. It never waits.
func (l *Learner) Candidate() *Model { return l.candidate.Load() }

// propose stores a draft as the candidate.
func (l *Learner) propose(d *draft, origin model.Origin) error {
	all := d.lessons.all()
	version := model.Version{Parent: d.view.Head.Version, Created: l.tick().Clock, Made: l.now().UnixMicro(), Origin: origin, Settings: d.settings}
	version.Describe(all)
	own := slices.DeleteFunc(slices.Clone(all), func(l model.Lesson) bool { return l.State != model.Active })
	if err := d.eachChange(func(i int, _ model.Lesson) error {
		if all[i].State != model.Active {
			own = append(own, all[i])
		}
		return nil
	}); err != nil {
		return err
	}
	if err := l.store.Update(func(tx *model.Tx) error {
		tx.Head.Clock = max(tx.Head.Clock, version.Created)
		return cmp.Or(d.keepDocuments(tx), tx.SetCandidate(version, own))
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

// holdsForCandidate reports whether a change to a lesson is passed on to the
// candidate: a forget is, and so is a single lesson. Bulk work is not, since
// its weights belong to another model and the mix would be one that nobody has
// compared.
func holdsForCandidate(before, after model.Lesson) bool {
	teaching := after.Stamp.Teaching.Clock
	return after.State == model.Forgotten ||
		teaching != before.Stamp.Teaching.Clock && (after.Teacher.Role != model.ByImport || teaching == after.Stamp.Authority)
}

// passToCandidate lets a change to a live lesson reach the stored candidate if
// it holds, and returns the lesson that it replaces there. Otherwise the
// candidate keeps what it had.
func passToCandidate(tx *model.Tx, before, after model.Lesson, holds bool) (replaced model.Lesson, passed bool, err error) {
	if tx.Head.Candidate.Created == 0 {
		return replaced, false, nil
	}
	if !holds {
		return replaced, false, tx.KeepForCandidate(before)
	}
	own, has, err := tx.CandidateLesson(after.Key())
	if err != nil || !has {
		return before, true, err
	}
	return own, true, tx.ShareWithCandidate(own)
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
		live := d.lessons.get(lesson.Key())
		if lesson.State == model.Forgotten { // it was imported after the candidate was made
			d.suspend(live)
			continue
		}
		if live.Stamp.Compare(lesson.Stamp) > 0 {
			lesson.Stamp = live.Stamp // bulk work has moved it, and other nodes would keep theirs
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
	if err := l.awaitModel(); err != nil {
		return err
	}
	_, err := l.mending(ctx, func() error { return l.loadCandidate(ctx) })
	return err
}

// reloadCandidate follows a new version, which has unloaded the candidate.
func (l *Learner) reloadCandidate(ctx context.Context) {
	if err := l.loadCandidate(ctx); err != nil {
		l.log.Warn("the candidate could not be loaded", "error", err)
	}
}

func (l *Learner) loadCandidate(ctx context.Context) error {
	head := l.store.Head()
	if !l.wantsCandidate || head.Candidate.Created == 0 || l.Candidate() != nil {
		return nil
	}
	return l.withDraft(ctx, plan{fill: l.fillCandidate}, func(d *draft) error {
		if head.Candidate.Settings != d.settings {
			return l.propose(d, head.Candidate.Origin) // to store the new weights
		}
		l.setCandidate(d)
		return nil
	})
}

// Promote makes the candidate the live model, as a new version. What has been
// imported since it was made is suspended.
func (l *Learner) Promote(ctx context.Context, _ None) (Result, error) {
	return l.run(ctx, plan{origin: model.Origin{Event: model.Promotion}, evicts: true, fill: func(ctx context.Context, d *draft) error {
		d.promotes = true
		return l.fillCandidate(ctx, d)
	}})
}

// Discard drops the candidate.
func (l *Learner) Discard(context.Context, None) (None, error) {
	l.bulk.Lock()
	defer l.bulk.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.store.Head().Candidate.Created == 0 {
		return None{}, ErrNoCandidate
	}
	err := l.store.Update(func(tx *model.Tx) error { return tx.SetCandidate(model.Version{}, nil) })
	if err == nil {
		l.candidate.Store(nil)
	}
	return None{}, err
}
