package learner

import (
	"cmp"

	"bayesmilter/model"
)

// commit stores a draft as a new version and makes it the live model. That
// uses up the draft's lessons.
func (l *Learner) commit(d *draft, origin model.Origin) error {
	all := d.lessons.all()
	effects := make([]effect, len(all))
	var evicted []model.Lesson
	err := l.store.Update(func(tx *model.Tx) error {
		l.noteTime(tx)
		// The state that is being left must be one to return to.
		if tx.Head.Changed || tx.Head.Version == 0 {
			left := model.SingleLessons
			if !tx.Head.Changed {
				left = model.Empty
			}
			if err := tx.SaveVersion(model.Origin{Event: left}, l.tick().Clock); err != nil {
				return err
			}
		}
		if d.promotes {
			if err := tx.SetCandidate(model.Version{}, nil); err != nil {
				return err
			}
		}
		if err := d.eachChange(func(i int, before model.Lesson) error {
			after := all[i]
			holds := (d.remote || after.State == model.Forgotten) && holdsForCandidate(before, after)
			if _, _, err := passToCandidate(tx, before, after, holds); err != nil {
				return err
			}
			if effects[i] = effectOf(before, after); isEviction(before, after) {
				evicted = append(evicted, before)
			}
			return tx.Put(before, after)
		}); err != nil {
			return err
		}
		if err := cmp.Or(tx.DropUnreadable(d.view, all), d.keepDocuments(tx), saveUsers(tx, l.Live().Users, d.Users)); err != nil {
			return err
		}
		tx.Head.Settings, tx.Head.Imported = d.settings, d.imported
		if d.returnsTo != 0 {
			tx.Head.Version = d.returnsTo
		} else if err := tx.SaveVersion(origin, l.tick().Clock); err != nil {
			return err
		}
		if err := tx.TrimVersions(); err != nil {
			return err
		}
		return tx.BreakLineage()
	})
	if err != nil {
		return err
	}
	l.logEvictions(evicted, d.remote)
	d.Version, d.swapped = l.store.Head().Version, true
	d.result.Version = model.Version{Number: d.Version, Origin: origin}
	d.result.Version.Describe(all)
	live := d.Model // a copy, which lets the rest of the draft go
	l.live.Store(&live)
	l.candidate.Store(nil) // its settings, or lessons that it shares, may have changed
	change := changeOf(all, effects)
	change.Remote, d.lessons = d.remote, nil
	l.announce(change)
	return nil
}

// An effect is what a commit does to a lesson.
type effect uint8

const (
	unchanged effect = iota
	reweighed
	retaught
)

func effectOf(before, after model.Lesson) effect {
	if before.State == after.State && before.Label == after.Label && before.Teacher == after.Teacher && before.Stamp.Teaching == after.Stamp.Teaching {
		return reweighed
	}
	return retaught
}

// changeOf gathers the changed lessons at the start of all, to spare a copy.
func changeOf(all []model.Lesson, effects []effect) Change {
	c := Change{Lessons: all[:0], Bulk: true}
	for i, effect := range effects {
		if effect == unchanged {
			continue
		}
		if c.Lessons = append(c.Lessons, all[i]); effect == reweighed {
			last := len(c.Lessons) - 1
			c.Lessons[c.Reweighed], c.Lessons[last] = c.Lessons[last], c.Lessons[c.Reweighed]
			c.Reweighed++
		}
	}
	return c
}
