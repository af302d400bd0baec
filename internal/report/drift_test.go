package report

import (
	"slices"
	"testing"

	"bayesmilter/internal/history"
	"bayesmilter/model"
)

func day(daysAgo, ham, spam int) []batch {
	return []batch{{n: ham, score: -10, daysAgo: daysAgo, unknown: 10, seenOnce: 5}, {n: spam, score: 12, daysAgo: daysAgo, unknown: 15, seenOnce: 5}}
}

func TestDriftAlarmsOnChangeAndNotOnWeekendsOrThinTraffic(t *testing.T) {
	for name, c := range map[string]struct {
		days  int
		today []batch
		state State // of the scores
		want  []string
	}{
		"a weekday":        {14, day(0, 70, 30), Steady, nil},
		"a weekend":        {7, day(0, 15, 40), Steady, nil},
		"scores in doubt":  {14, []batch{{n: 100, score: 2, unknown: 10, seenOnce: 5}}, Alarm, []string{"scores"}},
		"a new language":   {14, []batch{{n: 70, score: -10, unknown: 60}, {n: 30, score: 12}}, Steady, []string{"unknown features"}},
		"rare words":       {14, []batch{{n: 70, score: -10}, {n: 30, score: 12, seenOnce: 70}}, Steady, []string{"features seen once"}},
		"a thin day":       {14, []batch{{n: MinMessages - 1, score: 2, unknown: 90}}, TooLittle, nil},
		"less than a week": {6, []batch{{n: 100, score: 2, unknown: 90}}, TooLittle, nil},
	} {
		f := newFixture(t).add(c.today...)
		for ago := 1; ago <= c.days; ago++ {
			if ago%7 < 2 {
				f.add(day(ago, 15, 30)...)
			} else {
				f.add(day(ago, 70, 30)...)
			}
		}
		if d := f.report().Drift; d.Scores.State != c.state || !slices.Equal(d.Alarms(), c.want) {
			t.Errorf("%s: alarms %q with %+v", name, d.Alarms(), d.Scores)
		}
	}
}

func TestMissedSpamAlarmsOverATenthUnlessThatIsRoutine(t *testing.T) {
	reported := func(daysAgo, n int, score float64) batch {
		return batch{n: n, score: score, daysAgo: daysAgo, source: history.Reported, label: model.Spam}
	}
	// Users who report only what got through, which is 3% of all spam.
	var routine, trickle []batch
	for ago := 1; ago <= 10; ago++ {
		routine = append(routine, reported(ago, 6, 0), batch{n: 200, score: 12, daysAgo: ago})
		trickle = append(trickle, reported(ago%6, 1, 0))
	}
	for name, c := range map[string]struct {
		mail []batch
		want State
	}{
		"no report":          {nil, TooLittle},
		"a lone miss":        {[]batch{reported(0, 1, 0), reported(0, 2, 12)}, TooLittle},
		"one of ten":         {[]batch{reported(0, 1, 0), reported(0, 9, 12)}, Steady},
		"two of ten":         {[]batch{reported(0, 2, 0), reported(0, 8, 12)}, Alarm},
		"three of three":     {[]batch{reported(0, 3, 0)}, Alarm},
		"a few, routinely":   {slices.Concat(routine, []batch{reported(0, 3, 0), {n: 200, score: 12}}), Steady},
		"a tenth":            {[]batch{reported(0, 10, 0), reported(0, 90, 12)}, Steady},
		"over a tenth":       {[]batch{reported(0, 11, 0), reported(0, 89, 12)}, Alarm},
		"a bad day":          {[]batch{reported(1, 500, 12), reported(0, 8, 0)}, Alarm},
		"a bad week":         {trickle, Alarm},
		"routine":            {slices.Concat(routine, []batch{reported(0, 9, 0), {n: 200, score: 12}}), Steady},
		"routine gone wrong": {slices.Concat(routine, []batch{reported(0, 40, 0), {n: 170, score: 12}}), Alarm},
		"bad again":          {[]batch{reported(1, 3, 0), reported(1, 7, 12), reported(0, 3, 0), reported(0, 7, 12), {n: 200, score: 12}}, Alarm},
		"a review":           {[]batch{{n: 30, score: 4, source: history.Reviewed, label: model.Spam}}, TooLittle},
	} {
		if m := newFixture(t).add(c.mail...).report().Drift.Missed; m.State != c.want {
			t.Errorf("%s: %+v, want %s", name, m, c.want)
		}
	}
}
