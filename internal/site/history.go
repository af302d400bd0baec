package site

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"bayesmilter/classify"
	"bayesmilter/internal/config"
	"bayesmilter/internal/history"
	"bayesmilter/internal/report"
	"bayesmilter/mime"
)

func (s *Site) openHistory(cfg *config.Config) {
	path := filepath.Join(cfg.StateDir, history.FileName)
	if s.access == Read {
		s.history = history.OpenToRead(path, cfg.History)
		return
	}
	s.history = history.Open(path, cfg.History, s.log)
	s.Watch(s.record)
	s.learner.Observe(s.markLessons)
	s.OnReload(func(cfg *config.Config) { s.history.Configure(cfg.History) })
}

// History returns the site's verdicts.
func (s *Site) History() *history.History { return s.history }

func (s *Site) record(mail *Mail) {
	m := mail.Message
	e := history.Record{
		ID: mail.ID, Verdict: mail.Verdict, QueueID: m.QueueID, Client: clientOf(m), Sender: m.Sender, Recipients: m.Recipients,
		Features: mail.Result.Features, Unknown: mail.Result.Unknown, SeenOnce: mail.Result.SeenOnce,
	}
	if mail.Candidate != nil {
		e.Candidate = history.Candidate{Key: s.candidateKey(), Score: mail.Candidate.Score}
	}
	if !mail.Scored() {
		s.history.Record(e, nil)
		return
	}
	s.history.Record(e, mail.Document)
}

func (s *Site) candidateKey() int64 { return int64(s.learner.Head().Candidate.Created) }

// Recorded is a verdict from history.
type Recorded struct {
	history.Record
	Document *mime.Document // nil if neither history nor a lesson has its text
}

// Verdict looks up a verdict by its ID or its message's queue ID.
func (s *Site) Verdict(ctx context.Context, name string) (r Recorded, err error) {
	id, err := s.history.Resolve(ctx, name)
	if err == nil {
		r.Record, r.Document, err = s.history.Get(ctx, id)
	}
	if err != nil || r.Document != nil {
		return r, err
	}
	// A miss that a user has reported scored too low for history to keep its text.
	lessons, err := s.learner.LessonsOn(ctx, r.Identity)
	if len(lessons) > 0 {
		r.Document, _ = s.learner.Document(ctx, lessons[0].Key()) // a damaged lesson must not hide the verdict
	}
	return r, err
}

// Assess makes a report under the rules in force.
func (s *Site) Assess(ctx context.Context, scope report.Scope) (report.Report, error) {
	return s.assess(ctx, scope, report.RulesOf(s.Policy()))
}

// RejectWarning returns what the last days' mail says against rejecting by
// these rules, or "".
func (s *Site) RejectWarning(ctx context.Context, rules report.Rules) (string, error) {
	r, err := s.assess(ctx, report.Scope{Period: report.LastDays(report.DefaultDays, time.Now())}, rules)
	if err != nil {
		return fmt.Sprintf("rejected mail cannot be brought back, and `report` cannot say whether that is safe: %v", err), nil
	}
	return r.RejectWarning(), nil
}

func (s *Site) assess(ctx context.Context, scope report.Scope, rules report.Rules) (report.Report, error) {
	live := s.learner.Live()
	// A server of one mailbox may have been taught by its reports alone.
	ready := classify.Ready(live.Pooled().Totals()) || live.Users.Len() == 1 && live.Users.Ready(live.Table) == 1
	return report.Build(ctx, s.history, scope, report.Site{Rules: rules, Ready: ready, Candidate: s.candidateKey()})
}
