package site

import (
	"slices"
	"time"

	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
	"bayesmilter/model"
)

// markLessons shows on the verdicts of each changed message the lesson that
// now ranks highest.
func (s *Site) markLessons(c learner.Change) {
	err := s.learner.View(func(v *model.View) error {
		for _, changed := range c.Lessons[c.Reweighed:] {
			// A lesson that only made room for newer ones was still true.
			if changed.State == model.Forgotten && changed.Teacher.Role == model.ByFilter {
				continue
			}
			lessons := []model.Lesson{changed}
			if changed.State != model.Active || changed.Teacher.Role <= model.ByUser {
				var err error
				if lessons, err = v.LessonsOn(changed.Identity); err != nil {
					return err
				}
			}
			s.history.Mark(changed.Identity, markFor(lessons))
		}
		return nil
	})
	if err != nil {
		s.log.Warn("history could not be told of a lesson", "error", err)
	}
}

func markFor(lessons []model.Lesson) history.Mark {
	lessons = slices.DeleteFunc(lessons, func(l model.Lesson) bool { return l.State != model.Active })
	if len(lessons) == 0 {
		return history.Mark{Source: history.Forgotten, Time: time.Now()}
	}
	top := slices.MaxFunc(lessons, func(a, b model.Lesson) int {
		if a.Teacher.Role != b.Teacher.Role {
			return int(a.Teacher.Role) - int(b.Teacher.Role)
		}
		return a.Stamp.Teaching.Compare(b.Stamp.Teaching)
	})
	source := [...]history.Source{
		model.ByFilter: history.Automatic, model.ByUser: history.Reported, model.ByImport: history.Imported, model.ByAdmin: history.Corrected,
	}[top.Teacher.Role]
	return history.Mark{Source: source, Label: top.Label, User: top.Teacher.User, Time: time.UnixMicro(int64(top.Stamp.Teaching.Clock))}
}
