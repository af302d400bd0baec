package site

import (
	"context"
	"fmt"
	"slices"

	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/signals"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Cause is why a correction leaves a verdict as it was.
type Cause string

// The causes.
const (
	ListDecides    Cause = "list"
	GTUBEDecides   Cause = "gtube"
	SignalsDecide  Cause = "signals"
	WeightIsCapped Cause = "cap"
)

// An Obstacle keeps the next copy of a corrected message from the verdict that
// its label asks for.
type Obstacle struct {
	Cause Cause // "" if there is none
	Score float64
	Entry policy.Entry // if a list decides
}

// String says it in English.
func (o Obstacle) String() string {
	switch o.Cause {
	case ListDecides:
		return fmt.Sprintf("the verdict stays, as %s is on the %s list; `lists remove` takes it off", o.Entry.Match, o.Entry.List)
	case GTUBEDecides:
		return "the verdict stays, as it holds the GTUBE test string, which no lesson outweighs"
	case SignalsDecide:
		return fmt.Sprintf("it still scores %s, because of signals, which no lesson changes; `explain` names them, and [signals] has their weights", policy.FormatScore(o.Score))
	case WeightIsCapped:
		return fmt.Sprintf("it still scores %s, as one lesson can count for only so much; `explain` shows why, and `lists` can decide by sender", policy.FormatScore(o.Score))
	}
	return ""
}

// Obstacle looks at a message after [Site.Learn] has corrected it.
func (s *Site) Obstacle(ctx context.Context, t Teaching) (Obstacle, error) {
	// The document alone shows neither the client nor the envelope. History may be off.
	var last history.Record
	if found, err := s.history.Search(ctx, history.Query{Identity: t.Document.Identity, Limit: 1}); err == nil && len(found.Records) > 0 {
		last = found.Records[0]
	}
	verdicts, err := s.Scan(ctx, Scanning{[]*mime.Document{t.Document}, last.Recipients})
	if err != nil {
		return Obstacle{}, err
	}
	v, spam := verdicts[0], t.Label == model.Spam
	o := Obstacle{Score: v.Score, Entry: v.Entry}
	if last.Reason == policy.ByList && slices.Contains(s.Policy().Lists.Entries(), last.Entry) {
		o.Entry = last.Entry
	}
	switch {
	case o.Entry != (policy.Entry{}):
		if (o.Entry.List == policy.Block) != spam {
			o.Cause = ListDecides
		}
	case (v.Score >= v.Thresholds.SpamLine()) == spam:
	case v.Reason == policy.ByGTUBE:
		o.Cause = GTUBEDecides
	case slices.ContainsFunc(v.Signals, func(signal signals.Signal) bool { return (signal.Weight > 0) != spam }):
		o.Cause = SignalsDecide
	default:
		o.Cause = WeightIsCapped
	}
	return o, nil
}
