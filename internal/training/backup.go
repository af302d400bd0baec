package training

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"bayesmilter/internal/control"
	"bayesmilter/internal/learner"
	"bayesmilter/model"
)

// StageBackup reads an exported file and stores its documents at the site. The
// result is ready for [learner.Learner.LoadBackup]. It names the lessons that
// are damaged, and left out.
func StageBackup(ctx context.Context, client *control.Client, path string) (backup learner.Backup, damaged []string, err error) {
	store, err := model.OpenBackup(path)
	if err != nil {
		return backup, nil, err
	}
	defer store.Close()
	err = store.View(func(v *model.View) error {
		backup.Settings = v.Head.Settings
		if backup.Entries, err = v.Entries(); err != nil {
			return err
		}
		lessons, err := v.Lessons()
		if err != nil {
			return err
		}
		damaged = v.Unreadable()
		lessons = slices.DeleteFunc(lessons, func(l model.Lesson) bool { return l.State == model.Forgotten })
		for batch := range slices.Chunk(lessons, batchSize) {
			var documents [][]byte
			for _, lesson := range batch {
				switch body, err := v.Document(lesson.Document); {
				case errors.Is(err, model.ErrNoDocument):
					backup.Damaged, damaged = append(backup.Damaged, lesson.Key()), append(damaged, lesson.Name())
				case err != nil:
					return err
				default:
					backup.Lessons, documents = append(backup.Lessons, lesson), append(documents, body)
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
	return backup, damaged, err
}
