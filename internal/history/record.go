package history

import (
	"strings"
	"time"

	"bayesmilter/internal/campaign"
	"bayesmilter/internal/histogram"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// A Record is one verdict, and the mail that it was given on.
type Record struct {
	ID ID `json:"id"`
	policy.Verdict

	QueueID    string   `json:"queue_id"`
	Client     string   `json:"client"`
	Sender     string   `json:"sender"` // of the envelope
	Recipients []string `json:"recipients,omitempty"`

	// These are taken from the document.
	From     string   `json:"from"`
	FromName string   `json:"from_name,omitempty"`
	Subject  string   `json:"subject"`
	Limits   []string `json:"limits,omitempty"`
	Identity [16]byte `json:"-"`

	Features int `json:"features"`
	Unknown  int `json:"unknown_features"`
	SeenOnce int `json:"features_seen_once"`

	Candidate Candidate `json:"candidate,omitzero"`

	// These are filled in on reading.
	Time    time.Time `json:"time"`
	HasText bool      `json:"has_text"`
	Mark    Mark      `json:"lesson,omitzero"` // zero unless [Mark.Known]

	campaign campaign.Sketch
}

// Candidate is the score that the candidate model gave.
type Candidate struct {
	Key   int64   `json:"key"` // tells one candidate from the next; 0 if there was none
	Score float64 `json:"score"`
}

// UnsureMargin is how near the lowest threshold a score is in doubt.
const UnsureMargin = 2.0

// Judged reports whether it was up to the model what became of the mail. Only
// such mail says anything about thresholds or drift.
func (e *Record) Judged() bool {
	switch e.Reason {
	case policy.ByScore, policy.NotReady, policy.BySignals:
		return true
	case policy.RoleRecipient:
		return e.Entry == policy.Entry{} && e.Score < gtubeScore
	}
	return false
}

const gtubeScore = 1000

// Unsure reports whether the score is within [UnsureMargin] of the lowest
// threshold.
func (e *Record) Unsure() bool { return e.Judged() && e.doubt() <= histogram.Tenths(UnsureMargin) }

// doubt is the distance to the lowest threshold in tenths: the less, the more.
func (e *Record) doubt() int {
	d := histogram.Tenths(e.Score) - histogram.Tenths(e.Thresholds.SpamLine())
	return max(d, -d)
}

// ActionsReached returns the actions that the live and the candidate's scores reach.
func (e *Record) ActionsReached() (live, candidate policy.Action) {
	return e.Thresholds.Action(e.Score), e.Thresholds.Action(e.Candidate.Score)
}

func (e *Record) valid() bool {
	return e.Action <= policy.Reject && e.Mode <= policy.Enforce && e.Mark.Label <= model.Spam
}

func (e *Record) compared() bool { return e.Candidate.Key != 0 && e.Judged() }

// A sender chooses how long these are, and must not choose the size of a row.
const (
	maxFieldBytes     = 512
	maxRecipientBytes = 16 << 10
)

// tidy bounds the fields and takes the brackets off the envelope's addresses.
func (e *Record) tidy() {
	address := func(s string) string { return clip(strings.Trim(s, "<>")) }
	e.Sender, e.From, e.Subject, e.QueueID = address(e.Sender), clip(e.From), clip(e.Subject), clip(e.QueueID)
	e.FromName = clip(e.FromName)
	recipients, size := make([]string, 0, len(e.Recipients)), 0
	for _, r := range e.Recipients {
		r = strings.ReplaceAll(address(r), "\n", " ")
		if size += len(r) + 1; size > maxRecipientBytes {
			break
		}
		recipients = append(recipients, r)
	}
	e.Recipients = recipients
}

func clip(s string) string {
	if len(s) <= maxFieldBytes {
		return s
	}
	return strings.Clone(strings.ToValidUTF8(s[:maxFieldBytes], ""))
}
