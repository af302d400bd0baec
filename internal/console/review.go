package console

import (
	"errors"
	"slices"
	"sync"

	"bayesmilter/internal/history"
	"bayesmilter/internal/site"
	"bayesmilter/model"
)

const (
	upNext   = 5
	maxSteps = 1000 // that can be undone
)

// A trail is a session's way through the review, for undoing it.
type trail struct {
	mu    sync.Mutex // held through a step, so that a double click is one step
	steps []step
}

type step struct {
	ID      history.ID
	Subject string
	Skipped bool
	Label   model.Label
	undo    site.Reviewed
}

func (t *trail) last() *step {
	if len(t.steps) == 0 {
		return nil
	}
	return new(t.steps[len(t.steps)-1])
}

func (t *trail) skipped() map[history.ID]bool {
	ids := map[history.ID]bool{}
	for _, s := range t.steps {
		if s.Skipped {
			ids[s.ID] = true
		}
	}
	return ids
}

type reviewPage struct {
	frame
	Flagged bool
	Waiting int
	Message *message // nil at the end of the queue
	Next    verdictList
	Last    *step
}

func (v *visit) review() error {
	t := &v.session.trail
	t.mu.Lock()
	skipped, last := t.skipped(), t.last()
	t.mu.Unlock()

	page := reviewPage{Flagged: v.field("queue") == "flagged", Last: last}
	queue, err := v.site.ReviewQueue(v.ctx, site.Selection{Flagged: page.Flagged, Limit: len(skipped) + 1 + upNext})
	if err != nil {
		return err
	}
	page.Waiting = queue.Waiting
	// After an undo, the same mail is shown again.
	name := v.field("id")
	next := slices.DeleteFunc(queue.Records, func(e history.Record) bool { return skipped[e.ID] || e.ID.String() == name })
	if name == "" && len(next) > 0 {
		name, next = next[0].ID.String(), next[1:]
	}
	if !page.Flagged { // else each one is drawn afresh
		page.Next = verdictList{Records: next[:min(upNext, len(next))]}
	}
	if name != "" {
		m, err := v.messageNamed(name)
		if err != nil {
			return err
		}
		m.Frame = &page.frame
		page.Message = &m
	}
	page.frame = v.frame(v.T("Review"))
	return render(v, "review", page)
}

func (v *visit) answer() error {
	t := &v.session.trail
	t.mu.Lock()
	defer t.mu.Unlock()
	if v.field("label") == "again" {
		t.steps = slices.DeleteFunc(t.steps, func(s step) bool { return s.Skipped })
		return v.backToReview(nil, "")
	}
	recorded, err := v.site.Verdict(v.ctx, v.field("id"))
	if err != nil {
		return v.backToReview(err, "")
	}
	s := step{ID: recorded.Record.ID, Subject: recorded.Record.Subject, Skipped: v.field("label") == "skip"}
	if !s.Skipped {
		if s.Label, err = model.ParseLabel(v.field("label")); err != nil {
			return errBadForm
		}
	}
	if last := t.last(); last != nil && last.ID == s.ID && last.Skipped == s.Skipped && last.Label == s.Label {
		return v.backToReview(nil, "")
	}
	if !s.Skipped {
		s.undo, err = v.site.Review(v.ctx, site.Labelling{ID: s.ID, Label: s.Label})
	}
	if err == nil {
		t.steps = append(t.steps[max(0, len(t.steps)+1-maxSteps):], s)
	}
	return v.backToReview(err, "")
}

// undo takes back only the step that the page offered to, whatever another tab did since.
func (v *visit) undo() (err error) {
	t := &v.session.trail
	t.mu.Lock()
	defer t.mu.Unlock()
	last := t.last()
	if last == nil || last.ID.String() != v.field("id") {
		return v.backToReview(errStale, "")
	}
	if !last.Skipped {
		_, err = v.site.UndoReview(v.ctx, last.undo)
	}
	// A step whose mail has expired would bar the way to those before it.
	if err == nil || errors.Is(err, history.ErrNotFound) || errors.Is(err, history.ErrNoText) {
		t.steps = t.steps[:len(t.steps)-1]
	}
	return v.backToReview(err, last.ID.String())
}

func (v *visit) backToReview(err error, id string) error {
	path := "/review?queue=unsure"
	if v.field("queue") == "flagged" {
		path = "/review?queue=flagged"
	}
	if err != nil {
		v.complain(v.T("That could not be done."), err)
	} else if id != "" {
		path += "&id=" + id
	}
	return v.redirect(path)
}
