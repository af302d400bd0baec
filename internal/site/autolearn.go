package site

import (
	"context"
	"errors"
	"time"

	"bayesmilter/internal/history"
	"bayesmilter/internal/signals"
	"bayesmilter/model"
)

// autoLearnBatch bounds one run, so that a flood of spam cannot crowd people's
// lessons out of the store overnight.
const autoLearnBatch = 100

// autoLearn teaches as spam the tagged mail that nobody has disputed, if the
// config asks for that.
func (s *Site) autoLearn(ctx context.Context) {
	days := s.Config().Learning.AutoLearnDays
	if days == 0 {
		return
	}
	learned, err := s.learnUndisputed(ctx, s.learner.Believed().AddDate(0, 0, -days))
	if err != nil && ctx.Err() == nil {
		s.log.Warn("undisputed mail could not be learned", "error", err)
	}
	if learned > 0 {
		s.log.Info("learned undisputed mail as spam", "messages", learned)
	}
}

func (s *Site) learnUndisputed(ctx context.Context, before time.Time) (learned int, _ error) {
	entries, err := s.history.Undisputed(ctx, before, autoLearnBatch)
	if err != nil {
		return 0, err
	}
	for _, e := range entries {
		doc, err := s.keptText(ctx, e.ID)
		if errors.Is(err, history.ErrNoText) || errors.Is(err, history.ErrNotFound) {
			continue // it expired just now
		} else if err != nil {
			return learned, err
		}
		// Any lesson at all, even one taken back, outweighs the filter's guess. And
		// what one user's reports tagged must not reach the others this way, nor
		// may a forgery that signals tagged teach its victim's words as spam.
		taught, err := s.learner.EverTaught(e.Identity)
		if err == nil && !taught && e.Score-e.Own-signals.Sum(e.Signals) >= e.Thresholds.SpamLine() {
			if _, err = s.learner.Learn(model.Teacher{Role: model.ByFilter}, model.Spam, doc); err == nil {
				learned++
			}
		}
		if err != nil {
			return learned, err
		}
		s.history.Mark(e.Identity, history.Mark{Source: history.Automatic, Label: model.Spam, Time: time.Now()})
	}
	return learned, nil
}
