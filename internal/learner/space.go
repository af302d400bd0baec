package learner

import (
	"fmt"
	"slices"
	"time"

	"bayesmilter/model"
	"bayesmilter/model/statedir"
)

// bytesPerLesson estimates the room for its row, its index entry and its place
// in a version. The disk's reserve absorbs the error.
const bytesPerLesson = 400

// unlessFull passes on the error of a step of an import. If the disk is full it
// first deletes all staged documents, which would keep it so for a day.
func (l *Learner) unlessFull(err error) error {
	if !statedir.Full(err) {
		return err
	}
	l.bulk.Lock()
	defer l.bulk.Unlock()
	// Documents are dated to the second, and only those from before now may go.
	before := l.now().Truncate(time.Second).Add(time.Second)
	time.Sleep(before.Sub(l.now()))
	if failed := l.dropUnclaimed(before); failed != nil {
		l.log.Warn("the text of an import that did not fit could not be deleted", "error", failed)
		return err
	}
	return fmt.Errorf("%w; the text that was read has been deleted again, so make room or give fewer messages", err)
}

// dropUnclaimed deletes the documents that were staged before a time and that no
// lesson names. One is put just before a lesson claims it, so one that is claimed
// meanwhile is too fresh to go. The caller holds l.bulk.
func (l *Learner) dropUnclaimed(before time.Time) error {
	var unclaimed []model.Digest
	err := l.store.View(func(v *model.View) (err error) {
		unclaimed, err = v.Unclaimed(before)
		return err
	})
	if err != nil || len(unclaimed) == 0 {
		return err
	}
	for batch := range slices.Chunk(unclaimed, batchSize) {
		// Deleting takes room in the log, which this empties if the disk is short of it.
		_ = l.store.CheckRoom(0)
		if err := l.store.Update(func(tx *model.Tx) error {
			for _, digest := range batch {
				if err := tx.DropDocument(digest, before); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	if err := l.store.Scrub(); err != nil {
		return err
	}
	return l.store.Shrink()
}
