package learner

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"bayesmilter/classify"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// Progress is how far bulk work has come. It is zero when there is none.
type Progress struct{ Done, Total int64 }

type progress struct {
	done  atomic.Int64
	total int64
}

// Progress returns how far the bulk work under way has come.
func (l *Learner) Progress(context.Context, None) (Progress, error) {
	if p := l.progress.Load(); p != nil {
		return Progress{p.done.Load(), p.total}, nil
	}
	return Progress{}, nil
}

// A tokenisedAs is a lesson with its document and features, which are slots or terms.
type tokenisedAs[F any] struct {
	model.Lesson
	document *mime.Document
	features F
}

type tokenised tokenisedAs[classify.Features]

func (t tokenised) delta() model.Delta { return t.Delta(t.features.Slots) }

// walk visits the draft's lessons with their features.
func (l *Learner) walk(ctx context.Context, d *draft, lessons []*model.Lesson, visit func(tokenised)) (err error) {
	d.Table.Privately(func() {
		err = walk(ctx, l, d.view, d.Classifier.Features, lessons, func(t tokenisedAs[classify.Features]) { visit(tokenised(t)) })
	})
	return err
}

// walk visits lessons in order. Their documents are read and tokenised ahead,
// on other processors.
func walk[F any](ctx context.Context, l *Learner, v *model.View, tokenise func(*mime.Document) F, lessons []*model.Lesson, visit func(tokenisedAs[F])) error {
	p := &progress{total: int64(len(lessons))}
	l.progress.Store(p)
	defer l.progress.Store(nil)
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan chan []tokenisedAs[F], runtime.GOMAXPROCS(0)+1)
	group.Go(func() error {
		defer close(batches)
		for batch := range slices.Chunk(lessons, batchSize/2) {
			read := make([]tokenisedAs[F], len(batch))
			for i, lesson := range batch {
				doc, err := readDocument(v, lesson.Document)
				if err != nil {
					return err
				}
				read[i] = tokenisedAs[F]{Lesson: *lesson, document: doc}
			}
			done := make(chan []tokenisedAs[F], 1)
			select {
			case batches <- done:
			case <-ctx.Done():
				return ctx.Err()
			}
			group.Go(func() error {
				for i := range read {
					read[i].features = tokenise(read[i].document)
					l.pace.giveWay()
				}
				done <- read
				return nil
			})
		}
		return nil
	})
	for done := range batches {
		for _, r := range <-done {
			visit(r)
			p.done.Add(1)
			l.pace.giveWay()
		}
	}
	return group.Wait()
}
