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
