// Package learner keeps the model that scores mail equal to the sum of the
// stored lessons, through every way of changing them.
//
// The site's lessons are summed in a table, and each user's reports apart from
// it. Single lessons change the live model in place. Bulk work (import, retrain,
// rollback) builds a draft beside it, while scoring and single lessons go on,
// and swaps it in as a new version or keeps it as the candidate.
package learner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"bayesmilter/classify"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// Options are the settings that a learner works by.
type Options struct {
	Features classify.Settings
	Tag      float64 // the threshold that a correction must get a message past

	MaxLessons int64         // of each class
	MaxBytes   int64         // of documents, half for each class
	MaxAge     time.Duration // what a retrain leaves out; 0 for no limit

	// Serving is for the daemon: it scores while it builds its model, and logs
	// what is forgotten and each new model.
	Serving bool
}

// None is the request or reply of a call that needs none.
type None = struct{}

// A Change is what observers are told once it is durable.
type Change struct {
	Lessons   []model.Lesson
	Reweighed int // so many of them, at the start, have changed only in weight
	Entries   []model.Entry
	Bulk      bool // from an import, retrain, rollback or the like
	Remote    bool // merged from another node
}

// A Learner is safe for concurrent use.
type Learner struct {
	model.Reader // of the store, which only the learner changes

	store *model.Store
	log   *slog.Logger
	node  int64
	now   func() time.Time

	built chan struct{}

	clock           atomic.Int64
	steady          steadyClock
	pace            pacer
	options         atomic.Pointer[Options]
	live, candidate atomic.Pointer[Model]
	progress        atomic.Pointer[progress]

	// Locks are taken in this order.
	bulk     sync.Mutex // one draft at a time
	snapshot sync.Mutex
	mu       sync.Mutex // held to change the lessons and the tables together

	wantsCandidate bool // keep the candidate loaded; guarded by bulk

	touched map[model.Key]struct{} // changed since the draft began; nil without one

	observing sync.Mutex // not mu, for which a start would wait while its retrain is stored
	observers []func(Change)
	preview   atomic.Pointer[func(model.Lesson, *mime.Document)]
}

// Open loads the model from a store, which the learner then owns. A bad
// snapshot is rebuilt, and changed feature settings retrain. Over a read-only
// store the result of either is only kept in memory.
//
// With [Options.Serving] that work goes on after Open returns, for as long as
// ctx lasts. Meanwhile users' reports are taken, and other changes wait.
func Open(ctx context.Context, store *model.Store, options Options, log *slog.Logger) (*Learner, error) {
	// A new node number for each run keeps copies of one state folder apart.
	l := &Learner{Reader: store, store: store, log: log, node: rand.Int64(), now: time.Now, built: make(chan struct{})}
	l.options.Store(&options)
	head := store.Head()
	l.clock.Store(int64(head.Clock))
	if believed := cmp.Or(head.Believed, int64(head.Clock)); believed != 0 {
		l.steady.Reached = time.UnixMicro(believed)
	}
	l.warnIfOverCap()
	build, err := l.load()
	if err == nil && build != nil {
		if options.Serving {
			l.buildBeside(ctx, *build)
			return l, nil
		}
		err = l.adopt(ctx, *build)
	}
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	close(l.built)
	return l, nil
}

// Configure applies new options. If the feature settings differ it retrains,
// while the old model goes on scoring. After an error nothing has changed.
func (l *Learner) Configure(ctx context.Context, options Options) error {
	old := l.options.Swap(&options)
	l.warnIfOverCap()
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

// Observe has every later change passed to observer, in order. Other changes
// wait meanwhile, so it must be quick and must not make any.
func (l *Learner) Observe(observer func(Change)) {
	l.observing.Lock()
	defer l.observing.Unlock()
	l.observers = append(l.observers, observer)
}

// Preview has bulk work pass each newly taught lesson and its document to see,
// which spares an observer reading it again. The lesson may never be stored.
func (l *Learner) Preview(see func(model.Lesson, *mime.Document)) { l.preview.Store(&see) }

func (l *Learner) announce(c Change) {
	l.observing.Lock()
	observers := l.observers
	l.observing.Unlock()
	for _, observer := range observers {
		observer(c)
	}
}

func (l *Learner) audit(event string, args ...any) {
	if l.options.Load().Serving {
		l.log.Info(event, args...)
	}
}

// Close waits for work under way and closes the store.
func (l *Learner) Close() error {
	l.bulk.Lock()
	defer l.bulk.Unlock()
	l.snapshotIfDue()
	return l.store.Close()
}
