package steady

import (
	"testing"
	"time"
)

func TestALeapIsMadeUpSlowlyAndUndoneAtOnce(t *testing.T) {
	const day = 24 * time.Hour
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	var c Clock
	for i, step := range []struct{ says, ran, want time.Duration }{
		{0, 0, 0},
		{2 * day, 0, 2 * day},                  // a weekend's stop
		{400 * day, time.Hour, 50 * time.Hour}, // set ahead
		{401 * day, day, 98 * time.Hour},
		{3 * day, 0, 3 * day},       // put right
		{-900 * day, 0, -900 * day}, // set back
		{5 * day, 0, 5 * day},
		{15 * day, 0, 5 * day}, // a long stop
		{19 * day, 4 * day, 13 * day},
		{23 * day, 4 * day, 23 * day},
	} {
		if got := c.advance(start.Add(step.says), step.ran).Sub(start); got != step.want {
			t.Fatalf("step %d: believed %v, want %v", i, got, step.want)
		}
	}
}
