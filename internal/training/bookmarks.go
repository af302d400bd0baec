package training

import (
	"context"
	"encoding/json"
	"fmt"

	"bayesmilter/internal/control"
	"bayesmilter/internal/imapsource"
	"bayesmilter/internal/learner"
)

// Each folder has a note of its own, so that runs for different accounts may overlap.
const bookmarkNote = "imap "

// LoadBookmarks makes source go on from where [SaveBookmarks] left each folder.
func LoadBookmarks(ctx context.Context, client *control.Client, source *imapsource.Source) error {
	for key, bookmark := range source.Bookmarks {
		note, err := control.Call(ctx, client, (*learner.Learner).Note, bookmarkNote+key)
		if err == nil && note != "" {
			err = json.Unmarshal([]byte(note), &bookmark)
		}
		if err != nil {
			return fmt.Errorf("finding where the last run stopped: %w", err)
		}
		source.Bookmarks[key] = bookmark
	}
	return nil
}

// SaveBookmarks keeps how far source has read. Call it once that mail is learned.
func SaveBookmarks(ctx context.Context, client *control.Client, source *imapsource.Source) error {
	for key, bookmark := range source.Bookmarks {
		note, err := json.Marshal(bookmark)
		if err == nil {
			_, err = control.Call(ctx, client, (*learner.Learner).SetNote, learner.Note{Key: bookmarkNote + key, Value: string(note)})
		}
		if err != nil {
			return fmt.Errorf("the mail is learned, but the next run will read it again: %w", err)
		}
	}
	return nil
}
