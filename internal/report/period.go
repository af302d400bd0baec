package report

import "time"

// DefaultDays is the length of a period that nobody chose.
const DefaultDays = 7

// A Period is the time that a report covers. Drift is judged on its last day.
type Period struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
}

// LastDays returns the period of so many times 24 hours that ends at until, as
// "--since 7d" means it.
func LastDays(days int, until time.Time) Period {
	return Period{until.Add(-time.Duration(days) * 24 * time.Hour), until}
}

// InWholeHours widens a period to the hours that history counts by. They are
// those of UTC, so in India they begin at half past.
func (p Period) InWholeHours() Period {
	return Period{p.Since.Truncate(time.Hour), p.Until.Add(time.Hour - time.Nanosecond).Truncate(time.Hour)}
}
