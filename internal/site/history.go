package site

import (
	"context"
	"path/filepath"
	"time"

	"bayesmilter/classify"
	"bayesmilter/internal/config"
	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/report"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func (s *Site) openHistory(cfg *config.Config) {
	path := filepath.Join(cfg.StateDir, history.FileName)
	if s.access == Read {
		s.history = history.OpenToRead(path, cfg.History)
		return
	}
	s.history = history.Open(path, cfg.History, s.log)
	s.Watch(s.record)
	s.learner.Observe(s.markVerdicts)
	s.OnReload(func(cfg *config.Config) { s.history.Configure(cfg.History) })
}

// History returns the site's verdicts.
func (s *Site) History() *history.History { return s.history }

func (s *Site) record(j *Judgement) {
	m := j.Message
	e := history.Entry{
		ID: j.ID, Verdict: j.Verdict, QueueID: m.QueueID, Sender: m.Sender, Recipients: m.Recipients,
		Model: j.Model, Features: j.Result.Features, Unknown: j.Result.Unknown, SeenOnce: j.Result.SeenOnce,
	}
	if m.Client.IsValid() {
		e.Client = m.Client.String()
	}
	if j.Candidate != nil {
		e.Candidate = history.Candidate{Key: s.candidateKey(), Score: j.Candidate.Score}
	}
	s.history.Record(e, j.Document)
}

func (s *Site) candidateKey() int64 { return int64(s.learner.Store().Head().Candidate.Created) }

func (s *Site) markVerdicts(c learner.Change) {
	for i := range c.Lessons {
		if mark, news := markOf(&c.Lessons[i]); news {
			s.history.Mark(c.Lessons[i].Identity, mark)
		}
	}
}

func markOf(l *model.Lesson) (mark history.Mark, news bool) {
	if l.State != model.Active {
		// A lesson that only made room for newer ones was still true.
		evicted := l.State == model.Forgotten && l.Teacher.Role == model.ByFilter
		return history.Mark{Source: history.Forgotten, Time: time.Now()}, !evicted
	}
	mark = history.Mark{Source: history.Automatic, Label: l.Label, Time: time.UnixMicro(int64(l.Stamp.Teaching.Clock))}
	switch l.Teacher.Role {
	case model.ByUser:
		mark.Source = history.Reported
	case model.ByImport:
		mark.Source = history.Imported
	case model.ByAdmin:
		mark.Source = history.Corrected
	}
	return mark, true
}

// SearchHistory returns a page of verdicts.
func (s *Site) SearchHistory(ctx context.Context, q history.Query) (history.Page, error) {
	return s.history.Search(ctx, q)
}

// Recorded is a verdict from history.
type Recorded struct {
	Entry    history.Entry
	Document *mime.Document // nil if no text was kept
}

// Verdict looks up a verdict by its ID or its message's queue ID.
func (s *Site) Verdict(ctx context.Context, name string) (r Recorded, err error) {
	id, err := s.history.Resolve(ctx, name)
	if err == nil {
		r.Entry, r.Document, err = s.history.Get(ctx, id)
	}
	return r, err
}

// Assess makes the report on a period.
func (s *Site) Assess(ctx context.Context, period report.Period) (report.Report, error) {
	return report.Build(ctx, s.history, period, report.Site{
		Thresholds: s.Policy().Thresholds,
		Recipients: s.Policy().Recipients,
		Ready:      classify.Ready(s.learner.Live().Table.Totals()),
		Candidate:  s.candidateKey(),
	})
}
