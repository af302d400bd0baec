package site

import (
	"context"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"bayesmilter/internal/learner"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Teaching is one message with its label.
type Teaching struct {
	Label    model.Label
	Document *mime.Document
	User     string // who reports it; "" for an administrator
}

// Learn teaches one message, as an administrator's correction or a user's report.
func (s *Site) Learn(_ context.Context, t Teaching) (learner.Outcome, error) {
	if t.Document == nil || t.Label > model.Spam {
		return "", errors.New("a lesson needs a message and a label")
	}
	teacher := model.Teacher{Role: model.ByAdmin}
	if t.User != "" {
		if err := checkUser(t.User); err != nil {
			return "", err
		}
		teacher = model.Teacher{Role: model.ByUser, User: t.User}
	}
	outcome, err := s.learner.Learn(teacher, t.Label, t.Document)
	if err == nil && s.access == Serve {
		s.log.Info("lesson", "label", t.Label, "teacher", teacher, "outcome", outcome)
	}
	return outcome, err
}

// Report is [Site.Learn] for callers who may speak for users only.
func (s *Site) Report(ctx context.Context, t Teaching) (learner.Outcome, error) {
	if t.User == "" {
		return "", errors.New("this socket takes only users' reports: add --user NAME")
	}
	return s.Learn(ctx, t)
}

func checkUser(name string) error {
	const longestAddress = 254
	if len(name) > longestAddress || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return errors.New("a user's name must be one line of at most 254 bytes")
	}
	return nil
}

// Forget takes back the lesson for a message.
func (s *Site) Forget(_ context.Context, id model.Identity) (learner.Outcome, error) {
	outcome, err := s.learner.Forget(id)
	if err == nil && s.access == Serve {
		s.log.Info("forget", "outcome", outcome)
	}
	return outcome, err
}

// ForgetUser forgets all of a user's reports, and counts them.
func (s *Site) ForgetUser(_ context.Context, user string) (int, error) {
	n, err := s.learner.ForgetUser(user)
	if err == nil && s.access == Serve {
		s.log.Info("forget", "user", user, "reports", n)
	}
	return n, err
}

// Stage stores documents for a later [Site.Import].
func (s *Site) Stage(_ context.Context, docs []*mime.Document) ([]learner.Staged, error) {
	return s.learner.Stage(docs)
}

// An Import is staged messages to teach in bulk.
type Import struct {
	Messages  []learner.Staged
	Role      model.Role
	Candidate bool
}

// Import teaches staged messages.
func (s *Site) Import(ctx context.Context, i Import) (learner.Result, error) {
	return s.logged(s.learner.Import(ctx, model.Teacher{Role: i.Role}, i.Messages, i.Candidate))
}

// Progress tells how far an import, retrain or rollback has come.
func (s *Site) Progress(context.Context, None) (learner.Progress, error) {
	return s.learner.Progress(), nil
}

// A Note is a small value that a command keeps in the state between runs.
type Note struct{ Key, Value string }

// Note returns the value of the note with a key, or "".
func (s *Site) Note(_ context.Context, key string) (value string, err error) {
	err = s.learner.Store().View(func(v *model.View) error {
		value, err = v.Note(key)
		return err
	})
	return value, err
}

// SetNote stores a note durably.
func (s *Site) SetNote(_ context.Context, n Note) (None, error) {
	return None{}, s.learner.Store().Update(func(tx *model.Tx) error { return tx.SetNote(n.Key, n.Value) })
}
