package site

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"time"

	"bayesmilter/internal/history"
	"bayesmilter/internal/personal"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/sender"
	"bayesmilter/internal/signals"
	"bayesmilter/internal/verdictheader"
	"bayesmilter/milter"
	"bayesmilter/mime"
)

// ProbeQueueID marks a test mail, which gets its verdict like any other but is
// neither recorded nor counted. No sender can claim it: Postfix makes the queue
// IDs, and none of them has an O.
const ProbeQueueID = "DOCTOR"

// hostname goes into the verdict header, which does without one that is unknown.
var hostname, _ = os.Hostname()

// A Mail is a message that has passed the milter, with its verdict.
type Mail struct {
	ID       history.ID
	Time     time.Time
	Took     time.Duration // from the end of the message to the verdict
	Message  *milter.Message
	Document *mime.Document
	Result   personal.Result
	Verdict  policy.Verdict

	// Candidate is what the candidate model would have decided, if there is one.
	Candidate *policy.Verdict
}

// Watch has every mail but a probe passed to watcher, on the mail's
// path. Call it before mail flows.
func (s *Site) Watch(watcher func(*Mail)) { s.watchers = append(s.watchers, watcher) }

// Filter is the site's [milter.Filter].
func (s *Site) Filter(m *milter.Message) milter.Scan {
	p := s.Policy()
	unscored := p.Decide(policy.Input{Failed: true, Client: m.Client, SASL: m.Login, Recipients: m.Recipients})
	if !unscored.Filtered() {
		header := sender.NewHeaderReader(s.Config().Reading)
		return milter.Scan{Content: header, Respond: func() (milter.Response, error) {
			s.noteOutgoing(m, header.Document())
			s.log.Info("not filtered", "queue_id", m.QueueID, "action", policy.None, "mode", unscored.Mode, "reason", unscored.Reason)
			return milter.Response{}, nil
		}}
	}
	reading := s.Config().Reading
	reading.Arriving = true
	parser := mime.NewParser(reading)
	return milter.Scan{
		Remove:  p.Marks(unscored, verdictheader.Value{}).Remove,
		Content: parser,
		Respond: func() (milter.Response, error) {
			mail := &Mail{Time: time.Now(), Message: m}
			mail.Document = parser.Document()
			s.score(p, mail)
			s.publish(mail)
			return response(p, mail), nil
		},
	}
}

func (s *Site) score(p *policy.Policy, mail *Mail) {
	s.learner.NoteMail(mail.Time)
	m, live, to := mail.Message, s.learner.Live(), audience(p, mail.Message.Recipients)
	in := policy.Input{Client: m.Client, Sender: m.Sender, Recipients: m.Recipients, AuthResults: m.AuthResults}
	mail.ID, mail.Result = history.NewID(mail.Time), live.Judge(mail.Document, to)
	mail.Result.Ready = mail.Result.Ready && !s.senders.loading.Load() // a known sender would be taken for a stranger
	who := s.examine(p, mail.Document, in)
	mail.Verdict = decide(p, live, who, mail.Result, in)
	if c := s.learner.Candidate(); c != nil {
		verdict := decide(p, c, who, c.Judge(mail.Document, to), in)
		mail.Candidate = &verdict
	}
	if m.QueueID != ProbeQueueID {
		who.Remember(mail.Result.Score - mail.Result.Own)
	}
	mail.Took = time.Since(mail.Time)
}

func (s *Site) logVerdict(mail *Mail) {
	attrs := append(make([]slog.Attr, 0, 10),
		slog.String("queue_id", mail.Message.QueueID),
		slog.String("score", policy.FormatScore(mail.Verdict.Score)),
		slog.String("action", mail.Verdict.Action.String()),
		slog.String("mode", mail.Verdict.Mode.String()),
		slog.String("id", mail.ID.String()),
		slog.String("client", clientOf(mail.Message)),
		slog.String("sender", mail.Message.Sender),
		slog.String("recipients", strings.Join(mail.Message.Recipients, ",")))
	if mail.Verdict.Reason != policy.ByScore {
		attrs = append(attrs, slog.String("reason", string(mail.Verdict.Reason)))
	}
	if len(mail.Verdict.Signals) > 0 {
		attrs = append(attrs, slog.String("signals", signals.List(mail.Verdict.Signals)))
	}
	if len(mail.Document.Limits) > 0 {
		attrs = append(attrs, slog.String("limits", strings.Join(mail.Document.Limits, ",")))
	}
	s.log.LogAttrs(context.Background(), slog.LevelInfo, "verdict", attrs...)
}

// clientOf returns the client's address, or "" if Postfix did not know it.
func clientOf(m *milter.Message) string {
	if !m.Client.IsValid() {
		return ""
	}
	return m.Client.String()
}

func response(p *policy.Policy, mail *Mail) milter.Response {
	if mail.Verdict.Applied() == policy.Reject {
		return milter.Response{Reject: p.Reply.String()}
	}
	marks := p.Marks(mail.Verdict, verdictheader.Value{Hops: mail.Message.Hops, Auth: mail.Message.AuthCount, ID: mail.ID.String(), Host: hostname, Limits: mail.Document.Limits})
	r := milter.Response{
		Add:        make([]milter.Header, len(marks.Add)),
		SubjectTag: marks.SubjectTag,
		Quarantine: mail.Verdict.Applied() == policy.Quarantine,
	}
	for i, h := range marks.Add {
		r.Add[i] = milter.Header(h)
	}
	return r
}
