package console

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"

	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A message is a verdict from history, with its mail as the model reads it now.
type message struct {
	Frame   *frame // of the page that shows it
	Entry   history.Record
	Reading *reading // nil if no text was kept
	Lessons learner.Lessons
}

// Rescored reports whether the model has changed its mind since the verdict.
func (m message) Rescored() bool {
	return m.Reading != nil && !m.Entry.ID.IsZero() && policy.Round(m.Reading.Score) != m.Entry.Score
}

// unread reports whether a mail was refused at RCPT, before it was sent.
func unread(r history.Record) bool { return r.Model == "" && r.Reason == policy.ByList }

// messageOf takes a nil document for one that was not kept.
func (v *visit) messageOf(r history.Record, doc *mime.Document) (m message, err error) {
	m.Entry = r
	if m.Lessons, err = v.site.Learner().LessonsOn(v.ctx, r.Identity); err == nil && doc != nil && !unread(r) {
		recipients := r.Recipients
		if r.ID.IsZero() { // a report without a verdict, which has its score for the others
			recipients = nil
		}
		m.Reading, err = v.read(doc, recipients)
	}
	return m, err
}

type messagePage struct {
	frame
	Message message
}

func (v *visit) message() error {
	recorded, err := v.site.Verdict(v.ctx, v.r.PathValue("id"))
	if errors.Is(err, history.ErrShared) {
		return v.redirect("/history?" + url.Values{"find": {v.r.PathValue("id")}}.Encode())
	}
	if err != nil {
		return err
	}
	m, err := v.messageOf(recorded.Record, recorded.Document)
	if err != nil {
		return err
	}
	page := messagePage{v.frame(v.T("Message")), m}
	page.Message.Frame = &page.frame
	return render(v, "message", page)
}

// teach is the commands learn and forget.
func (v *visit) teach() error {
	recorded, err := v.site.Verdict(v.ctx, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	here := v.hereOr("/history/" + recorded.ID.String())
	if v.field("label") == "forget" {
		return v.forget(here, recorded.Identity)
	}
	label, err := model.ParseLabel(v.field("label"))
	if err != nil {
		return errBadForm
	}
	if recorded.Document != nil {
		return v.correct(here, label, recorded.Document)
	}
	u, err := v.uploaded()
	if err != nil || u == nil {
		return v.done(here, "", cmp.Or(err, history.ErrNoText))
	}
	if doc := u.find(recorded.Identity); doc != nil {
		return v.correct(here, label, doc)
	}
	v.session.notify(notice{Text: v.T("The file is not the mail of that verdict, so nothing was learned. You can look at it and teach it here."), Bad: true})
	return v.showUpload(u, "")
}

// forget takes back only the lesson that the page showed.
func (v *visit) forget(here string, id model.Identity) error {
	seen, err := strconv.ParseInt(v.field("lesson"), 10, 64)
	if err != nil || seen == 0 {
		return errBadForm
	}
	outcome, err := v.site.Learner().Forget(v.ctx, learner.Forgetting{Identity: id, Seen: model.Clock(seen)})
	if outcome == learner.Reverted {
		return v.done(here, v.T("The correction is forgotten, and what was taught before it counts again."), err)
	}
	return v.done(here, v.T("The lesson is forgotten."), err)
}

// correct teaches a message as an administrator, and says what came of it.
func (v *visit) correct(here string, label model.Label, doc *mime.Document) error {
	t := site.Teaching{Label: label, Document: doc}
	if _, err := v.site.Learn(v.ctx, t); err != nil {
		return v.done(here, "", err)
	}
	n := notice{Text: v.learned(label)}
	// The lesson is stored, so a failure to look is no error.
	if obstacle, err := v.site.Obstacle(v.ctx, t); err == nil && obstacle.Cause != "" {
		n = notice{Text: v.T("%s %s", n.Text, v.obstacle(obstacle)), Warning: true}
	}
	v.session.notify(n)
	return v.redirect(here)
}

func (l *language) learned(label model.Label) string {
	if label == model.Spam {
		return l.T("Learned as spam.")
	}
	return l.T("Learned as ham.")
}

func (l *language) obstacle(o site.Obstacle) string {
	switch o.Cause {
	case site.ListDecides:
		return l.T("But the verdict stays while %s is on the list “%s”.", o.Entry.Match, l.list(o.Entry.List))
	case site.SignalsDecide:
		return l.T("But it still scores %s, because of signals, which no lesson changes. Their weights are under `[signals]` in the config.", policy.FormatScore(o.Score))
	case site.GTUBEDecides:
		return l.T("But the verdict stays: no lesson outweighs the GTUBE test string.")
	}
	return l.T("But it still scores %s, as one lesson can count for only so much. Teach more like it, or put its sender on a list.", policy.FormatScore(o.Score))
}
