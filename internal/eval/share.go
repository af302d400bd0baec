package eval

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Share is a part of a whole, from 0 to 1. As a flag it is written "0.1%".
type Share float64

func shareOf[N int | int64](part, whole N) Share {
	if whole == 0 {
		return 0
	}
	return Share(part) / Share(whole)
}

// Set reads a percentage above 0 and under 100. The sign is required, because
// a bare 0.1 could mean one in ten or one in a thousand.
func (s *Share) Set(text string) error {
	number, signed := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if !signed || err != nil {
		return fmt.Errorf("%q is not a percentage: write it with a point and a sign, such as 0.1%%", text)
	}
	if !(percent > 0 && percent < 100) {
		return fmt.Errorf("%s must be above 0%% and under 100%%", text)
	}
	*s = Share(percent / 100)
	return nil
}

// Type names the flag's value in the help text.
func (Share) Type() string { return "PERCENT" }

// String writes the share as a person would type it.
func (s Share) String() string {
	return strconv.FormatFloat(100*float64(s), 'f', -1, 32) + "%"
}

// Percent writes a measured share. Two decimals would show one ham lost in
// 50,000 as none, so small shares get more.
func (s Share) Percent() string {
	decimals := 2
	if rest := float64(min(s, 1-s)); rest > 0 {
		decimals = max(decimals, -2-int(math.Floor(math.Log10(rest))))
	}
	return strconv.FormatFloat(100*float64(s), 'f', decimals, 64) + "%"
}

// of returns how many whole messages out of n fit in the share. The nudge
// keeps 0.7% of 1,000 from coming out as 6.
func (s Share) of(n int) int { return int(float64(s)*float64(n) + 1e-9) }
