package learner

import (
	"context"
	"errors"
	"slices"

	"bayesmilter/model"
)

// FewLessons is the most lessons that [Learner.Merge] takes as single changes.
// More become a new version, so that no mail meets half of a retrain.
const FewLessons = 2 * batchSize

// ErrOtherSettings refuses weights that were computed with other feature settings.
var ErrOtherSettings = errors.New("the lessons were weighed under other feature settings")

// Merge takes those of another node's lessons that are newer than ours. It
// passes over any whose document is neither stored nor staged.
func (l *Learner) Merge(ctx context.Context, settings string, theirs []model.Lesson) error {
	if err := l.awaitModel(); err != nil {
		return err
	}
	for _, lesson := range theirs {
		if err := lesson.Validate(); err != nil {
			return err
		}
		l.advanceTo(max(lesson.Stamp.Teaching.Clock, lesson.Stamp.Revision.Clock))
	}
	theirs, _, err := l.Newer(theirs)
	if err == nil && len(theirs) > FewLessons {
		if err = l.mergeAsVersion(ctx, settings, theirs); err == nil {
			// The draft gave way to whatever changed meanwhile, newer or not.
			theirs, _, err = l.Newer(theirs)
		}
	}
	for batch := range slices.Chunk(theirs, batchSize) {
		if err == nil {
			err = l.change(ctx, true, func(e *edit) error { return e.merge(settings, batch) })
		}
	}
	return err
}

// Newer returns the lessons that a merge would take, and counts those that it
// would take if their documents were here.
func (l *Learner) Newer(theirs []model.Lesson) (newer []model.Lesson, lacking int, err error) {
	err = l.store.View(func(v *model.View) error {
		for _, lesson := range theirs {
			ours, err := v.Lesson(lesson.Key())
			if err != nil {
				return err
			}
			switch kept, lacks, err := merged(v, lesson, ours); {
			case err != nil:
				return err
			case kept != ours:
				newer = append(newer, lesson)
			case lacks:
				lacking++
			}
		}
		return nil
	})
	return newer, lacking, err
}

// merged returns the lesson to keep. That is ours if the winner's document is lacking.
func merged(v *model.View, theirs, ours model.Lesson) (kept model.Lesson, lacks bool, err error) {
	kept = winner(theirs, ours)
	if kept.IsReport() && kept.State != model.Forgotten && ours.Stamp == (model.Stamp{}) {
		if kept, err = unlessForgotten(v, kept); err != nil {
			return ours, false, err
		}
	}
	if kept.State != model.Forgotten && ours.State != model.Forgotten {
		kept.Born = min(kept.Born, ours.Born) // our versions have had it since then
	}
	if kept.State == model.Forgotten || kept.Document == ours.Document {
		return kept, false, nil
	}
	if has, err := v.HasDocument(kept.Document); !has {
		return ours, true, err
	}
	return kept, false, nil
}

// unlessForgotten returns a report that is new to us, or its tombstone if an
// administrator has forgotten the message since it was made.
func unlessForgotten(v *model.View, report model.Lesson) (model.Lesson, error) {
	ofSite, err := v.Lesson(model.Key{Identity: report.Identity})
	if ofSite.State != model.Forgotten || ofSite.Teacher.Role != model.ByAdmin || ofSite.Stamp.Teaching.Compare(report.Stamp.Teaching) < 0 {
		return report, err
	}
	ofSite.Owner, ofSite.Stamp.Authority = report.Owner, max(ofSite.Stamp.Authority, report.Stamp.Authority)
	return ofSite, err
}

// winner is last-writer-wins on the stamp, with one exception. An administrator's
// forget has the highest Authority, but must not swallow a later teaching from a
// node that had not seen it: forgotten on A at 10:00 and reported on B at 10:05,
// the report stands, as it would on one node. So the loser takes on the winner's
// Authority, and wins if it is then higher and no higher teacher's lesson stands.
func winner(a, b model.Lesson) model.Lesson {
	if a.Stamp.Compare(b.Stamp) <= 0 {
		a, b = b, a
	}
	if neverSaw(a, b) {
		b.Stamp = b.Stamp.Over(a.Stamp)
		return b
	}
	b.Stamp.Authority = a.Stamp.Authority
	overruled := b.Teacher.Role == model.ByFilter || a.State == model.Active && a.Teacher.Role > b.Teacher.Role
	if !overruled && b.Stamp.Compare(a.Stamp) > 0 {
		return b
	}
	return a
}

// neverSaw reports whether later is a teaching that a node made, and rolled back
// or evicted, without knowing the earlier one. A host that trains on a corpus,
// drops it and then joins must not take the same lessons from the other hosts.
func neverSaw(later, earlier model.Lesson) bool {
	return (later.State == model.Suspended || isEvicted(later)) && earlier.State == model.Active &&
		later.Born > earlier.Stamp.Teaching.Clock && later.Stamp.Authority == earlier.Stamp.Authority
}

func (e *edit) merge(settings string, theirs []model.Lesson) error {
	if settings != e.l.Live().settings {
		return ErrOtherSettings
	}
	for _, lesson := range theirs {
		ours, err := e.tx.Lesson(lesson.Key())
		if err != nil {
			return err
		}
		kept, _, err := merged(&e.tx.View, lesson, ours)
		if kept != ours {
			err = e.put(ours, kept)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Learner) mergeAsVersion(ctx context.Context, settings string, theirs []model.Lesson) error {
	_, err := l.run(ctx, plan{origin: model.Origin{Event: model.OtherNode}, fill: func(ctx context.Context, d *draft) error {
		if d.remote = true; settings != d.settings {
			return ErrOtherSettings
		}
		for _, lesson := range theirs {
			ours := d.lessons.get(lesson.Key())
			kept, _, err := merged(d.view, lesson, ours)
			if err != nil {
				return err
			}
			if kept != ours {
				d.lessons.put(kept)
			}
		}
		return l.adjust(ctx, d)
	}})
	return err
}
