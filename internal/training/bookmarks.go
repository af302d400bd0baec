package training

import (
	"context"
	"encoding/json"
	"fmt"

	"bayesmilter/internal/control"
	"bayesmilter/internal/imapsource"
	"bayesmilter/internal/learner"
)

// LoadBookmark finds where the last run stopped, and leaves bookmark alone if there was none.
func LoadBookmark[T any](ctx context.Context, client *control.Client, key string, bookmark *T) error {
	note, err := control.Call(ctx, client, (*learner.Learner).Note, key)
	if err == nil && note != "" {
		err = json.Unmarshal([]byte(note), bookmark)
	}
	if err != nil {
		return fmt.Errorf("finding where the last run stopped: %w", err)
	}
	return nil
}

// SaveBookmark keeps how far a source has been read. Call it once that mail is learned.
func SaveBookmark[T any](ctx context.Context, client *control.Client, key string, bookmark T) error {
	note, err := json.Marshal(bookmark)
	if err == nil {
		_, err = control.Call(ctx, client, (*learner.Learner).SetNote, learner.Note{Key: key, Value: string(note)})
	}
	if err != nil {
		return fmt.Errorf("the mail is learned, but the next run will read it again: %w", err)
	}
	return nil
}

// Each IMAP folder has a note of its own, so that runs for different accounts may overlap.
const imapNote = "imap "

// LoadBookmarks makes source go on from where [SaveBookmarks] left each folder.
func LoadBookmarks(ctx context.Context, client *control.Client, source *imapsource.Source) error {
	for key, bookmark := range source.Bookmarks {
		if err := LoadBookmark(ctx, client, imapNote+key, &bookmark); err != nil {
			return err
		}
		source.Bookmarks[key] = bookmark
	}
	return nil
}

// SaveBookmarks is [SaveBookmark] for each folder of source.
func SaveBookmarks(ctx context.Context, client *control.Client, source *imapsource.Source) error {
	for key, bookmark := range source.Bookmarks {
		if err := SaveBookmark(ctx, client, imapNote+key, bookmark); err != nil {
			return err
		}
	}
	return nil
}
