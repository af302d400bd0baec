package learner

import (
	"context"

	"bayesmilter/model"
)

// A Note is a small value that a command keeps in the state between runs.
type Note struct{ Key, Value string }

// Note returns the value of the note with a key, or "".
func (l *Learner) Note(_ context.Context, key string) (value string, err error) {
	err = l.store.View(func(v *model.View) error {
		value, err = v.Note(key)
		return err
	})
	return value, err
}

// SetNote stores a note durably.
func (l *Learner) SetNote(_ context.Context, n Note) (None, error) {
	return None{}, l.store.Update(func(tx *model.Tx) error { return tx.SetNote(n.Key, n.Value) })
}
