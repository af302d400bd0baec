package learner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"golang.org/x/sync/errgroup"

	"bayesmilter/classify"
	"bayesmilter/internal/personal"
	"bayesmilter/model"
)

// StartPatience is how long a daemon's start waits for work that can also go on
// beside mail. A small site is done by then.
const StartPatience = 250 * time.Millisecond

// load makes the stored model the live one, or else an interim one. In that
// case it returns the plan that builds the real one.
func (l *Learner) load() (build *plan, _ error) {
	features := l.options.Load().Features
	live := &Model{settings: features.Fingerprint(), Users: new(personal.Users)}
	blank := model.BlankTable()
	var classifier errgroup.Group
	classifier.Go(func() (err error) {
		live.Classifier, err = classify.New(features)
		return err
	})
	err := l.store.View(func(v *model.View) error {
		entries, err := v.Entries()
		if err != nil {
			return err
		}
		live.Users.SetDirectory(personal.NewDirectory(entries))
		live.Version = v.Head.Version
		var stale error
		if v.Head.Kept != [2]int64{} {
			live.Table, stale = l.store.Table(v)
		}
		live.Table = cmp.Or(live.Table, blank)
		if err := classifier.Wait(); err != nil {
			return err
		}
		if v.Head.Settings != live.settings && !v.Head.Empty() {
			l.log.Info("the feature settings have changed: retraining from the stored lessons")
			if build = new(l.retrainPlan(&Model{Classifier: live.Classifier, settings: live.settings})); l.options.Load().Serving {
				live.Table = l.betterTable(v, live.Classifier, live.Table, blank)
			}
			return nil
		}
		switch err := loadUsers(v, live); {
		case errors.Is(err, model.ErrNoDocument):
			stale = err
		case err != nil:
			return err
		}
		if stale != nil {
			if build = (&plan{fill: l.sum}); !errors.Is(stale, fs.ErrNotExist) {
				l.log.Warn("rebuilding the table from the stored lessons", "cause", stale)
			}
		}
		return nil
	})
	if live.Interim = build != nil; !live.Interim && live.Table == blank {
		live.Table = model.NewTable()
	}
	l.live.Store(live)
	return build, err
}

// betterTable returns the table that gets more of a sample of the lessons right,
// or b. One that was summed under other settings may have lost little, as to a
// new stop word, or all its meaning.
func (l *Learner) betterTable(v *model.View, c *classify.Classifier, a, b *model.Table) *model.Table {
	const sample, costOfTaggedHam = 100, 10
	lessons, _ := v.SomeLessons(sample) // the retrain reports what cannot be read
	var cost [2]int
	for _, lesson := range lessons {
		doc, err := readDocument(v, lesson.Document)
		if err != nil {
			continue
		}
		for i, table := range []*model.Table{a, b} {
			switch tagged := c.Judge(table, doc).Score >= l.options.Load().Tag; {
			case tagged && lesson.Label == model.Ham:
				cost[i] += costOfTaggedHam
			case !tagged && lesson.Label == model.Spam:
				cost[i]++
			}
		}
	}
	if cost[0] < cost[1] {
		return a
	}
	return b
}

// buildBeside carries out the start's plan while the interim model scores mail.
func (l *Learner) buildBeside(ctx context.Context, p plan) {
	l.bulk.Lock()
	go func() {
		defer l.bulk.Unlock()
		defer close(l.built)
		l.freeMemory() // of the table that was not chosen
		began := time.Now()
		if err := l.adopt(ctx, p); err == nil {
			l.log.Info("the model is built", "model", l.Live().Name(), "took", time.Since(began).Round(time.Millisecond))
		} else if ctx.Err() == nil {
			l.store.Freeze(fmt.Errorf("the model could not be built: %w", err))
			l.log.Error("the model could not be built, so mail is at most tagged and nothing is learned", "error", err)
		}
	}()
	select {
	case <-l.built:
	case <-time.After(StartPatience):
		l.log.Info("until the model is built, mail is at most tagged", "scored_by", l.Live().Name())
	}
}

var errNotBuilt = errors.New("the model has not been built, so nothing was changed: see the daemon's log")

// awaitModel returns once the live model is the sum of the lessons.
func (l *Learner) awaitModel() error {
	if <-l.built; l.Live().Interim {
		return errNotBuilt
	}
	return nil
}

// Built is closed when the start's retrain or rebuild has ended, if it had one.
func (l *Learner) Built() <-chan struct{} { return l.built }

// adopt makes a plan's model the live one, even if it cannot be stored. It
// leaves out damaged lessons.
func (l *Learner) adopt(ctx context.Context, p plan) error {
	finish := func(d *draft) error {
		origin := p.origin
		if origin.Event == "" && len(d.result.Damaged) > 0 {
			origin.Event = model.Repair
		}
		if origin.Event != "" && l.store.Writable() == nil {
			err := l.commit(d, origin)
			if err == nil {
				return nil
			}
			// Lessons taught now would not match the stored weights.
			l.store.Freeze(err)
			l.log.Error("the retrained model is in use but could not be stored", "error", err)
		}
		live := d.Model
		live.Version = l.store.Head().Version
		l.live.Store(&live)
		d.swapped = true
		return nil
	}
	err := l.withDraft(ctx, p, finish)
	if errors.Is(err, model.ErrNoDocument) {
		err = l.withDraft(ctx, l.withoutDamaged(p), finish)
	}
	return err
}
