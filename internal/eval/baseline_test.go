package eval

import (
	"maps"
	"math"
	"testing"

	"pgregory.net/rapid"

	"bayesmilter/classify"
	"bayesmilter/model"
)

type bag map[model.Slot]int

func (b bag) packed() packed {
	var terms []classify.Term
	for slot, n := range b {
		terms = append(terms, classify.Term{Slot: slot, Count: n})
	}
	return packTerms(terms)
}

func TestPackingKeepsEverySlotAndCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		slot := rapid.Map(rapid.IntRange(0, model.Slots-1), func(n int) model.Slot { return model.Slot(n) })
		want := rapid.MapOf(slot, rapid.IntRange(1, 500)).Draw(t, "features")
		if got := maps.Collect(bag(want).packed().all()); !maps.Equal(got, want) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestTextbookBayesMatchesItsFormulas(t *testing.T) {
	const both, hammy, spammy, unseen = 1, 2, 3, 4
	f := fold{
		train: run{
			{label: model.Ham, features: bag{both: 1, hammy: 1}.packed()},
			{label: model.Spam, features: bag{both: 1, spammy: 3}.packed()},
		},
		// The unseen word must reach neither the vocabulary nor the vector's length.
		test: run{{label: model.Spam, features: bag{spammy: 2, unseen: 5}.packed()}},
	}
	rare := 1 + math.Log(3.0/2)
	hamLength, spamLength := math.Hypot(1, rare), math.Hypot(1, 3*rare)
	for w, want := range map[weighting]float64{
		presence: math.Log2((2.0 / 5) / (1.0 / 5)),
		counts:   2 * math.Log2((4.0/7)/(1.0/5)),
		tfidf:    math.Log2((3*rare/spamLength + 1) / ((1+3*rare)/spamLength + 3) * ((1+rare)/hamLength + 3)),
	} {
		if got := textbookHeldOut(t.Context(), w, []fold{f})[0].Score; !near(got, want) {
			t.Errorf("%s scored %v, want %v", w, got, want)
		}
	}
}
