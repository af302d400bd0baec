package learner

import (
	"slices"
	"sort"

	"bayesmilter/model"
)

// A lessonSet holds lessons by key. It is a sorted slice, since a large site's
// lessons take more memory than a table, and a map would add half as much again.
type lessonSet struct {
	lessons []model.Lesson
	added   map[model.Key]int // the indices of those at the end, which are not sorted yet
}

func newLessonSet(lessons []model.Lesson) *lessonSet {
	s := &lessonSet{lessons: lessons}
	s.sort()
	return s
}

func (s *lessonSet) sort() {
	slices.SortFunc(s.lessons, func(a, b model.Lesson) int { return a.Key().Compare(b.Key()) })
	s.added = map[model.Key]int{}
}

func (s *lessonSet) index(key model.Key) (int, bool) {
	if i, found := s.added[key]; found {
		return i, true
	}
	// Unlike slices.BinarySearchFunc, this copies no lesson.
	return sort.Find(len(s.lessons)-len(s.added), func(i int) int {
		return key.Compare(model.Key{Identity: s.lessons[i].Identity, Owner: s.lessons[i].Owner})
	})
}

// get returns the lesson with a key, as [model.View.Lesson] does.
func (s *lessonSet) get(key model.Key) model.Lesson {
	if i, found := s.index(key); found {
		return s.lessons[i]
	}
	return key.Untaught()
}

// grow makes room for n more lessons.
func (s *lessonSet) grow(n int) { s.lessons = slices.Grow(s.lessons, n) }

func (s *lessonSet) put(lesson model.Lesson) {
	if i, found := s.index(lesson.Key()); found {
		s.lessons[i] = lesson
		return
	}
	s.added[lesson.Key()] = len(s.lessons)
	s.lessons = append(s.lessons, lesson)
}

// all returns the lessons in order of key. They are the set's own, and good
// until it is given a new key.
func (s *lessonSet) all() []model.Lesson {
	if len(s.added) > 0 {
		s.sort()
	}
	return s.lessons
}

// where points to those of [lessonSet.all] that are wanted.
func (s *lessonSet) where(wanted func(model.Lesson) bool) (found []*model.Lesson) {
	for i, lesson := range s.all() {
		if wanted(lesson) {
			found = append(found, &s.lessons[i])
		}
	}
	return found
}

// compare visits each lesson that a view has otherwise, by its index in [lessonSet.all].
func (s *lessonSet) compare(v *model.View, visit func(i int, stored model.Lesson) error) error {
	all := s.all()
	met := make([]bool, len(all))
	meet := func(i int, stored model.Lesson) error {
		if met[i] = true; all[i] == stored {
			return nil
		}
		return visit(i, stored)
	}
	err := v.EachLesson(func(stored model.Lesson) error {
		if i, found := s.index(stored.Key()); found {
			return meet(i, stored)
		}
		return nil
	})
	for i := 0; err == nil && i < len(all); i++ {
		if !met[i] {
			err = meet(i, all[i].Key().Untaught())
		}
	}
	return err
}
