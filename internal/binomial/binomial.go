// Package binomial says how much a sample shows about a rate.
package binomial

import "math"

// UpperBound returns the highest rate that could well have given only k cases
// in n trials: the exact one-sided limit of Clopper and Pearson (1934). It
// is too low with a chance of at most risk.
func UpperBound(k, n int, risk float64) float64 {
	if k >= n {
		return 1
	}
	low, high := float64(k)/float64(n), 1.0
	for range 50 {
		if mid := (low + high) / 2; atMost(k, n, mid) > risk {
			low = mid
		} else {
			high = mid
		}
	}
	return high
}

// LowerBound is the counterpart of [UpperBound]: it is too high with a chance
// of at most risk.
func LowerBound(k, n int, risk float64) float64 { return 1 - UpperBound(n-k, n, risk) }

// atMost is the binomial chance of k cases or fewer, for a rate p above k/n.
// The terms then shrink from k downwards, so few need adding.
func atMost(k, n int, p float64) float64 {
	logFactorial := func(x int) float64 { v, _ := math.Lgamma(float64(x + 1)); return v }
	term := math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) +
		float64(k)*math.Log(p) + float64(n-k)*math.Log1p(-p))
	sum := term
	for i := k; i > 0 && term > sum*1e-12; i-- {
		term *= float64(i) / float64(n-i+1) * (1 - p) / p
		sum += term
	}
	return sum
}
