package console

import (
	"encoding/hex"
	"errors"
	"slices"
	"sync"

	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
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

	// reports are those that were offered, by name. History may have no verdict on them.
	reports map[string]history.Record
}

type step struct {
	Name    string
	Subject string
	Skipped bool
	Label   model.Label
	undo    site.Reviewed
}

// offer returns the name by which forms know a mail of the queue.
func (t *trail) offer(r history.Record) string {
	if r.Mark.Source != history.Reported {
		return r.ID.String()
	}
	if t.reports == nil {
		t.reports = map[string]history.Record{}
	}
	name := "report-" + hex.EncodeToString(r.Identity[:])
	t.reports[name] = r
	return name
}

func (v *visit) offered(name string) (history.Record, error) {
	if r, ok := v.session.trail.reports[name]; ok {
		return r, nil
	}
	recorded, err := v.site.Verdict(v.ctx, name)
	return recorded.Record, err
}

func (t *trail) last() *step {
	if len(t.steps) == 0 {
		return nil
	}
	return new(t.steps[len(t.steps)-1])
}

func (t *trail) skipped() map[string]bool {
	names := map[string]bool{}
	for _, s := range t.steps {
		if s.Skipped {
			names[s.Name] = true
		}
	}
	return names
}

type reviewPage struct {
	frame
	Flagged bool
	Waiting string
	Message *message // nil at the end of the queue
	Name    string
	Next    verdictList
	Last    *step
}

func (v *visit) review() error {
	t := &v.session.trail
	t.mu.Lock()
	defer t.mu.Unlock()
	skipped := t.skipped()

	// After an undo, the same mail is shown again.
	page := reviewPage{Flagged: v.field("queue") == "flagged", Name: v.field("id"), Last: t.last()}
	selection := site.Selection{Flagged: page.Flagged, Reports: true, Limit: len(skipped) + 1 + upNext}
	queue, err := v.site.ReviewQueue(v.ctx, selection)
	if err != nil {
		return err
	}
	page.Waiting = count(queue.Waiting)
	if n := len(queue.Records); n == selection.Limit && queue.Records[n-1].Mark.Source == history.Reported {
		page.Waiting += "+" // reports are counted only as far as they are listed
	}
	next := slices.DeleteFunc(queue.Records, func(r history.Record) bool { return skipped[t.offer(r)] || t.offer(r) == page.Name })
	if page.Name == "" && len(next) > 0 {
		page.Name, next = t.offer(next[0]), next[1:]
	}
	if !page.Flagged { // else each one is drawn afresh
		page.Next = verdictList{Records: next[:min(upNext, len(next))]}
	}
	if page.Name != "" {
		m, err := v.messageToReview(page.Name)
		if err != nil {
			return err
		}
		m.Frame, page.Message = &page.frame, &m
	}
	page.frame = v.frame(v.T("Review"))
	return render(v, "review", page)
}

func (v *visit) messageToReview(name string) (message, error) {
	r, err := v.offered(name)
	if err != nil {
		return message{}, err
	}
	doc, err := v.site.ReviewText(v.ctx, site.LabellingOf(&r, r.Mark.Label))
	if err != nil {
		return message{}, err
	}
	return v.messageOf(r, doc)
}

func (v *visit) answer() error {
	t := &v.session.trail
	t.mu.Lock()
	defer t.mu.Unlock()
	if v.field("label") == "again" {
		t.steps = slices.DeleteFunc(t.steps, func(s step) bool { return s.Skipped })
		return v.backToReview(nil, "")
	}
	record, err := v.offered(v.field("id"))
	if err != nil {
		return v.backToReview(err, "")
	}
	s := step{Name: v.field("id"), Subject: record.Subject, Skipped: v.field("label") == "skip"}
	if !s.Skipped {
		if s.Label, err = model.ParseLabel(v.field("label")); err != nil {
			return errBadForm
		}
	}
	if last := t.last(); last != nil && last.Name == s.Name && last.Skipped == s.Skipped && last.Label == s.Label {
		return v.backToReview(nil, "")
	}
	if !s.Skipped {
		s.undo, err = v.site.Review(v.ctx, site.LabellingOf(&record, s.Label))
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
	if last == nil || last.Name != v.field("id") {
		return v.backToReview(errStale, "")
	}
	if !last.Skipped {
		_, err = v.site.UndoReview(v.ctx, last.undo)
	}
	// A step that someone else has overtaken would bar the way to those before it.
	if err == nil || errors.Is(err, learner.ErrChanged) {
		t.steps = t.steps[:len(t.steps)-1]
	}
	return v.backToReview(err, last.Name)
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
