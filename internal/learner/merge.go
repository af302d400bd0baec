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
	for _, lesson := range theirs {
		if err := lesson.Validate(); err != nil {
			return err
		}
		l.witness(max(lesson.Stamp.Teaching.Clock, lesson.Stamp.Revision.Clock))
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
			err = l.edit(true, func(e *edit) error { return e.merge(settings, batch) })
		}
	}
	return err
}

// Newer returns the lessons that a merge would take, and counts those that it
// would take if their documents were here.
func (l *Learner) Newer(theirs []model.Lesson) (newer []model.Lesson, lacking int, err error) {
	err = l.store.View(func(v *model.View) error {
		for _, lesson := range theirs {
			ours, err := v.Lesson(lesson.Identity)
			if err != nil {
				return err
			}
			switch takes, lacks, err := supersedes(v, lesson, ours); {
			case err != nil:
				return err
			case takes:
				newer = append(newer, lesson)
			case lacks:
				lacking++
			}
		}
		return nil
	})
	return newer, lacking, err
}

// supersedes reports whether theirs takes the place of ours or, if not,
// whether only its document is lacking for that.
func supersedes(v *model.View, theirs, ours model.Lesson) (takes, lacks bool, err error) {
	if theirs.Stamp.Compare(ours.Stamp) <= 0 {
		return false, false, nil
	}
	if theirs.State == model.Forgotten || theirs.Document == ours.Document {
		return true, false, nil
	}
	has, err := v.HasDocument(theirs.Document)
	return has, !has, err
}

func (e *edit) merge(settings string, theirs []model.Lesson) error {
	if settings != e.l.Live().settings {
		return ErrOtherSettings
	}
	for _, lesson := range theirs {
		ours, err := e.tx.Lesson(lesson.Identity)
		if err != nil {
			return err
		}
		takes, _, err := supersedes(&e.tx.View, lesson, ours)
		if takes {
			err = e.put(ours, lesson)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Learner) mergeAsVersion(ctx context.Context, settings string, theirs []model.Lesson) error {
	_, err := l.run(ctx, plan{reason: "changes from another node", fill: func(ctx context.Context, d *draft) error {
		if d.remote = true; settings != d.settings {
			return ErrOtherSettings
		}
		for _, lesson := range theirs {
			takes, _, err := supersedes(d.view, lesson, d.lessons[lesson.Identity])
			if err != nil {
				return err
			}
			if takes {
				d.lessons[lesson.Identity] = lesson
			}
		}
		return l.adjust(ctx, d)
	}})
	return err
}
