package learner

import (
	"slices"

	"bayesmilter/classify"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// batchSize is how many lessons one edit takes on: few enough that a single
// lesson never waits long behind it.
const batchSize = 64

// An edit changes some lessons in one transaction. The tables follow only once
// that is durable.
type edit struct {
	l  *Learner
	tx *model.Tx

	changed         []model.Lesson
	live, candidate []model.Delta
	known           map[featuresOf]classify.Features
}

type featuresOf struct {
	settings string
	document model.Digest
}

func (l *Learner) edit(remote bool, change func(*edit) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := &edit{l: l, known: map[featuresOf]classify.Features{}}
	err := l.store.Update(func(tx *model.Tx) error {
		e.tx = tx
		if tx.Head.Kept == [2]int64{} {
			// An empty model fits any settings, but no earlier snapshot.
			tx.Head.Settings = l.Live().settings
			if err := tx.BreakLineage(); err != nil {
				return err
			}
		}
		if err := change(e); err != nil {
			return err
		}
		return e.evict()
	})
	if err != nil || len(e.changed) == 0 {
		return err
	}
	for _, d := range e.live {
		l.Live().Table.Apply(d)
	}
	for _, d := range e.candidate {
		l.Candidate().Table.Apply(d)
	}
	if l.touched != nil {
		for _, lesson := range e.changed {
			l.touched[lesson.Identity] = struct{}{}
		}
	}
	l.announce(Change{Lessons: e.changed, Remote: remote})
	return nil
}

// put replaces the stored lesson before with after.
func (e *edit) put(before, after model.Lesson) error {
	deltas, err := e.deltas(e.l.Live(), before, after)
	if err != nil {
		return err
	}
	for _, d := range deltas {
		if err := e.tx.Journal(d); err != nil {
			return err
		}
	}
	e.live = append(e.live, deltas...)
	if err := e.passToCandidate(before, after); err != nil {
		return err
	}
	e.changed = append(e.changed, after)
	e.tx.Head.Changed = e.tx.Head.Changed || len(deltas) > 0
	return e.tx.Put(before, after)
}

func (e *edit) passToCandidate(before, after model.Lesson) error {
	candidate := e.l.Candidate()
	if candidate == nil {
		return nil
	}
	own, has, err := e.tx.CandidateLesson(after.Identity)
	if err != nil || has && !after.Reteaches(before) {
		return err
	}
	if has {
		before = own
	}
	deltas, err := e.deltas(candidate, before, after)
	e.candidate = append(e.candidate, deltas...)
	return err
}

// deltas returns what takes a model's table from one lesson to the other.
func (e *edit) deltas(m *Model, before, after model.Lesson) (deltas []model.Delta, err error) {
	if countAlike(before, after) {
		return nil, nil
	}
	for i, lesson := range []model.Lesson{before, after} {
		if lesson.State != model.Active {
			continue
		}
		features, err := e.features(m, lesson.Document)
		if err != nil {
			return nil, err
		}
		deltas = append(deltas, model.Delta{Remove: i == 0, Label: lesson.Label, Weight: lesson.Weight, Features: features.Slots})
	}
	return deltas, nil
}

// countAlike reports whether two lessons add the same to a table.
func countAlike(a, b model.Lesson) bool {
	if a.State != model.Active || b.State != model.Active {
		return a.State != model.Active && b.State != model.Active
	}
	return a.Label == b.Label && a.Weight == b.Weight && a.Document == b.Document
}

func (e *edit) features(m *Model, digest model.Digest) (classify.Features, error) {
	key := featuresOf{m.settings, digest}
	if features, ok := e.known[key]; ok {
		return features, nil
	}
	doc, err := readDocument(&e.tx.View, digest)
	if err != nil {
		return classify.Features{}, err
	}
	e.known[key] = m.Classifier.Features(doc)
	return e.known[key], nil
}

func readDocument(v *model.View, digest model.Digest) (*mime.Document, error) {
	body, err := v.Document(digest)
	if err != nil {
		return nil, err
	}
	doc := new(mime.Document)
	return doc, doc.UnmarshalBinary(body)
}

// forgetAll forgets those of the lessons that have not been taught again meanwhile.
func (l *Learner) forgetAll(lessons []model.Lesson, by model.Role) (n int, err error) {
	for batch := range slices.Chunk(lessons, batchSize) {
		forgotten := 0
		err := l.edit(false, func(e *edit) error {
			for _, lesson := range batch {
				present, err := e.tx.Lesson(lesson.Identity)
				if err == nil && present.Stamp.Teaching == lesson.Stamp.Teaching {
					forgotten++
					err = e.put(present, l.forgotten(present, by))
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return n, err
		}
		n += forgotten
	}
	return n, nil
}
