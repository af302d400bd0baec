package site

import (
	"context"
	"slices"
	"time"

	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Selection says which mail to review.
type Selection struct {
	Flagged bool // a random sample of what reached a threshold, and not the unsure mail
	Reports bool // before the unsure mail, users' reports that nothing has borne out
	Limit   int
}

// ReviewQueue returns mail that waits for a label.
func (s *Site) ReviewQueue(ctx context.Context, sel Selection) (history.Queue, error) {
	if sel.Flagged {
		return s.history.Flagged(ctx, s.Policy().Thresholds.SpamLine(), sel.Limit)
	}
	queue, err := s.history.Unsure(ctx, sel.Limit)
	if err != nil || !sel.Reports {
		return queue, err
	}
	reports, err := s.learner.WaitingReports(ctx, sel.Limit)
	records, reported := make([]history.Record, len(reports)), map[model.Identity]bool{}
	for i, r := range reports {
		records[i], reported[r.Key.Identity] = s.recordOf(ctx, r), true
	}
	// Reported mail may be unsure too, and is offered once.
	others := queue.Waiting - len(queue.Records)
	queue.Records = slices.Concat(records, slices.DeleteFunc(queue.Records, func(r history.Record) bool { return reported[r.Identity] }))
	queue.Waiting = len(queue.Records) + others
	queue.Records = queue.Records[:min(len(queue.Records), sel.Limit)]
	return queue, err
}

// recordOf returns the verdict on a report's mail or, if history has none, what
// the report says of it, with no ID.
func (s *Site) recordOf(ctx context.Context, r learner.Report) history.Record {
	record := history.Record{Identity: r.Key.Identity, Time: r.Time, From: r.From, Subject: r.Subject, Recipients: []string{r.User}}
	record.Score = policy.Round(r.Score)
	if last, err := s.history.Search(ctx, history.Query{Identity: r.Key.Identity, Limit: 1}); err == nil && len(last.Records) > 0 {
		record = last.Records[0]
	}
	record.Mark = history.Mark{Source: history.Reported, Label: r.Label, User: r.User, Time: r.Time}
	return record
}

// A Labelling is an administrator's word on mail from the review queue.
type Labelling struct {
	ID     history.ID
	Report model.Key // if the mail is offered as a user's report
	Label  model.Label
}

// LabellingOf returns the labelling of a record from the review queue.
func LabellingOf(r *history.Record, label model.Label) Labelling {
	l := Labelling{ID: r.ID, Label: label}
	if r.Mark.Source == history.Reported {
		l.Report = model.Key{Identity: r.Identity, Owner: r.Mark.User}
	}
	return l
}

// ReviewText returns the mail that a labelling is for.
func (s *Site) ReviewText(ctx context.Context, l Labelling) (*mime.Document, error) {
	if l.Report.Owner != "" {
		return s.learner.Document(ctx, l.Report)
	}
	return s.keptText(ctx, l.ID)
}

// Reviewed is what it takes to undo a review.
type Reviewed struct {
	ID     history.ID
	Lesson learner.Forgetting

	// Replaced says that the review took the place of an administrator's lesson
	// with this label. The learner itself keeps a lower teacher's.
	Replaced bool
	Label    model.Label
}

// Review teaches mail from the review queue. Unlike [Site.Learn], it does not
// count as a report of missed spam, and it does count as a sample of the queue.
func (s *Site) Review(ctx context.Context, l Labelling) (Reviewed, error) {
	doc, err := s.ReviewText(ctx, l)
	if err != nil {
		return Reviewed{}, err
	}
	r, err := s.correct(ctx, doc, l.Label)
	if r.ID = l.ID; err == nil && l.Report.Owner == "" { // what users report is no sample
		s.history.Mark(doc.Identity, history.Mark{Source: history.Reviewed, Label: l.Label, Time: time.Now()})
	}
	return r, err
}

func (s *Site) correct(ctx context.Context, doc *mime.Document, label model.Label) (r Reviewed, _ error) {
	before, err := s.learner.LessonsOn(ctx, doc.Identity)
	if err != nil {
		return r, err
	}
	if len(before) > 0 && before[0].State == model.Active && before[0].Teacher.Role == model.ByAdmin {
		r.Replaced, r.Label = true, before[0].Label
	}
	if _, err := s.Learn(ctx, Teaching{Label: label, Document: doc}); err != nil {
		return r, err
	}
	after, err := s.learner.LessonsOn(ctx, doc.Identity)
	r.Lesson = learner.Forgetting{Identity: doc.Identity, Seen: after.Teaching()}
	return r, err
}

// UndoReview takes a review back, for the lesson that it replaced. It fails with
// [learner.ErrChanged] if someone has corrected the message since.
func (s *Site) UndoReview(ctx context.Context, r Reviewed) (None, error) {
	if !r.Replaced {
		_, err := s.learner.Forget(ctx, r.Lesson)
		return None{}, err
	}
	doc, err := s.learner.Document(ctx, model.Key{Identity: r.Lesson.Identity})
	if err == nil {
		_, err = s.learner.Forget(ctx, r.Lesson)
	}
	if err == nil {
		_, err = s.learner.Learn(model.Teacher{Role: model.ByAdmin}, r.Label, doc)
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
