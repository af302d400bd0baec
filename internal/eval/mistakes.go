package eval

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Mistake is a test message on the wrong side of the threshold. Its strings
// come from mail: whatever shows them must keep them inert.
type Mistake struct {
	Name    string      `json:"name"`
	Label   model.Label `json:"label"`
	Score   float64     `json:"score"`
	Sender  string      `json:"sender"`
	Subject string      `json:"subject"`
	Excerpt string      `json:"excerpt"`

	// Evidence is what pulled hardest the wrong way, strongest first.
	Evidence []Evidence `json:"evidence"`
}

// Evidence is one feature's part in a score.
type Evidence struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
}

const (
	evidenceShown = 8
	excerptRunes  = 160
)

// A culprit is a mistake that waits for its explanation.
type culprit struct {
	test
	trial int
	place int // in Result.Mistakes
}

// worst picks up to n mistakes of each class, lost ham first.
func worst(trials []*trial, threshold float64, n int) []culprit {
	var wrong [2][]culprit
	for i, trial := range trials {
		for _, t := range trial.tests {
			if t.wrongAt(threshold) && !t.blank {
				wrong[t.label] = append(wrong[t.label], culprit{test: t, trial: i})
			}
		}
	}
	ham, spam := wrong[model.Ham], wrong[model.Spam]
	slices.SortStableFunc(ham, func(a, b culprit) int { return cmp.Compare(b.score, a.score) })
	slices.SortStableFunc(spam, func(a, b culprit) int { return cmp.Compare(a.score, b.score) })
	picked := slices.Concat(ham[:min(n, len(ham))], spam[:min(n, len(spam))])
	for i := range picked {
		picked[i].place = i
	}
	return picked
}

// explainMistakes finds the evidence behind the worst scores. Neither the
// documents nor the models were kept, so it reads those few messages again, and
// sums the stored weights up to the moment at which each was scored.
func (e *evaluation) explainMistakes(ctx context.Context, trials []*trial) error {
	culprits := worst(trials, e.Tag, e.Worst)
	docs := e.readAgain(ctx, culprits)
	slices.SortFunc(culprits, func(a, b culprit) int {
		return cmp.Or(cmp.Compare(a.trial, b.trial), cmp.Compare(a.taught, b.taught))
	})
	e.result.Mistakes = make([]Mistake, len(culprits))
	var table *model.Table
	var slots []model.Slot
	current, summed := -1, 0
	for _, c := range culprits {
		if err := ctx.Err(); err != nil {
			return err
		}
		m := &e.result.Mistakes[c.place]
		*m = Mistake{Name: c.name, Label: c.label, Score: c.score, Evidence: []Evidence{}}
		doc := docs[c.identity]
		if doc == nil {
			continue
		}
		if c.trial != current {
			table, current, summed = model.NewTable(), c.trial, 0
		}
		for _, l := range trials[current].lessons[summed:c.taught] {
			slots = l.features.slots(slots)
			l.addTo(table, slots)
		}
		summed = c.taught
		e.explain(m, table, doc)
	}
	return nil
}

func (e *evaluation) explain(m *Mistake, table *model.Table, doc *mime.Document) {
	m.Sender, m.Subject, m.Excerpt = doc.Sender(), shorten(doc.Subject), shorten(doc.Text)
	for _, evidence := range e.classifier.Explain(table, doc).Evidence {
		misleading := evidence.Weight > 0 && m.Label == model.Ham || evidence.Weight < 0 && m.Label == model.Spam
		if misleading && len(m.Evidence) < evidenceShown {
			m.Evidence = append(m.Evidence, Evidence{evidence.Name, evidence.Weight})
		}
	}
}

func shorten(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > excerptRunes {
		runes = append(runes[:excerptRunes], '…')
	}
	return string(runes)
}

// readAgain returns the culprits' documents by identity. A live mailbox may
// have moved one since: that costs its evidence, not the whole evaluation.
func (e *evaluation) readAgain(ctx context.Context, culprits []culprit) map[[16]byte]*mime.Document {
	docs := map[[16]byte]*mime.Document{}
	wanted := map[*source]map[[16]byte]bool{}
	for _, c := range culprits {
		if doc := e.parseFile(c.name); doc != nil && doc.Identity == c.identity {
			docs[c.identity] = doc
			continue
		}
		if wanted[c.source] == nil {
			wanted[c.source] = map[[16]byte]bool{}
		}
		wanted[c.source][c.identity] = true
	}
	// What is not a file of its own takes another pass over its source.
	for src, identities := range wanted {
		e.search(ctx, src, identities, docs)
	}
	if slices.ContainsFunc(culprits, func(c culprit) bool { return docs[c.identity] == nil }) {
		e.note("Some mistakes have no evidence, because their messages could not be read a second time.")
	}
	return docs
}

func (e *evaluation) parseFile(path string) *mime.Document {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	doc, _ := mime.Parse(file, e.Reading)
	return doc
}

func (e *evaluation) search(ctx context.Context, src *source, identities map[[16]byte]bool, docs map[[16]byte]*mime.Document) {
	for _, path := range pathsOf(src.paths) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() && !info.IsDir() {
			return // opening a pipe again would wait for ever
		}
	}
	again, err := corpus.Open(src.paths, e.Reading)
	if err != nil {
		return
	}
	for item, err := range again.Items(ctx) {
		if err != nil {
			return
		}
		if doc := item.Document; doc != nil && identities[doc.Identity] {
			docs[doc.Identity] = doc
			if delete(identities, doc.Identity); len(identities) == 0 {
				return
			}
		}
	}
}
