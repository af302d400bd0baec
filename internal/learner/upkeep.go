package learner

import (
	"errors"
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

func (o *Options) overCap(head *model.Head, label model.Label) bool {
	return head.Kept[label] > o.MaxLessons || head.Bytes[label] > o.MaxBytes/2
}

// evict forgets up to a batch of the oldest lessons of each class that is over
// its caps, suspended ones first.
func (e *edit) evict() error {
	options := e.l.options.Load()
	for _, label := range []model.Label{model.Ham, model.Spam} {
		for n := 0; n < batchSize && options.overCap(&e.tx.Head, label); n++ {
			oldest, err := e.tx.Oldest(model.Suspended, label, 1)
			if err == nil && len(oldest) == 0 {
				oldest, err = e.tx.Oldest(model.Active, label, 1)
			}
			if err != nil {
				return err
			}
			if len(oldest) == 0 {
				return errors.New("the count of lessons is damaged")
			}
			if err := e.put(oldest[0], e.l.forgotten(oldest[0], model.ByFilter)); err != nil {
				return err
			}
		}
	}
	return nil
}

// shrink evicts until the store is within its caps, and counts what went.
func (l *Learner) shrink() (evicted int64, err error) {
	options, start := l.options.Load(), l.store.Head()
	head := start
	for err == nil && (options.overCap(&head, model.Ham) || options.overCap(&head, model.Spam)) {
		err = l.edit(false, func(*edit) error { return nil }) // every edit ends by evicting
		options, head = l.options.Load(), l.store.Head()
	}
	return start.Kept[model.Ham] + start.Kept[model.Spam] - head.Kept[model.Ham] - head.Kept[model.Spam], err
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
		for _, label := range []model.Label{model.Ham, model.Spam} {
			suspended, err := v.Oldest(model.Suspended, label, int(v.Head.Suspended))
			if err != nil {
				return err
			}
			expired = append(expired, slices.DeleteFunc(suspended, func(lesson model.Lesson) bool {
				return l.now().Sub(time.UnixMicro(int64(lesson.Stamp.Revision.Clock))) < KeepSuspended
			})...)
		}
		unclaimed, err = v.Unclaimed()
		return err
	})
	if err != nil {
		return err
	}
	if _, err := l.forgetAll(expired, model.ByFilter); err != nil {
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
	return l.store.Update(func(tx *model.Tx) error { return tx.TrimForgotten(int(2 * l.options.Load().MaxLessons)) })
}
