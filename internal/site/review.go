package site

import (
	"context"
	"time"

	"bayesmilter/internal/history"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Selection says which mail to review.
type Selection struct {
	Flagged bool // a random sample of what reached a threshold, and not the unsure mail
	Limit   int
}

// ReviewQueue returns mail that waits for a label.
func (s *Site) ReviewQueue(ctx context.Context, sel Selection) (history.Queue, error) {
	if sel.Flagged {
		return s.history.Flagged(ctx, s.Policy().Thresholds.SpamLine(), sel.Limit)
	}
	return s.history.Unsure(ctx, sel.Limit)
}

// A Labelling is an administrator's word on mail from the review queue.
type Labelling struct {
	ID    history.ID
	Label model.Label
}

// Reviewed is what it takes to undo a review.
type Reviewed struct {
	ID history.ID

	// The lesson that the review replaced, if there was one.
	Replaced bool
	Teacher  model.Teacher
	Label    model.Label
}

// Review teaches mail from the review queue. Unlike [Site.Learn], it does not
// count as a report of missed spam, and it does count as a sample of the queue.
func (s *Site) Review(ctx context.Context, l Labelling) (Reviewed, error) {
	doc, err := s.keptText(ctx, l.ID)
	if err != nil {
		return Reviewed{}, err
	}
	before, err := s.lesson(doc.Identity)
	if err != nil {
		return Reviewed{}, err
	}
	if _, err := s.Learn(ctx, Teaching{Label: l.Label, Document: doc}); err != nil {
		return Reviewed{}, err
	}
	s.history.Mark(doc.Identity, history.Mark{Source: history.Reviewed, Label: l.Label, Time: time.Now()})
	return Reviewed{l.ID, before.State == model.Active, before.Teacher, before.Label}, nil
}

// UndoReview takes a review back, and teaches again the lesson that it replaced.
func (s *Site) UndoReview(ctx context.Context, r Reviewed) (None, error) {
	doc, err := s.keptText(ctx, r.ID)
	if err != nil {
		return None{}, err
	}
	if _, err = s.learner.Forget(doc.Identity); err == nil && r.Replaced {
		_, err = s.learner.Learn(r.Teacher, r.Label, doc)
	}
	return None{}, err
}

func (s *Site) keptText(ctx context.Context, id history.ID) (*mime.Document, error) {
	_, doc, err := s.history.Get(ctx, id)
	if err == nil && doc == nil {
		err = history.ErrNoText
	}
	return doc, err
}

func (s *Site) lesson(identity model.Identity) (l model.Lesson, err error) {
	err = s.learner.Store().View(func(v *model.View) error {
		l, err = v.Lesson(identity)
		return err
	})
	return l, err
}
