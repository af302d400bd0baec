package eval

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// compare measures each textbook learner. The function given takes a learner
// through the evaluation's lessons and tests, and returns the scores.
func (e *evaluation) compare(ctx context.Context, scores func(weighting) []Row) error {
	e.result.Baselines = make([]Baseline, len(weightings()))
	var group errgroup.Group
	group.SetLimit(modelsAtOnce)
	for i, w := range weightings() {
		group.Go(func() error {
			rows := scores(w)
			if ctx.Err() == nil {
				r := rank(rows[e.Skip:])
				likelierSpam := r.confusion(0, func(score, even float64) bool { return score > even })
				e.result.Baselines[i] = Baseline{string(w), r.figuresWith(likelierSpam), r}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// textbookOnline gives a textbook learner the lessons that our model had, each
// when our model had it. A lesson's TF-IDF uses the frequencies known by then.
func textbookOnline(ctx context.Context, w weighting, t *trial) (rows []Row) {
	learner := newTextbook(w)
	for _, scored := range t.tests {
		if ctx.Err() != nil {
			break
		}
		for _, l := range t.lessons[learner.fitted:scored.taught] {
			learner.fit(l.features)
			learner.learn(l.features, l.taughtAs)
		}
		rows = append(rows, Row{scored.label, learner.score(scored.features)})
	}
	return rows
}

// textbookHeldOut fits and trains on each fold's training part alone.
func textbookHeldOut(ctx context.Context, w weighting, folds []fold) (rows []Row) {
	for _, f := range folds {
		if ctx.Err() != nil {
			break
		}
		learner := newTextbook(w)
		for _, s := range f.train {
			learner.fit(s.features)
		}
		for _, s := range f.train {
			learner.learn(s.features, s.label)
		}
		for _, s := range f.test {
			rows = append(rows, Row{s.label, learner.score(s.features)})
		}
	}
	return rows
}
