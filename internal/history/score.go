package history

import (
	"errors"
	"math"
	"strconv"

	"bayesmilter/internal/policy"
)

// ParseScore reads the lowest or the highest score of a [Query].
func ParseScore(s string) (policy.Threshold, error) {
	score, err := strconv.ParseFloat(s, 64)
	if err != nil || math.IsNaN(score) {
		return policy.Threshold{}, errors.New("write a number such as 4.5")
	}
	return policy.At(score), nil
}
