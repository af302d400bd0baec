package eval

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bayesmilter/internal/config"
	"bayesmilter/internal/policy"
)

func resultWith(ham, spam []float64, tag float64) *Result {
	r := &Result{ranking: rank(rowsWith(ham, spam))}
	r.Figures = r.ranking.figures(tag)
	return r
}

func tuningText(t rapid.TB, tuning *Tuning) string {
	var out strings.Builder
	if err := tuning.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTuneSpendsTheBudgetAndNoMore(t *testing.T) {
	ham := append(slices.Repeat([]float64{-9}, 2996), 2.5, 3.5, 8, 12.3)
	got := resultWith(ham, []float64{2, 3, 4, 20}, 5).Tune(0.001, policy.Thresholds{Tag: policy.At(5), Reject: policy.At(11)})
	want := policy.Thresholds{Tag: policy.At(3), Reject: policy.At(12.4)}
	if got.Actions != want || !got.Supported || got.Tag.HamLost != 3 || got.Tag.SpamCaught != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestTuneKeepsAThresholdThatCannotBeBettered(t *testing.T) {
	got := resultWith(slices.Repeat([]float64{-9}, 3000), []float64{30}, 5).Tune(0.001, policy.Thresholds{Tag: policy.At(5)})
	if got.Actions.Tag != policy.At(5) {
		t.Errorf("tag = %v", got.Actions.Tag)
	}
}

func TestTuneSaysWhenThereIsTooLittleHamAndDoesNotLowerTheTag(t *testing.T) {
	got := resultWith(slices.Repeat([]float64{-9}, 2994), []float64{2}, 5).Tune(0.001, policy.Thresholds{Tag: policy.At(5)})
	if text := tuningText(t, got); got.Supported || got.HamNeeded != 2995 || got.Actions.Tag != policy.At(5) || !strings.Contains(text, "too little ham") {
		t.Errorf("got %+v\n%s", got, text)
	}
}

func TestTuneAlwaysPrintsAConfigThatLoadsAndKeepsTheBudget(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bayesmilter.toml")
	rapid.Check(t, func(t *rapid.T) {
		tag := float64(rapid.IntRange(4, 40).Draw(t, "tag")) / 4
		present := policy.Thresholds{
			Tag:        policy.At(tag),
			Quarantine: policy.Threshold{Score: tag + 0.5, On: rapid.Bool().Draw(t, "quarantine")},
			Reject:     policy.Threshold{Score: tag + 1, On: rapid.Bool().Draw(t, "reject")},
		}
		budget := Share(rapid.IntRange(1, 500).Draw(t, "budget")) / 1000
		r := resultWith(someScores().Draw(t, "ham"), someScores().Draw(t, "spam"), tag)
		tuning := r.Tune(budget, present)
		text := tuningText(t, tuning)
		if got := tuning.Actions; tuning.Tag.Lost() > budget || got.Quarantine.On != present.Quarantine.On || got.Reject.On != present.Reject.On {
			t.Fatalf("for %v:\n%s", budget, text)
		}
		uncommented := strings.NewReplacer("# quarantine =", "quarantine =", "# reject =", "reject =").Replace(text)
		for _, text := range []string{text, uncommented} {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := config.Load(path); err != nil {
				t.Fatalf("%v\n%s", err, text)
			}
		}
	})
}
