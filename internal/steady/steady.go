// Package steady gives the time by which stored data may expire. A clock that
// is set a year ahead by mistake must not erase a year's data.
package steady

import "time"

// MaxGap is the longest leap of the clock that is believed at once.
const MaxGap = 48 * time.Hour

// A Clock follows the system's, but after a leap of more than [MaxGap], whether
// a fault or a long stop, it catches up only at twice the speed of real time.
type Clock struct {
	// Reached is the latest time that was believed. Store it between runs. If
	// it is zero, the next reading is believed.
	Reached time.Time

	read time.Time // the last reading, for its monotonic part
}

// Now takes a reading of [time.Now] and returns how far it may be believed.
func (c *Clock) Now(now time.Time) time.Time {
	ran := time.Duration(0)
	if !c.read.IsZero() {
		ran = now.Sub(c.read)
	}
	return c.advance(now, ran)
}

func (c *Clock) advance(now time.Time, ran time.Duration) time.Time {
	c.read, now = now, now.Round(0)
	switch gap := now.Sub(c.Reached); {
	case c.Reached.IsZero() || gap >= 0 && gap <= MaxGap+2*ran:
		c.Reached = now
	case gap < 0:
		return now
	default:
		c.Reached = c.Reached.Add(2 * ran)
	}
	return c.Reached
}
