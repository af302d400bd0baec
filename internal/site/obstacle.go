package site

import (
	"context"
	"fmt"
	"slices"

	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Cause is why a correction leaves a verdict as it was.
type Cause string

// The causes.
const (
	ListDecides    Cause = "list"
	GTUBEDecides   Cause = "gtube"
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
	case WeightIsCapped:
		return fmt.Sprintf("it still scores %s, as one lesson can count for only so much; `explain` shows why, and `lists` can decide by sender", policy.FormatScore(o.Score))
	}
	return ""
}

// Obstacle looks at a message after [Site.Learn] has corrected it.
func (s *Site) Obstacle(ctx context.Context, t Teaching) (Obstacle, error) {
	verdicts, err := s.Scan(ctx, []*mime.Document{t.Document})
	if err != nil {
		return Obstacle{}, err
	}
	v, spam := verdicts[0], t.Label == model.Spam
	o := Obstacle{Score: v.Score, Entry: v.Entry}
	if entry, listed := s.lastListed(ctx, t.Document); listed {
		o.Entry = entry
	}
	switch {
	case o.Entry != (policy.Entry{}):
		if (o.Entry.List == policy.Block) != spam {
			o.Cause = ListDecides
		}
	case (v.Score >= v.Thresholds.SpamLine()) == spam:
	case v.Reason == policy.ByGTUBE:
		o.Cause = GTUBEDecides
	default:
		o.Cause = WeightIsCapped
	}
	return o, nil
}

// lastListed returns the entry that decided a message's last verdict, if it still
// stands. The document alone shows neither the client nor the envelope.
func (s *Site) lastListed(ctx context.Context, doc *mime.Document) (policy.Entry, bool) {
	last, err := s.history.Search(ctx, history.Query{Identity: doc.Identity, Limit: 1})
	if err != nil || len(last.Records) == 0 { // history may be off
		return policy.Entry{}, false
	}
	entry := last.Records[0].Entry
	return entry, slices.Contains(s.Policy().Lists.Entries(), entry)
}
