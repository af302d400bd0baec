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

// SnapshotIfDue saves the table if the journal has grown long.
func (l *Learner) SnapshotIfDue() {
	if head := l.store.Head(); head.Sequence-head.Trimmed >= snapshotEvery {
		l.saveSnapshot()
	}
}

// saveSnapshot only logs a failure, which costs the next start some time and
// loses nothing.
func (l *Learner) saveSnapshot() {
	if l.store.Writable() != nil {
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
	if _, err := l.shrink(); err != nil {
		return err
	}
	return l.sweep()
}

func (l *Learner) sweep() error {
	var expired []model.Lesson
	var unclaimed []model.Digest
	err := l.store.View(func(v *model.View) (err error) {
		if expired, err = v.SuspendedLessons(); err != nil {
			return err
		}
		expired = slices.DeleteFunc(expired, func(lesson model.Lesson) bool {
			return l.now().Sub(time.UnixMicro(int64(lesson.Stamp.Revision.Clock))) < KeepSuspended
		})
		unclaimed, err = v.Unclaimed()
		return err
	})
	if err != nil {
		return err
	}
	if err := l.expire(expired); err != nil {
		return err
	}
	// A document is put just before a lesson claims it, so one that has been
	// claimed since the view above is too fresh to be dropped.
	for batch := range slices.Chunk(unclaimed, 4*batchSize) {
		if err := l.store.Update(func(tx *model.Tx) error {
			for _, digest := range batch {
				if err := tx.DropDocument(digest, l.now().Add(-keepUnclaimed)); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return l.store.Update(func(tx *model.Tx) error { return tx.TrimTombstones(int(2 * l.options.Load().MaxLessons)) })
}
