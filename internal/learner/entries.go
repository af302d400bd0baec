package learner

import (
	"slices"

	"bayesmilter/internal/personal"
	"bayesmilter/model"
)

// Entries returns the run-time settings, in order of key. Deleted ones are
// among them, with an empty value.
func (l *Learner) Entries() (entries []model.Entry, err error) {
	err = l.store.View(func(v *model.View) error {
		entries, err = v.Entries()
		return err
	})
	return entries, err
}

// SetEntries stores the keys and values of entries, all or none. An empty
// value deletes.
func (l *Learner) SetEntries(entries ...model.Entry) error {
	stamped := make([]model.Entry, len(entries))
	for i, e := range entries {
		stamped[i] = model.Entry{Key: e.Key, Value: e.Value, Tick: l.tick()}
	}
	return l.putEntries(stamped, false)
}

// MergeEntries takes those of another node's entries that are newer than ours.
func (l *Learner) MergeEntries(entries []model.Entry) error {
	for _, e := range entries {
		l.advanceTo(e.Tick.Clock)
	}
	return l.putEntries(entries, true)
}

func (l *Learner) putEntries(entries []model.Entry, remote bool) error {
	if len(entries) == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var changed, all []model.Entry
	err := l.store.Update(func(tx *model.Tx) (err error) {
		for _, e := range entries {
			stored, err := tx.PutEntry(e)
			if err != nil {
				return err
			}
			if stored {
				changed = append(changed, e)
			}
		}
		if slices.ContainsFunc(changed, personal.InDirectory) {
			all, err = tx.Entries()
		}
		return err
	})
	if err != nil || len(changed) == 0 {
		return err
	}
	if all != nil {
		directory := personal.NewDirectory(all)
		l.Live().Users.SetDirectory(directory)
		if candidate := l.Candidate(); candidate != nil {
			candidate.Users.SetDirectory(directory)
		}
	}
	l.announce(Change{Entries: changed, Remote: remote})
	return nil
}
