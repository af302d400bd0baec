package binomial

import (
	"math"
	"testing"
)

func TestTheBoundMatchesTheBetaDistribution(t *testing.T) {
	for _, c := range []struct {
		k, n       int
		risk, want float64
	}{
		{0, 0, 0.025, 1}, {5, 5, 0.025, 1}, {0, 10, 0.025, 0.3085}, {1, 10, 0.025, 0.4450}, {5, 10, 0.025, 0.8129},
		{10, 100, 0.025, 0.1762}, {500_000, 1_000_000, 0.025, 0.5010},
		{0, 3000, 0.05, 1 - math.Pow(0.05, 1.0/3000)}, {1, 2, 0.05, math.Sqrt(0.95)}, {1, 10, 0.05, 0.394163},
	} {
		if got := UpperBound(c.k, c.n, c.risk); math.Abs(got/c.want-1) > 3e-4 {
			t.Errorf("%d of %d at a risk of %v: %.6f, want %.6f", c.k, c.n, c.risk, got, c.want)
		}
	}
}
