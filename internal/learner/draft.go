package learner

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"time"

	"bayesmilter/internal/personal"
	"bayesmilter/model"
)

// A plan is one piece of bulk work.
type plan struct {
	origin    model.Origin // of the resulting version
	candidate bool         // keep the result as the candidate
	evicts    bool         // make room for the lessons that it adds

	// fill edits the draft's lessons, and gives it a table that is the sum of
	// the site's.
	fill func(context.Context, *draft) error
}

// A draft is a model in the making. It starts from the lessons as they were
// when it began.
type draft struct {
	Model

	view     *model.View
	lessons  *lessonSet
	revision model.Tick

	summed map[string]*personal.User // sums of reports to start from, by owner

	caughtUp map[model.Key]struct{} // changed meanwhile, and so stored already
	orphaned map[model.Digest]bool  // documents that those changes may have deleted

	imported  int  // lessons imported since the last retrain
	returnsTo int  // the version that the draft equals, if any
	promotes  bool // the draft is the candidate
	remote    bool // the draft's changes come from another node
	swapped   bool // the draft has become the live model

	result Result
}

// A Result tells what bulk work did.
type Result struct {
	Version   model.Version // of the live model or, if Candidate, of that
	Candidate bool
	Retrained bool

	Outcomes map[Outcome][2]int // of imported messages, indexed by label

	Suspended, Restored int
	Relabelled          int // by a rollback, to the label that the version had
	Evicted             int64
	Damaged             []string // the names of lessons that were dropped
}

// run carries out a plan, and makes the result live or the candidate.
func (l *Learner) run(ctx context.Context, p plan) (result Result, err error) {
	if err := l.store.Writable(); err != nil {
		return result, err
	}
	l.bulk.Lock()
	defer l.bulk.Unlock()
	if err := l.awaitModel(); err != nil {
		return result, err
	}
	var changed bool
	var allowed usages
	finish := func(d *draft) (err error) {
		d.result.Version = model.Version{Number: d.view.Head.Version}
		before := l.store.Head()
		switch changed = d.Table != nil; {
		case !changed:
		case p.candidate:
			err = l.propose(d, p.origin)
		default:
			err = l.commit(d, p.origin)
		}
		result, allowed = d.result, l.options.Load().allowance(&before, new(l.store.Head()))
		return err
	}
	dropped, err := l.mending(ctx, func() error { return l.withDraft(ctx, p, finish) })
	result.Damaged = append(dropped, result.Damaged...)
	if v := result.Version; err == nil && changed {
		l.audit("new model", "reason", v.Origin, "candidate", result.Candidate, "version", v.Number, "ham", v.Ham, "spam", v.Spam)
	}
	if err != nil || !changed || p.candidate {
		return result, err
	}
	// The work is done and durable, so it is too late to call it off. Upkeep
	// that fails is tried again later.
	ctx = context.WithoutCancel(ctx)
	l.reloadCandidate(ctx)
	_, err = l.mending(ctx, func() error {
		if p.evicts {
			n, err := l.shrink(allowed)
			if result.Evicted += n; err != nil {
				return err
			}
		}
		return l.sweep()
	})
	l.warnIfOverCap()
	if err != nil {
		l.log.Warn("old lessons could not be removed", "error", err)
	}
	l.snapshotIfDue()
	return result, nil
}

// withDraft fills a draft, and calls finish with other changes held off and
// the draft brought up to date with those made meanwhile. A fill that leaves
// the draft without a table has found nothing to do.
func (l *Learner) withDraft(ctx context.Context, p plan, finish func(*draft) error) error {
	live := l.Live()
	d := &draft{
		Model:    Model{Classifier: live.Classifier, Users: new(personal.Users), settings: live.settings},
		revision: l.tick(), summed: live.Users.All(),
	}
	l.setTouched(map[model.Key]struct{}{})
	defer l.setTouched(nil)
	defer l.freeMemory() // a table and more, which a quiet daemon would hold on to
	err := l.store.View(func(v *model.View) error {
		stored, err := v.Lessons()
		if err != nil {
			return err
		}
		d.view, d.imported, d.result.Damaged = v, v.Head.Imported, v.Unreadable()
		d.lessons = newLessonSet(stored)
		if err = p.fill(ctx, d); err == nil && d.Table != nil {
			err = d.sumUsers(ctx, func(digest model.Digest) (personal.Message, error) {
				l.pace.giveWay()
				return d.read(v, digest)
			})
		}
		if err != nil {
			return err
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		if err := cmp.Or(ctx.Err(), l.catchUp(ctx, d)); err != nil {
			return err
		}
		d.Users.SetDirectory(l.Live().Users.Directory())
		return finish(d)
	})
	if d.swapped {
		for _, name := range d.result.Damaged {
			l.log.Warn("a damaged lesson was dropped", "lesson", name)
		}
		l.saveSnapshot()
	}
	return err
}

// freeMemory has a daemon give the system back what is unused. A command soon ends.
func (l *Learner) freeMemory() {
	if l.options.Load().Serving {
		debug.FreeOSMemory()
	}
}

func (l *Learner) setTouched(touched map[model.Key]struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.touched = touched
}

// catchUp gives the draft the lessons that changed while it was being filled.
// They are newer than whatever it holds for them.
func (l *Learner) catchUp(ctx context.Context, d *draft) error {
	if len(l.touched) == 0 || d.Table == nil {
		return nil
	}
	d.returnsTo, d.caughtUp, d.orphaned = 0, l.touched, map[model.Digest]bool{}
	return l.store.View(func(now *model.View) error {
		for key := range l.touched {
			former, err := d.view.Lesson(key)
			if err != nil {
				return err
			}
			current, err := now.Lesson(key)
			if err == nil {
				err = cmp.Or(d.count(d.view, d.lessons.get(key), true), d.count(now, current, false))
			}
			if err != nil {
				return err
			}
			d.orphaned[former.Document] = true
			d.lessons.put(current)
		}
		return d.sumUsers(ctx, func(digest model.Digest) (personal.Message, error) {
			m, err := d.read(now, digest)
			if errors.Is(err, model.ErrNoDocument) {
				return d.read(d.view, digest)
			}
			return m, err
		})
	})
}

// keepDocuments stores again any document that the draft needs and that went
// meanwhile, with another owner's lesson for the same message.
func (d *draft) keepDocuments(tx *model.Tx) error {
	if d.orphaned == nil {
		return nil
	}
	for _, lesson := range d.lessons.all() {
		if lesson.State == model.Forgotten || !d.orphaned[lesson.Document] {
			continue
		}
		body, err := d.view.Document(lesson.Document)
		if err == nil {
			err = tx.PutDocument(lesson.Document, body, time.Unix(lesson.Taught, 0))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// count adds one of the site's lessons to the draft's table, or removes it.
func (d *draft) count(v *model.View, lesson model.Lesson, remove bool) error {
	if !inTable(lesson) {
		return nil
	}
	m, err := d.read(v, lesson.Document)
	if err == nil {
		delta := lesson.Delta(m.Features.Slots)
		delta.Remove = remove
		d.Table.Apply(delta)
	}
	return err
}

func isActive(l model.Lesson) bool { return l.State == model.Active }

// inTable reports whether a lesson is summed in the site's table.
func inTable(l model.Lesson) bool { return isActive(l) && !l.IsReport() }

// revise records a lesson as the draft has reworked it.
func (d *draft) revise(lesson model.Lesson) {
	lesson.Stamp.Revision = d.revision
	d.lessons.put(lesson)
}

// eachChange visits the lessons that the draft would change, by their indices in
// [lessonSet.all].
func (d *draft) eachChange(visit func(i int, before model.Lesson) error) error {
	return d.lessons.compare(d.view, func(i int, before model.Lesson) error {
		if _, stored := d.caughtUp[before.Key()]; stored {
			return nil
		}
		return visit(i, before)
	})
}
