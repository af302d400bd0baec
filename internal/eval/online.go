package eval

import (
	"context"
	"fmt"

	"bayesmilter/classify"
	"bayesmilter/model"
)

// online scores each message and then learns it, as a site does that reports
// everything at once.
func (e *evaluation) online(ctx context.Context) ([]*trial, error) {
	messages := givenOrder(e.sources)
	if left := messages[min(e.Skip, len(messages)):].tally(); left.fewest() == 0 {
		return nil, fmt.Errorf("too few messages: --skip %d leaves %v, and measuring needs both classes", e.Skip, left)
	}
	e.result.Method, e.result.Description = "online", e.describeOnline()
	if len(e.result.Skipped) > 0 && len(messages) > e.result.Read.Total() {
		e.note("Listed rows that held no message keep their place, with the score of an empty message, and are not learned.")
	}

	e.meter.lessons.Store(int64(len(messages)))
	t := &trial{}
	table := model.NewTable()
	var features classify.Features
	var taught Tally
	for _, s := range messages {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		features = s.unpack(features)
		scored := e.testAgainst(table, s, features)
		t.tests = append(t.tests, scored)
		fair := e.MistakesAfter == 0 || taught.of(s.label) < e.MistakesAfter
		if s.blank || !fair && !scored.wrongAt(e.Tag) {
			continue
		}
		taught.add(s.label)
		label := s.label
		if e.Mislabel > 0 && taught.Total()%e.Mislabel == 0 {
			label = label.Other()
		}
		e.teach(t, table, s, features, label, fair)
	}

	if e.Compare {
		if err := e.compare(ctx, func(w weighting) []Row { return textbookOnline(ctx, w, t) }); err != nil {
			return nil, err
		}
	}
	e.result.Rows = rowsOf(t.tests)
	t.tests = t.tests[e.Skip:]
	return []*trial{t}, nil
}

// teach adds a lesson, which the scale is fitted to if it is of a fair sample.
func (e *evaluation) teach(t *trial, table *model.Table, s *sample, features classify.Features, label model.Label, fair bool) {
	l := lesson{sample: s, taughtAs: label}
	if l.weight, l.bin = e.classifier.WeighSample(table, features, label); !fair {
		l.bin = 0
	}
	l.addTo(table, features.Slots)
	t.lessons = append(t.lessons, l)
	e.meter.lessonsDone.Add(1)
}

func (l lesson) addTo(table *model.Table, slots []model.Slot) {
	table.Apply(model.Delta{Label: l.taughtAs, Weight: l.weight, Bin: l.bin, Features: slots})
}

func (t test) wrongAt(threshold float64) bool {
	return reaches(t.score, threshold) != (t.label == model.Spam)
}

func (e *evaluation) describeOnline() string {
	text := "Each message was scored and then learned, starting from an empty model."
	if e.MistakesAfter > 0 {
		text += fmt.Sprintf(" After %s lessons of a class, only its mistakes were learned.", count(e.MistakesAfter))
	}
	if e.Mislabel > 0 {
		text += fmt.Sprintf(" One lesson in %s was given the wrong label; the figures go by the true ones.", count(e.Mislabel))
	}
	if e.Skip > 0 {
		text += fmt.Sprintf(" The figures leave out the first %s.", count(e.Skip))
	}
	return text
}
