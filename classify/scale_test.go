package classify

import (
	"math"
	"testing"

	"bayesmilter/model"
)

// sampled returns the histogram of n lessons a class, whose scores are normal
// around a mean for each.
func sampled(n int, ham, spam, deviation float64) *model.Histogram {
	w, h := newWriter(19), new(model.Histogram)
	for label, mean := range []float64{ham, spam} {
		for range n {
			h[label][binOf(mean+deviation*w.NormFloat64())]++
		}
	}
	return h
}

func TestFittedScaleGivesTheTrueOdds(t *testing.T) {
	// Two normal curves have log odds that are linear in the score.
	const ham, spam, deviation = -7.0, 1.0, 2.5
	fit, slope := fitScale(sampled(5000, ham, spam, deviation)), (spam-ham)/(deviation*deviation)/math.Ln2
	for _, score := range []float64{-4, -3, -1.5} {
		if got, want := fit.slope*score+fit.offset, slope*(score-(ham+spam)/2); math.Abs(got-want) > 1+offsetBias {
			t.Errorf("%v becomes %.1f, and its odds are %.1f", score, got, want)
		}
	}
}

func TestScaleMovesLittleWithoutCause(t *testing.T) {
	if fit := fitScale(new(model.Histogram)); fit != (scale{slope: 1}) {
		t.Errorf("without lessons: %+v", fit)
	}
	for name, h := range map[string]*model.Histogram{"few lessons": sampled(2, -7, 1, 2), "far apart": sampled(2000, -20, 12, 2)} {
		if fit := fitScale(h); fit.slope > 1.6 || fit.offset > 2 {
			t.Errorf("%s: %+v", name, fit)
		}
	}
}

func TestWrongLabelsDoNotBringHamToTheThreshold(t *testing.T) {
	h := sampled(1000, -4, 9, 3)
	for bin, n := range sampled(300, -4, 9, 3)[model.Ham] { // unwanted newsletters in the Junk folder
		h[model.Spam][bin] += n
	}
	fit := fitScale(h)
	if top := scoreReachedBy(h[model.Ham][:], 20); fit.slope < 1 || fit.slope*top+fit.offset > tag {
		t.Errorf("%+v takes the ham at %v to the threshold", fit, top)
	}
}

func TestScaleIsFittedToTrainingAlone(t *testing.T) {
	c, w := newClassifier(t), newWriter(20)
	table, d := readyTable().Clone(), w.mail(model.Ham)
	for bin, n := range sampled(200, -9, 0, 2)[model.Spam] {
		table.Tally(model.Spam, model.Bin(bin), int(n))
	}
	offset := func() float64 {
		for _, e := range c.Explain(table, d).Evidence {
			if e.Adjustment == SiteScale {
				return e.Weight
			}
		}
		return 0
	}
	fitted := offset()
	for range 400 {
		teach(c, table, w.mail(model.Spam), model.Spam)
	}
	if left := offset(); fitted < 2 || left != fitted {
		t.Errorf("the offset went from %.2f to %.2f", fitted, left)
	}
}
