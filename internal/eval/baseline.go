package eval

import (
	"math"

	"bayesmilter/model"
)

// A weighting is how textbook Bayes turns a feature's occurrences into a number.
type weighting string

const (
	presence weighting = "presence"
	counts   weighting = "counts"
	tfidf    weighting = "TF-IDF"
)

func weightings() []weighting { return []weighting{presence, counts, tfidf} }

// A textbook is multinomial naive Bayes as it is taught: every message counts
// the same, with Laplace smoothing and the classes' own proportions as prior.
// It sees our features, so a comparison shows what the learning rule earns.
type textbook struct {
	weighting  weighting
	cells      []textbookCell
	vocabulary int
	fitted     int
	messages   [2]float64
	mass       [2]float64
	vector     []entry // reused from message to message
}

type textbookCell struct {
	mass      [2]float64
	documents int32
}

type entry struct {
	cell  *textbookCell
	value float64
}

func newTextbook(w weighting) *textbook {
	return &textbook{weighting: w, cells: make([]textbookCell, model.Slots)}
}

// fit adds a training message to the vocabulary and the document frequencies.
func (t *textbook) fit(features packed) {
	t.fitted++
	for slot := range features.all() {
		cell := &t.cells[slot]
		if cell.documents == 0 {
			t.vocabulary++
		}
		cell.documents++
	}
}

// vectorOf weights the features that are in the vocabulary. TF-IDF has the
// usual form: count times 1 + ln((1+N)/(1+df)), scaled to length 1.
func (t *textbook) vectorOf(features packed) []entry {
	t.vector = t.vector[:0]
	for slot, times := range features.all() {
		if cell := &t.cells[slot]; cell.documents > 0 {
			if t.weighting == presence {
				times = 1
			}
			t.vector = append(t.vector, entry{cell, float64(times)})
		}
	}
	if t.weighting == tfidf {
		var squares float64
		for i := range t.vector {
			e := &t.vector[i]
			e.value *= 1 + math.Log(float64(1+t.fitted)/float64(1+e.cell.documents))
			squares += e.value * e.value
		}
		length := math.Sqrt(squares)
		for i := range t.vector {
			t.vector[i].value /= length
		}
	}
	return t.vector
}

// learn counts a message that has been fitted.
func (t *textbook) learn(features packed, label model.Label) {
	t.messages[label]++
	for _, e := range t.vectorOf(features) {
		e.cell.mass[label] += e.value
		t.mass[label] += e.value
	}
}

// score returns the log2 odds of spam. The prior is smoothed too, so that it
// is finite before both classes have been seen.
func (t *textbook) score(features packed) float64 {
	odds := math.Log((t.messages[model.Spam] + 1) / (t.messages[model.Ham] + 1))
	scale := (t.mass[model.Ham] + float64(t.vocabulary)) / (t.mass[model.Spam] + float64(t.vocabulary))
	for _, e := range t.vectorOf(features) {
		odds += e.value * math.Log(scale*(e.cell.mass[model.Spam]+1)/(e.cell.mass[model.Ham]+1))
	}
	return odds / math.Ln2
}
