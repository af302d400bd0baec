package console

import (
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/model"
)

// A message is a verdict from history, with its mail as the model reads it now.
type message struct {
	Root    string // of the session, for links
	Entry   history.Record
	Reading *reading // nil if no text was kept
}

// Rescored reports whether the model has changed its mind since the verdict.
func (m message) Rescored() bool {
	return m.Reading != nil && policy.Round(m.Reading.Score) != m.Entry.Score
}

func (v *visit) messageNamed(name string) (m message, err error) {
	m.Root = v.root
	recorded, err := v.site.Verdict(v.ctx, name)
	if m.Entry = recorded.Record; err == nil && recorded.Document != nil {
		m.Reading, err = v.read(recorded.Document)
	}
	return m, err
}

type messagePage struct {
	frame
	Message message
}

func (v *visit) message() error {
	m, err := v.messageNamed(v.r.PathValue("id"))
	if err != nil {
		return err
	}
	return render(v, "message", messagePage{v.frame(v.T("Message")), m})
}

// teach is the commands learn and forget.
func (v *visit) teach() error {
	recorded, err := v.site.Verdict(v.ctx, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	back := "/history/" + recorded.Record.ID.String()
	if v.field("label") == "forget" {
		_, err := v.site.Forget(v.ctx, recorded.Record.Identity)
		return v.done(back, v.T("The lesson is forgotten."), err)
	}
	label, err := model.ParseLabel(v.field("label"))
	if err != nil {
		return errBadForm
	}
	if recorded.Document == nil {
		return history.ErrNoText
	}
	_, err = v.site.Learn(v.ctx, site.Teaching{Label: label, Document: recorded.Document})
	return v.done(back, v.learned(label), err)
}

func (l *language) learned(label model.Label) string {
	if label == model.Spam {
		return l.T("Learned as spam.")
	}
	return l.T("Learned as ham.")
}
