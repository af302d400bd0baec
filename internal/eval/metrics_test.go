package eval

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bayesmilter/model"
)

func rowsWith(ham, spam []float64) (rows []Row) {
	for label, scores := range [2][]float64{model.Ham: ham, model.Spam: spam} {
		for _, score := range scores {
			rows = append(rows, Row{model.Label(label), score})
		}
	}
	return rows
}

// someScores draws from few values, so that ties are common.
func someScores() *rapid.Generator[[]float64] {
	return rapid.SliceOfN(rapid.Map(rapid.IntRange(-200, 800), func(n int) float64 { return float64(n) / 32 }), 1, 60)
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestFiguresOfAWorkedExample(t *testing.T) {
	got := rank(rowsWith([]float64{-3, 0, 2, 6}, []float64{1, 2, 5, 7, 9})).figures(5)
	want := Figures{
		Messages:  Tally{Ham: 4, Spam: 5},
		Confusion: Confusion{Threshold: 5, HamKept: 3, HamLost: 1, SpamMissed: 2, SpamCaught: 3},
		Precision: 0.75, Recall: 0.6, F1: 2.0 / 3, HamLost: 0.25,
		ROCA:          22.5, // 4.5 of the 20 pairs
		MissedAtTenth: 0.6, MissedAtOne: 0.6,
	}
	if got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestThresholdsGoByThePrintedScore(t *testing.T) {
	if got := rank(rowsWith([]float64{4.94, 4.96}, []float64{4.94, 4.96})).at(5); got.HamLost != 1 || got.SpamCaught != 1 {
		t.Errorf("4.96 prints as 5.0 and 4.94 does not, yet %+v", got)
	}
}

func TestROCACountsMisorderedPairs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ham, spam := someScores().Draw(t, "ham"), someScores().Draw(t, "spam")
		var wrong float64
		for _, h := range ham {
			for _, s := range spam {
				if h > s {
					wrong++
				} else if h == s {
					wrong += 0.5
				}
			}
		}
		if got, want := rank(rowsWith(ham, spam)).misordered(), wrong/float64(len(ham)*len(spam)); !near(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestSpamMissedIsTheLeastThatTheBudgetAllows(t *testing.T) {
	over := func(scores []float64, cut float64) int {
		return len(slices.DeleteFunc(slices.Clone(scores), func(s float64) bool { return s <= cut }))
	}
	rapid.Check(t, func(t *rapid.T) {
		ham, spam := someScores().Draw(t, "ham"), someScores().Draw(t, "spam")
		percent := rapid.IntRange(1, 99).Draw(t, "percent")
		least := len(spam)
		for _, cut := range slices.Concat(ham, spam) {
			if 100*over(ham, cut) <= percent*len(ham) {
				least = min(least, len(spam)-over(spam, cut))
			}
		}
		if got, want := rank(rowsWith(ham, spam)).missedAt(Share(percent)/100), shareOf(least, len(spam)); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestScoresAreWrittenAtFullPrecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		score := rapid.Float64Range(-1000, 1000).Draw(t, "score")
		var out strings.Builder
		if err := WriteScores(&out, []Row{{model.Spam, score}}); err != nil {
			t.Fatal(err)
		}
		label, number, _ := strings.Cut(strings.TrimSuffix(out.String(), "\n"), " ")
		if got, err := strconv.ParseFloat(number, 64); label != "spam" || err != nil || got != score {
			t.Fatalf("%v was written as %q", score, out.String())
		}
	})
}

func TestAShareNeedsItsPercentSign(t *testing.T) {
	for text, want := range map[string]float64{"0.1%": 0.001, "20 %": 0.2, "0.1": 0, "0,1%": 0, "0%": 0, "100%": 0, "-1%": 0, "NaN%": 0} {
		var got Share
		if err := got.Set(text); (err != nil) != (want == 0) || !near(float64(got), want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestOneMistakeNeverPrintsAsNone(t *testing.T) {
	for share, want := range map[Share]string{0: "0.00%", 0.25: "25.00%", 1: "100.00%", 0.00002: "0.002%", 0.99998: "99.998%"} {
		if got := share.Percent(); got != want {
			t.Errorf("%v printed as %s, want %s", float64(share), got, want)
		}
	}
}
