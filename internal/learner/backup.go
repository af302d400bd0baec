package learner

import (
	"context"
	"slices"

	"bayesmilter/model"
)

// A Backup is the content of an exported store whose documents have been staged.
type Backup struct {
	Settings string
	Lessons  []model.Lesson
	Entries  []model.Entry
	Damaged  []model.Key // lessons that cannot be read from it, which an import leaves as they are
}

// StageBackup stores a backup's documents for a later [Learner.LoadBackup].
func (l *Learner) StageBackup(_ context.Context, documents [][]byte) (None, error) {
	return None{}, l.unlessFull(l.StageEncoded(documents))
}

// A BackupLoad is a staged backup to make the live model or the candidate.
type BackupLoad struct {
	Backup
	Candidate bool
}

// LoadBackup makes the model that of a backup, as a new version or as the candidate.
// Lessons that the backup lacks are suspended.
func (l *Learner) LoadBackup(ctx context.Context, b BackupLoad) (Result, error) {
	if err := l.store.CheckRoom(bytesPerLesson * int64(len(b.Lessons))); err != nil {
		return Result{}, l.unlessFull(err)
	}
	result, err := l.run(ctx, plan{origin: model.Origin{Event: model.BackupImport}, candidate: b.Candidate, fill: func(ctx context.Context, d *draft) error {
		theirs := make(map[model.Key]bool, len(b.Lessons))
		for _, key := range b.Damaged {
			theirs[key] = true
		}
		for _, lesson := range b.Lessons {
			if err := lesson.Validate(); err != nil {
				return err
			}
			before := d.lessons.get(lesson.Key())
			if lesson.State == model.Forgotten || lesson.State == model.Suspended && before.State != model.Forgotten {
				continue
			}
			if has, err := d.view.HasDocument(lesson.Document); err != nil {
				return err
			} else if !has && before.Stamp != (model.Stamp{}) {
				continue // forgotten since it was staged
			} else if !has {
				return errStagedGone
			}
			after := l.taught(before, lesson, lesson.Teacher, lesson.Label)
			after.State, after.Taught, after.Bin, after.Replaced = lesson.State, lesson.Taught, lesson.Bin, lesson.Replaced
			d.revise(after)
			theirs[lesson.Key()] = true
		}
		for _, lesson := range d.lessons.all() {
			if !theirs[lesson.Key()] {
				d.suspend(lesson)
			}
		}
		if b.Settings != d.settings {
			return l.reweigh(ctx, d)
		}
		return l.adjust(ctx, d)
	}})
	if err != nil || b.Candidate {
		return result, l.unlessFull(err)
	}
	// A deletion in the backup must not remove what has been added since.
	return result, l.SetEntries(slices.DeleteFunc(slices.Clone(b.Entries), func(e model.Entry) bool { return e.Value == "" })...)
}
