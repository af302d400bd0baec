package learner

import (
	"slices"
	"time"

	"bayesmilter/model"
)

const (
	// snapshotEvery bounds the journal that a start has to replay.
	snapshotEvery = 1000

	// KeepSuspended is how long a suspended lesson can still be restored.
	KeepSuspended = 90 * 24 * time.Hour

	// keepUnclaimed is how long the documents of an unfinished import may wait.
	keepUnclaimed = 24 * time.Hour
)

// Checkpoint saves the table if that is due, and removes the last copies of
// forgotten text from the disk. A daemon calls it often.
func (l *Learner) Checkpoint() error {
	l.snapshotIfDue()
	return l.store.Scrub()
}

// snapshotIfDue saves the table if the journal has grown long.
func (l *Learner) snapshotIfDue() {
	if head := l.store.Head(); head.Sequence-head.Trimmed >= snapshotEvery {
		l.saveSnapshot()
	}
}

// saveSnapshot only logs a failure, which costs the next start some time and
// loses nothing. It spares the snapshot of lost lessons, which is the only sign of them.
func (l *Learner) saveSnapshot() {
	if l.store.Writable() != nil || l.Live().Interim || l.store.Lost() > 0 {
		return
	}
	l.snapshot.Lock()
	defer l.snapshot.Unlock()
	l.mu.Lock()
	if err := l.store.Snapshot(l.Live().Table, l.mu.Unlock); err != nil {
		l.log.Warn("the table's snapshot could not be saved", "error", err)
	}
}

// Tidy removes what the store no longer has to keep. A daemon calls it now and then.
func (l *Learner) Tidy() error {
	l.bulk.Lock()
	defer l.bulk.Unlock()
	if err := l.awaitModel(); err != nil {
		return err
	}
	return l.sweep()
}

func (l *Learner) sweep() error {
	now := l.Believed()
	var expired []model.Lesson
	err := l.store.View(func(v *model.View) (err error) {
		expired, err = v.SuspendedLessons()
		return err
	})
	if err != nil {
		return err
	}
	expired = slices.DeleteFunc(expired, func(lesson model.Lesson) bool {
		return now.Sub(time.UnixMicro(int64(lesson.Stamp.Revision.Clock))) < KeepSuspended
	})
	if err := l.expire(expired); err != nil {
		return err
	}
	if err := l.dropUnclaimed(now.Add(-keepUnclaimed)); err != nil {
		return err
	}
	return l.store.Update(func(tx *model.Tx) error {
		l.noteTime(tx)
		// A cap that is not in force must not let forgotten lessons return from another node.
		kept := tx.Head.Kept[model.Ham] + tx.Head.Kept[model.Spam]
		return tx.TrimTombstones(int(max(2*l.options.Load().MaxLessons, kept)))
	})
}
