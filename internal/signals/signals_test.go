package signals

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func weighed(names ...Name) (found []Signal) {
	for _, name := range names {
		found = append(found, Signal{Name: name, Weight: name.Kind().Weight})
	}
	return found
}

func TestSignalsCancelTheOtherSideOfAScore(t *testing.T) {
	for _, c := range []struct {
		score, want float64
		names       []Name
	}{
		{-11, 8, []Name{LookAlike}},
		{3, 11, []Name{LookAlike}},
		{-11, -10, []Name{SimilarDomain}},
		{20, -3, []Name{Reply}},
		{20, 16, []Name{Correspondent}},
		{-11, 3, []Name{Reply, Program}},
		{4, 11, []Name{Reply, DisguisedProgram}},
	} {
		if got, _ := Apply(c.score, weighed(c.names...)); got != c.want {
			t.Errorf("%v with %v: %v, want %v", c.score, c.names, got, c.want)
		}
	}
}

func TestWeightsAddUpToTheChange(t *testing.T) {
	name := rapid.Map(rapid.SampledFrom(Table()), func(k Kind) Name { return k.Name })
	rapid.Check(t, func(t *rapid.T) {
		sum := rapid.Float64Range(-40, 40).Draw(t, "score")
		total, all := Apply(sum, weighed(rapid.SliceOfN(name, 0, 4).Draw(t, "names")...))
		for _, s := range all {
			sum += s.Weight
		}
		if math.Abs(sum-total) > 1e-9 {
			t.Fatalf("the weights give %v, not %v", sum, total)
		}
	})
}
