package eval

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"bayesmilter/classify"
	"bayesmilter/model"
)

// modelsAtOnce bounds memory on machines with many cores: every model has a
// table of its own.
const modelsAtOnce = 2

// holdOut trains a model for each fold and tests it on what it has not seen.
func (e *evaluation) holdOut(ctx context.Context) ([]*trial, error) {
	switch hasDates := dated(e.sources); {
	case e.Split == Auto && hasDates:
		e.Split = ByTime
	case e.Split == Auto:
		e.Split = Random
		e.note("The messages have no dates, so the split is random. If they are listed oldest first, --split time is the harder and fairer test.")
	case e.Split == ByTime && !hasDates:
		e.note("The messages have no dates, so each class was taken to be listed oldest first.")
	}
	r := e.result
	r.Method, r.Description = string(e.Split), e.describeSplit()

	var messages run
	messages, r.Duplicates, r.Conflicts = dropDuplicates(timeline(e.sources))
	folds, note, err := divide(messages, e.Options)
	if err != nil {
		if r.Conflicts > 0 {
			err = fmt.Errorf("%w (%s were dropped for being listed as both spam and ham)", err, count(r.Conflicts))
		}
		return nil, err
	}
	if note != "" {
		r.Notes = append(r.Notes, note)
	}

	for _, f := range folds {
		e.meter.lessons.Add(int64(len(f.train)))
	}
	trials := make([]*trial, len(folds))
	var group errgroup.Group
	group.SetLimit(modelsAtOnce)
	for i, f := range slices.Backward(folds) { // the longest first
		group.Go(func() error {
			trials[i] = e.runFold(ctx, f)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil || !e.Compare {
		return trials, err
	}
	return trials, e.compare(ctx, func(w weighting) []Row { return textbookHeldOut(ctx, w, folds) })
}

// runFold teaches in the order that the train command would.
func (e *evaluation) runFold(ctx context.Context, f fold) *trial {
	keys := make([]classify.Key, len(f.train))
	for i, s := range f.train {
		keys[i] = classify.Key{Identity: s.identity, Label: s.label, Sent: s.sent}
	}
	t := &trial{}
	table := model.NewTable()
	var features classify.Features
	for _, i := range classify.Order(keys) {
		if ctx.Err() != nil {
			return nil
		}
		s := f.train[i]
		features = s.unpack(features)
		e.teach(t, table, s, features, s.label, true)
	}
	t.tests = e.testAll(table, f.test)
	t.training = rowsOf(e.testAll(table, f.train))
	return t
}

func (e *evaluation) testAll(table *model.Table, messages run) []test {
	tests := make([]test, len(messages))
	cores := runtime.GOMAXPROCS(0)
	var workers sync.WaitGroup
	for core := range cores {
		workers.Go(func() {
			var features classify.Features
			for i := core * len(messages) / cores; i < (core+1)*len(messages)/cores; i++ {
				features = messages[i].unpack(features)
				tests[i] = e.testAgainst(table, messages[i], features)
			}
		})
	}
	workers.Wait()
	return tests
}

func (e *evaluation) summariseFolds(trials []*trial) {
	r := e.result
	var rows []Row
	for _, t := range trials {
		rows = append(rows, t.training...)
		if len(trials) > 1 {
			r.Folds = append(r.Folds, FoldFigures{t.taught(), rank(rowsOf(t.tests)).figures(e.Tag)})
		}
	}
	own := rank(rows).figures(e.Tag)
	r.Training = &Training{Figures: own, GapF1: own.F1 - r.F1, GapROCA: r.ROCA - own.ROCA}
}

func (e *evaluation) describeSplit() string {
	how := fmt.Sprintf("drawn at random from each class (seed %d)", e.Seed)
	if e.Split == BySender || e.Split == BySubject {
		how = fmt.Sprintf("with no %s on both sides (seed %d)", e.Split, e.Seed)
	}
	switch {
	case e.Split == ByTime && e.Folds > 1:
		return fmt.Sprintf("%d rolling folds: each was tested on a model trained on all the mail before it.", e.Folds)
	case e.Split == ByTime:
		return fmt.Sprintf("Trained on the older %v and tested on the newer %v.", 1-e.TestShare, e.TestShare)
	case e.Folds > 1:
		return fmt.Sprintf("%d folds, %s: each was tested on a model trained on the others.", e.Folds, how)
	}
	return fmt.Sprintf("Trained on %v and tested on the other %v, %s.", 1-e.TestShare, e.TestShare, how)
}
