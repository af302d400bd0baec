// Package learner keeps the model that scores mail equal to the sum of the
// stored lessons, through every way of changing them.
//
// The site's lessons are summed in a table, and each user's reports apart from
// it. Single lessons change the live model in place. Bulk work (import, retrain,
// rollback) builds a draft beside it, while scoring and single lessons go on,
// and swaps it in as a new version or keeps it as the candidate.
package learner

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"bayesmilter/classify"
	"bayesmilter/internal/personal"
	"bayesmilter/model"
)

// Options are the settings that a learner works by.
type Options struct {
	Features classify.Settings
	Tag      float64 // the threshold that a correction must get a message past

	MaxLessons int64         // of each class
	MaxBytes   int64         // of documents, half for each class
	MaxAge     time.Duration // what a retrain leaves out; 0 for no limit

	Audit bool // log what is forgotten and each new model
}

// None is the request or reply of a call that needs none.
type None = struct{}

// A Change is what observers are told once it is durable.
type Change struct {
	Lessons []model.Lesson
	Entries []model.Entry
	Bulk    bool // from an import, retrain, rollback or the like
	Remote  bool // merged from another node
}

// A Learner is safe for concurrent use.
type Learner struct {
	store *model.Store
	log   *slog.Logger
	node  int64
	now   func() time.Time

	clock           atomic.Int64
	pace            pacer
	options         atomic.Pointer[Options]
	live, candidate atomic.Pointer[Model]
	progress        atomic.Pointer[progress]

	// Locks are taken in this order.
	bulk     sync.Mutex // one draft at a time
	snapshot sync.Mutex
	mu       sync.Mutex // held to change the lessons and the tables together

	wantsCandidate bool // keep the candidate loaded; guarded by bulk

	touched   map[model.Key]struct{} // changed since the draft began; nil without one
	observers []func(Change)
}

// Open loads the model from a store, which the learner then owns. A bad
// snapshot is rebuilt, and changed feature settings retrain. Over a read-only
// store the result of either is only kept in memory.
func Open(ctx context.Context, store *model.Store, options Options, log *slog.Logger) (*Learner, error) {
	// A new node number for each run keeps copies of one state folder apart.
	l := &Learner{store: store, log: log, node: rand.Int64(), now: time.Now}
	l.options.Store(&options)
	l.clock.Store(int64(store.Head().Clock))
	if err := l.load(ctx); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return l, nil
}

func (l *Learner) load(ctx context.Context) error {
	features := l.options.Load().Features
	live := &Model{settings: features.Fingerprint(), Users: new(personal.Users)}
	var classifier errgroup.Group
	classifier.Go(func() (err error) {
		live.Classifier, err = classify.New(features)
		return err
	})
	var stale error
	var head model.Head
	err := l.store.View(func(v *model.View) error {
		entries, err := v.Entries()
		live.Users.SetDirectory(personal.NewDirectory(entries))
		if head = v.Head; err != nil || head.Settings != live.settings && !head.Empty() {
			return err
		}
		if head.Kept == [2]int64{} {
			live.Table = model.NewTable()
		} else {
			live.Table, stale = l.store.Table(v)
		}
		if classifier.Wait() != nil {
			return nil // the error is returned below
		}
		return loadUsers(v, live)
	})
	if err = errors.Join(err, classifier.Wait()); err != nil {
		return err
	}
	live.Version = head.Version
	l.live.Store(live)
	switch {
	case live.Table != nil:
		return nil
	case stale == nil:
		l.log.Info("the feature settings have changed: retraining from the stored lessons")
		return l.adopt(ctx, l.retrainPlan(live))
	case !errors.Is(stale, fs.ErrNotExist):
		l.log.Warn("rebuilding the table from the stored lessons", "cause", stale)
	}
	return l.adopt(ctx, plan{fill: l.sum})
}

// adopt makes a plan's model the live one, even if it cannot be stored.
func (l *Learner) adopt(ctx context.Context, p plan) error {
	return l.withDraft(ctx, p, func(d *draft) error {
		if p.origin.Event != "" && l.store.Writable() == nil {
			err := l.commit(d, p.origin)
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
	})
}

// Configure applies new options. If the feature settings differ it retrains,
// while the old model goes on scoring. After an error nothing has changed.
func (l *Learner) Configure(ctx context.Context, options Options) error {
	old := l.options.Swap(&options)
	next := &Model{settings: options.Features.Fingerprint()}
	if next.settings == l.Live().settings {
		return nil
	}
	var err error
	if next.Classifier, err = classify.New(options.Features); err == nil {
		_, err = l.run(ctx, l.retrainPlan(next))
	}
	if err != nil {
		l.options.Store(old)
	}
	return err
}

// Live returns the model that scores mail. It never waits.
func (l *Learner) Live() *Model { return l.live.Load() }

// Store returns the store, for reading and for notes. Lessons and entries are
// changed through the learner only.
func (l *Learner) Store() *model.Store { return l.store }

// Observe has every later change passed to observer, in order. Other changes
// wait meanwhile, so it must be quick and must not make any.
func (l *Learner) Observe(observer func(Change)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.observers = append(l.observers, observer)
}

func (l *Learner) announce(c Change) {
	for _, observer := range l.observers {
		observer(c)
	}
}

func (l *Learner) audit(event string, args ...any) {
	if l.options.Load().Audit {
		l.log.Info(event, args...)
	}
}

// Close waits for work under way and closes the store.
func (l *Learner) Close() error {
	l.bulk.Lock()
	defer l.bulk.Unlock()
	l.SnapshotIfDue()
	return l.store.Close()
}

// tick advances the Lamport clock.
func (l *Learner) tick() model.Tick {
	for {
		last := l.clock.Load()
		if next := max(last+1, l.now().UnixMicro()); l.clock.CompareAndSwap(last, next) {
			return model.Tick{Clock: model.Clock(next), Node: l.node}
		}
	}
}

// advanceTo keeps the Lamport clock from lagging behind another node's.
func (l *Learner) advanceTo(seen model.Clock) {
	for last := l.clock.Load(); last < int64(seen) && !l.clock.CompareAndSwap(last, int64(seen)); {
		last = l.clock.Load()
	}
}
