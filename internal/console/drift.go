package console

import (
	"time"

	"bayesmilter/internal/report"
)

// A driftPanel is one measure of drift, with its last weeks.
type driftPanel struct {
	report.Measure
	Name, Meaning string
	Chart         chart
}

func (l *language) driftPanels(d *report.Drift) []driftPanel {
	panel := func(name, meaning string, m report.Measure, value func(report.Day) float64) driftPanel {
		return driftPanel{m, name, meaning, driftChart(name, m, d.Days, value)}
	}
	return []driftPanel{
		panel(l.T("Shift in scores"), l.T("How far a day's scores lie from those of the other days."), d.Scores,
			func(d report.Day) float64 { return d.Distance }),
		panel(l.T("Missed spam"), l.T("The share of newly reported spam that had got through."), d.Missed.Measure,
			func(d report.Day) float64 { return float64(d.Missed) / float64(max(1, d.NewSpam)) }),
		panel(l.T("Unknown features"), l.T("The share of a mail's features that no lesson has."), d.Unknown,
			func(d report.Day) float64 { return d.Unknown }),
		panel(l.T("Features seen once"), l.T("The share of a mail's features that only one lesson has."), d.SeenOnce,
			func(d report.Day) float64 { return d.SeenOnce }),
	}
}

func driftChart(name string, m report.Measure, days []report.Day, value func(report.Day) float64) chart {
	c := chart{Label: name}
	for i, day := range days {
		class := "none"
		if i == len(days)-1 {
			class = string(m.State)
		}
		c.Columns = append(c.Columns, column{
			Title:  day.Start.Add(24*time.Hour-time.Second).Local().Format(time.DateOnly) + "\n" + report.Percent(value(day)),
			Pieces: []piece{{Class: class, Value: value(day)}},
		})
	}
	top := 1.1 * max(c.highest(), m.Limit, 0.01)
	c.arrange(top, linear)
	if c.Levels = []tick{{At: 100}}; m.State != report.TooLittle {
		c.Levels = append(c.Levels, tick{At: place(100 - 100*m.Limit/top)})
	}
	return c
}
