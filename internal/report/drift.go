package report

import (
	"context"
	"math"
	"slices"
	"time"

	"bayesmilter/internal/histogram"
	"bayesmilter/internal/history"
)

// What it takes to tell a change from chance.
const (
	BaselineDays    = 28 // before the last day
	MinBaselineDays = 7  // a whole week, since weekends differ
	MinMessages     = 50 // in the last day
	minBaselineDay  = 20 // messages, for an earlier day to count

	scoreMargin   = 0.10
	featureMargin = 0.04
)

// Drift compares a day with the weeks before it.
type Drift struct {
	Scores   Measure `json:"scores"` // the distance between the distributions
	Missed   Missed  `json:"missed_spam"`
	Unknown  Measure `json:"unknown_features"`
	SeenOnce Measure `json:"features_seen_once"`

	Days []Day `json:"days"` // oldest first; the last is the one judged
}

// A State is what a measure shows.
type State string

// The states.
const (
	Steady    State = "steady"
	Alarm     State = "alarm"
	TooLittle State = "too-little-mail"
)

// A Measure is a share from 0 to 1, with an alarm above its limit.
type Measure struct {
	State State   `json:"state"`
	Value float64 `json:"value"`
	Usual float64 `json:"usual"`
	Limit float64 `json:"limit"`
}

// A Day is 24 hours of judged mail.
type Day struct {
	Start    time.Time `json:"start"`
	Messages int       `json:"messages"`
	Distance float64   `json:"distance"` // from the scores of the other days, the last one aside
	Unknown  float64   `json:"unknown_features"`
	SeenOnce float64   `json:"features_seen_once"`
	NewSpam  int       `json:"reported_spam"`
	Missed   int       `json:"missed_spam"`
}

// Alarms names the measures that are past their limits.
func (d *Drift) Alarms() (names []string) {
	add := func(name string, m Measure) {
		if m.State == Alarm {
			names = append(names, name)
		}
	}
	add("scores", d.Scores)
	add("missed spam", d.Missed.Measure)
	add("unknown features", d.Unknown)
	add("features seen once", d.SeenOnce)
	return names
}

// DriftAt judges the 24 hours that end with the hour of until.
func DriftAt(ctx context.Context, h *history.History, until time.Time) (Drift, error) {
	end := Period{Until: until}.InWholeHours().Until
	edges := make([]time.Time, BaselineDays+2)
	for i := range edges {
		edges[i] = end.Add(time.Duration(i+1-len(edges)) * 24 * time.Hour)
	}
	days, err := h.Summaries(ctx, edges)
	if err != nil {
		return Drift{}, err
	}
	return driftOf(edges, days), nil
}

func driftOf(starts []time.Time, days []history.Summary) Drift {
	var d Drift
	for i, s := range days {
		var others histogram.Scores
		for j := range BaselineDays {
			if j != i {
				others = others.Plus(days[j].Scores)
			}
		}
		d.Days = append(d.Days, Day{
			Start: starts[i], Messages: s.Scores.Total(), Distance: s.Scores.Distance(others),
			Unknown: share(s.Unknown, s.WithFeatures), SeenOnce: share(s.SeenOnce, s.WithFeatures),
			NewSpam: s.NewSpam, Missed: s.Missed,
		})
	}
	// The second term is what chance adds on a day of that much mail. A share
	// of features varies between messages with a deviation of up to about 0.2.
	root := math.Sqrt(float64(max(1, d.Days[BaselineDays].Messages)))
	d.Scores = measure(d.Days, func(d Day) float64 { return d.Distance }, scoreMargin+1/root)
	d.Unknown = measure(d.Days, func(d Day) float64 { return d.Unknown }, featureMargin+0.4/root)
	d.SeenOnce = measure(d.Days, func(d Day) float64 { return d.SeenOnce }, featureMargin+0.4/root)
	d.Missed = missedOf(days)
	return d
}

// measure sets the limit a margin above the site's own highest day, so that
// its weekends and mailings raise no alarm. From two weeks on it passes over
// the very highest, lest one odd day hide the next for a month.
func measure(days []Day, value func(Day) float64, margin float64) Measure {
	var earlier []float64
	for _, d := range days[:BaselineDays] {
		if d.Messages >= minBaselineDay {
			earlier = append(earlier, value(d))
		}
	}
	last := days[BaselineDays]
	m := Measure{State: TooLittle, Value: value(last)}
	if len(earlier) < MinBaselineDays || last.Messages < MinMessages {
		return m
	}
	slices.Sort(earlier)
	m.Usual = earlier[len(earlier)/2]
	if len(earlier) >= 2*MinBaselineDays {
		earlier = earlier[:len(earlier)-1]
	}
	if m.State, m.Limit = Steady, min(1, slices.Max(earlier)+margin); m.Value > m.Limit {
		m.State = Alarm
	}
	return m
}
