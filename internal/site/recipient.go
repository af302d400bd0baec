package site

import (
	"time"

	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/milter"
	"bayesmilter/mime"
)

// RecipientCheck returns the milter's check of recipients, or nil while no
// block is carried out.
func (s *Site) RecipientCheck() milter.RecipientCheck {
	if p := s.Policy(); !p.Lists.Blocks() || !p.Enforcing() {
		return nil
	}
	return func(m *milter.Message, recipient string) string {
		p := s.Policy()
		refused, wait := p.CheckRecipient(policy.Input{Client: m.Client, SASL: m.Login, Sender: m.Sender, Recipients: m.Recipients}, recipient)
		switch {
		case wait:
			return policy.Separately
		case refused == nil:
			return ""
		}
		now, envelope := time.Now(), *m
		envelope.Recipients = []string{recipient}
		s.publish(&Mail{ID: history.NewID(now), Time: now, Message: &envelope, Document: new(mime.Document), Verdict: *refused})
		return p.Reply.String()
	}
}

// Scored reports whether a model saw the mail, which one refused at RCPT never had.
func (m *Mail) Scored() bool { return m.Verdict.Model != "" }

// publish logs a verdict and passes it to the watchers.
func (s *Site) publish(mail *Mail) {
	s.logVerdict(mail)
	if mail.Message.QueueID != ProbeQueueID {
		for _, watcher := range s.watchers {
			watcher(mail)
		}
	}
}
