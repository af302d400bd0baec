package report

import (
	"math"

	"bayesmilter/internal/history"
)

const (
	missedLimit = 0.10
	minMissed   = 2 // one is no trend, whatever its share
)

// Missed is the share of newly reported spam that had got through.
type Missed struct {
	Measure
	Days     int `json:"days"` // 1, or 7 where a day has too few misses to judge
	Reported int `json:"reported"`
	Missed   int `json:"missed"`

	// OfAllSpam is the misses as a share of themselves and all flagged mail.
	OfAllSpam float64 `json:"of_all_spam"`
}

// reports adds up some days.
type reports struct{ reported, missed, flagged int }

func reportsOf(days []history.Summary) (r reports) {
	for _, s := range days {
		r.reported += s.NewSpam
		r.missed += s.Missed
		r.flagged += s.Verdicts.Flagged()
	}
	return r
}

func (r reports) ofReported() float64 { return share(r.missed, r.reported) }
func (r reports) ofAllSpam() float64  { return share(r.missed, r.missed+r.flagged) }

func missedOf(days []history.Summary) Missed {
	m := missedIn(days, 1)
	if m.Missed < minMissed {
		return missedIn(days, 7)
	}
	return m
}

func missedIn(days []history.Summary, last int) Missed {
	now, before := reportsOf(days[len(days)-last:]), reportsOf(days[:len(days)-last])
	m := Missed{
		Measure: Measure{State: Steady, Value: now.ofReported(), Usual: before.ofReported(), Limit: missedLimit},
		Days:    last, Reported: now.reported, Missed: now.missed, OfAllSpam: now.ofAllSpam(),
	}
	switch {
	case now.reported == 0 || now.missed < minMissed && m.Value > missedLimit:
		m.State = TooLittle
	case m.Value > missedLimit && !routine(now, before):
		m.State = Alarm
	}
	return m
}

// routine reports whether the misses are a site's normal few. Users who only
// ever report what got through make the share of the reports 100% on the best
// of days; then what counts is that the misses are a small and steady part of
// all spam.
func routine(now, before reports) bool {
	const mostly = 0.5
	spam := float64(now.missed + now.flagged)
	within := func(rate float64) bool { return float64(now.missed) <= rate*spam+3*math.Sqrt(rate*spam) }
	usual := min(missedLimit, 2*share(before.missed+1, before.missed+before.flagged))
	return before.ofReported() > mostly && within(usual)
}
