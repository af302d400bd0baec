package console

import (
	"net/url"
	"slices"
	"time"

	"bayesmilter/classify"
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/report"
)

type overviewPage struct {
	frame
	Periods []period
	Period  period
	ReadyAt int

	Trouble *trouble // with history, without which the rest is empty
	Report  report.Report
	LostHam string // a link, if the threshold in question lost any
	Totals  []total
	Volume  chart
	Scores  scores
	Drift   []driftPanel
}

// A period is the last so many days, cut into the columns of the volume chart.
type period struct {
	Key, Name     string
	days, hours   int // in all, and in a column
	columnsATick  int
	layoutOfTicks string
}

// A total is the mail with one action.
type total struct {
	Action             policy.Action
	Messages, InShadow int
	Link               string
}

func (v *visit) overview() error {
	page := overviewPage{frame: v.frame(v.T("Overview")), ReadyAt: classify.ReadyAt, Periods: []period{
		{"1d", v.T("24 hours"), 1, 1, 4, "15:04"},
		{"7d", v.T("7 days"), report.DefaultDays, 4, 6, "01-02"},
		{"30d", v.T("30 days"), 30, 24, 5, "01-02"},
	}}
	page.Period = page.Periods[1]
	if i := slices.IndexFunc(page.Periods, func(p period) bool { return p.Key == v.field("period") }); i >= 0 {
		page.Period = page.Periods[i]
	}
	if err := v.assess(&page, time.Now()); err != nil {
		page.Trouble = new(v.troubleOf(err))
	}
	return render(v, "overview", page)
}

func (v *visit) assess(page *overviewPage, now time.Time) (err error) {
	if page.Report, err = v.site.Assess(v.ctx, report.Scope{Period: report.LastDays(page.Period.days, now)}); err != nil {
		return err
	}
	covered := page.Report.Period
	summary, err := v.site.History().Summary(v.ctx, covered.Since, covered.Until)
	if err != nil {
		return err
	}
	edges := page.Period.edges(covered)
	volume, err := v.site.History().Volume(v.ctx, edges)
	if err != nil {
		return err
	}
	for action := policy.None; action <= policy.Reject; action++ {
		page.Totals = append(page.Totals, total{action, summary.Verdicts.Of(action), summary.Verdicts[policy.Shadow][action],
			historyOf(covered, url.Values{"action": {action.String()}})})
	}
	if t := page.Report.Evidence.Threshold; t != nil && t.HamReached > 0 {
		page.LostHam = historyOf(covered, url.Values{"label": {"ham"}, "min": {policy.FormatScore(t.Score)}})
	}
	page.Volume = v.volumeChart(page.Period, edges, volume)
	page.Scores = v.scoresOf(&summary, page.Report.Thresholds)
	page.Drift = v.driftPanels(&page.Report.Drift)
	return nil
}

// historyOf links to a search of a period. The times have their offset, since
// an hour comes twice when daylight saving ends.
func historyOf(p report.Period, search url.Values) string {
	search.Set("since", p.Since.Format(time.RFC3339))
	search.Set("until", p.Until.Format(time.RFC3339))
	return "history?" + search.Encode()
}

// edges cut whole hours into columns that follow the local clock. The first and
// the last column may be short.
func (p period) edges(covered report.Period) []time.Time {
	edges := []time.Time{covered.Since}
	for t := covered.Since.Add(time.Hour); t.Before(covered.Until); t = t.Add(time.Hour) {
		if last := edges[len(edges)-1]; p.hours == 1 || t.Day() != last.Day() || t.Hour()/p.hours != last.Hour()/p.hours {
			edges = append(edges, t)
		}
	}
	return append(edges, covered.Until)
}

// when writes a time as the search form reads it.
func when(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func (l *language) volumeChart(p period, edges []time.Time, volume []history.Outcomes) chart {
	c := chart{Label: l.T("Volume by action")}
	midnight := slices.IndexFunc(edges, func(t time.Time) bool { return t.Day() != edges[0].Day() })
	for i, outcomes := range volume {
		col := column{
			Title: l.T("%s to %s", when(edges[i]), when(edges[i+1])),
			Link:  historyOf(report.Period{Since: edges[i], Until: edges[i+1]}, url.Values{}),
		}
		for action := policy.None; action <= policy.Reject; action++ {
			if n := outcomes.Of(action); n > 0 {
				col.Pieces = append(col.Pieces, piece{Class: action.String(), Value: float64(n)})
				col.Title += "\n" + l.T("%s: %s", l.action(action), count(n))
			}
		}
		c.Columns = append(c.Columns, col)
		if (i-midnight)%p.columnsATick == 0 {
			c.Ticks = append(c.Ticks, tick{100 * (place(i) + 0.5) / place(len(volume)), edges[i].Format(p.layoutOfTicks)})
		}
	}
	c.arrangeCounts(linear, 0, 0.5, 1)
	return c
}
