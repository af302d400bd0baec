package training

import (
	"context"
	"fmt"
	"slices"

	"bayesmilter/internal/control"
	"bayesmilter/internal/learner"
	"bayesmilter/model"
)

// StageBackup reads an exported file and stores its documents at the site.
// The result is ready for [site.Site.LoadBackup].
func StageBackup(ctx context.Context, client *control.Client, path string) (backup learner.Backup, err error) {
	store, err := model.OpenBackup(path)
	if err != nil {
		return backup, err
	}
	defer store.Close()
	err = store.View(func(v *model.View) error {
		backup.Settings = v.Head.Settings
		if backup.Entries, err = v.Entries(); err != nil {
			return err
		}
		if backup.Lessons, err = v.Lessons(); err != nil {
			return err
		}
		backup.Lessons = slices.DeleteFunc(backup.Lessons, func(l model.Lesson) bool { return l.State == model.Forgotten })
		for batch := range slices.Chunk(backup.Lessons, batchSize) {
			documents := make([][]byte, len(batch))
			for i, lesson := range batch {
				if documents[i], err = v.Document(lesson.Document); err != nil {
					return err
				}
				if model.DigestOf(documents[i]) != lesson.Document {
					return model.ErrNoDocument
				}
			}
			if _, err := control.Call(ctx, client, (*learner.Learner).StageBackup, documents); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		err = fmt.Errorf("importing %s: %w", path, err)
	}
	return backup, err
}
