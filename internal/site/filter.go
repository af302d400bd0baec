package site

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"bayesmilter/classify"
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/milter"
	"bayesmilter/mime"
)

// ProbeQueueID marks a test mail, which gets its verdict like any other but is
// neither recorded nor counted. No sender can claim it: Postfix makes the queue
// IDs, and none of them has an O.
const ProbeQueueID = "DOCTOR"

// A Judgement is all that is known of a message once the milter has decided.
type Judgement struct {
	ID       history.ID
	Time     time.Time
	Took     time.Duration // from the end of the message to the verdict
	Message  *milter.Message
	Document *mime.Document
	Model    string
	Result   classify.Result
	Verdict  policy.Verdict

	// Candidate is what the candidate model would have decided, if there is one.
	Candidate *policy.Verdict
}

// Watch has every judgement but a probe's passed to watcher, on the mail's
// path. Call it before mail flows.
func (s *Site) Watch(watcher func(*Judgement)) { s.watchers = append(s.watchers, watcher) }

// Filter is the site's [milter.Filter].
func (s *Site) Filter(m *milter.Message) milter.Scan {
	p := s.Policy()
	unscored := p.Decide(policy.Input{Failed: true, Client: m.Client, SASL: m.Login, Recipients: m.Recipients})
	if !unscored.Filtered() {
		return milter.Scan{Decide: func() (milter.Decision, error) {
			s.log.Info("not filtered", "queue_id", m.QueueID, "action", policy.None, "mode", unscored.Mode, "reason", unscored.Reason)
			return milter.Decision{}, nil
		}}
	}
	reading := s.Config().Reading
	reading.Arriving = true
	parser := mime.NewParser(reading)
	return milter.Scan{
		Remove:  p.Marks(unscored, policy.Trace{}).Remove,
		Content: parser,
		Decide: func() (milter.Decision, error) {
			j := &Judgement{Time: time.Now(), Message: m}
			j.Document = parser.Document()
			s.judge(p, j)
			s.logJudgement(j)
			if m.QueueID != ProbeQueueID {
				for _, watcher := range s.watchers {
					watcher(j)
				}
			}
			return decision(p, j), nil
		},
	}
}

func (s *Site) judge(p *policy.Policy, j *Judgement) {
	s.learner.NoteMail(j.Time)
	m, live := j.Message, s.learner.Live()
	in := policy.Input{Client: m.Client, Sender: m.Sender, Recipients: m.Recipients, AuthResults: m.AuthResults}
	j.ID, j.Model, j.Result = history.NewID(j.Time), live.Name(), live.Classifier.Judge(live.Table, j.Document)
	j.Verdict = decide(p, live, j.Document, j.Result, in)
	if c := s.learner.Candidate(); c != nil {
		verdict := decide(p, c, j.Document, c.Classifier.Judge(c.Table, j.Document), in)
		j.Candidate = &verdict
	}
	j.Took = time.Since(j.Time)
}

func (s *Site) logJudgement(j *Judgement) {
	attrs := append(make([]slog.Attr, 0, 8),
		slog.String("queue_id", j.Message.QueueID),
		slog.String("score", policy.FormatScore(j.Verdict.Score)),
		slog.String("action", j.Verdict.Action.String()),
		slog.String("mode", j.Verdict.Mode.String()),
		slog.String("id", j.ID.String()))
	if j.Verdict.Reason != policy.ByScore {
		attrs = append(attrs, slog.String("reason", string(j.Verdict.Reason)))
	}
	if len(j.Document.Limits) > 0 {
		attrs = append(attrs, slog.String("limits", strings.Join(j.Document.Limits, ",")))
	}
	s.log.LogAttrs(context.Background(), slog.LevelInfo, "verdict", attrs...)
}

func decision(p *policy.Policy, j *Judgement) milter.Decision {
	if j.Verdict.Applied() == policy.Reject {
		return milter.Decision{Reject: p.Reply.String()}
	}
	marks := p.Marks(j.Verdict, policy.Trace{Model: j.Model, Hops: j.Message.Hops, ID: j.ID.String(), Limits: j.Document.Limits})
	d := milter.Decision{
		Add:        make([]milter.Header, len(marks.Add)),
		SubjectTag: marks.SubjectTag,
		Quarantine: j.Verdict.Applied() == policy.Quarantine,
	}
	for i, h := range marks.Add {
		d.Add[i] = milter.Header(h)
	}
	return d
}
