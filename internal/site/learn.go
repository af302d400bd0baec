package site

import (
	"context"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Teaching is one message with its label.
type Teaching struct {
	Label    model.Label
	Document *mime.Document
	User     string        // who reports it; "" for an administrator
	Delivery mime.Delivery // of the reported copy, which an encoded document lacks
}

// Learn teaches one message, as an administrator's correction or a user's report.
func (s *Site) Learn(ctx context.Context, t Teaching) (learner.Outcome, error) {
	return s.learn(ctx, t, true)
}

// Report is [Site.Learn] for callers who may speak for users only, and whose
// copies of mail are as the users left them.
func (s *Site) Report(ctx context.Context, t Teaching) (learner.Outcome, error) {
	if t.User == "" {
		return "", errors.New("this socket takes only users' reports: add --user NAME")
	}
	return s.learn(ctx, t, false)
}

func (s *Site) learn(ctx context.Context, t Teaching, trusted bool) (learner.Outcome, error) {
	if t.Document == nil || t.Label > model.Spam {
		return "", errors.New("a lesson needs a message and a label")
	}
	teacher, doc := model.Teacher{Role: model.ByAdmin}, *t.Document
	if t.User != "" {
		if err := checkUser(t.User); err != nil {
			return "", err
		}
		teacher, doc.Delivery = model.Teacher{Role: model.ByUser, User: t.User}, t.Delivery
		if s.deliveredToOther(teacher.Owner(), t.Delivery) {
			doc.Delivery = mime.Delivery{}
		} else if _, err := history.ParseID(t.Delivery.VerdictID); err != nil {
			doc.Delivery.VerdictID = ""
		}
	}
	outcome, err := s.learner.Learn(teacher, t.Label, &doc)
	if err == nil && t.User != "" {
		err = s.noteAddresses(ctx, model.Key{Identity: doc.Identity, Owner: teacher.Owner()}, doc.Delivery, trusted)
	}
	if err == nil && s.access == Serve {
		s.log.Info("lesson", "label", t.Label, "teacher", teacher, "outcome", outcome)
	}
	return outcome, err
}

func checkUser(name string) error {
	const longestAddress = 254
	if len(name) > longestAddress || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return errors.New("a user's name must be one line of at most 254 bytes")
	}
	return nil
}

// Forget takes back the lesson for a message.
func (s *Site) Forget(ctx context.Context, id model.Identity) (learner.Outcome, error) {
	return s.learner.Forget(ctx, learner.Forgetting{Identity: id})
}

// ForgetUser forgets all of a user's reports, and counts them.
func (s *Site) ForgetUser(ctx context.Context, user string) (int, error) {
	return s.learner.ForgetUser(ctx, user)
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
