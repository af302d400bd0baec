package mailstore

import (
	"context"
	"fmt"
	"slices"

	"bayesmilter/internal/corpus"
	"bayesmilter/internal/eval"
)

// How many messages of each class the accuracy is measured on.
const (
	fewestMeasured = 10
	mostMeasured   = 2500
)

// Accuracy says what to expect of a model of the sample. A run that finds little
// new mail says nothing, since the earlier figures stand.
func (s *Store) Accuracy(ctx context.Context) (string, error) {
	if !s.firstReading {
		return "", nil
	}
	hams, spams := spread(s.fresh(ham), mostMeasured), spread(s.fresh(spam), mostMeasured)
	if min(len(hams), len(spams)) < fewestMeasured {
		return fmt.Sprintf("The accuracy to expect is unknown: measuring it takes %d messages of each class.", fewestMeasured), nil
	}
	tag := s.cfg.Policy.Thresholds.SpamLine()
	r, err := eval.Run(ctx, eval.Options{
		Mail:     corpus.ReadStored(ctx, slices.Concat(hams, spams), s.reading),
		Features: s.cfg.Features, Starter: true, Tag: tag, Split: eval.Auto, Folds: 1, TestShare: 0.2, Seed: 1,
	}, new(eval.Meter))
	if err != nil { // as when most of the messages are copies of one
		return fmt.Sprintf("The accuracy to expect is unknown: %v.", err), ctx.Err()
	}
	c := r.Confusion
	return fmt.Sprintf("Accuracy to expect at a score of %g: %s of spam caught (%d of %d), and %s of good mail tagged (%d of %d).\n"+
		"That is from a trial that learned %d of these messages, and was tested on others.",
		tag, c.Caught().Percent(), c.SpamCaught, r.Messages.Spam, c.Lost().Percent(), c.HamLost, r.Messages.Ham,
		r.Taught.Ham+r.Taught.Spam), nil
}
