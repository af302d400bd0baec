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
		{"7d", v.T("7 days"), 7, 4, 6, "01-02"},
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
	edges := page.Period.edges(now)
	if page.Report, err = v.site.Assess(v.ctx, report.Period{Since: edges[0], Until: now}); err != nil {
		return err
	}
	summary, err := v.site.History().Summary(v.ctx, edges[0], now)
	if err != nil {
		return err
	}
	volume, err := v.site.History().Volume(v.ctx, edges)
	if err != nil {
		return err
	}
	for action := policy.None; action <= policy.Reject; action++ {
		page.Totals = append(page.Totals, total{action, summary.Verdicts.Of(action), summary.Verdicts[policy.Shadow][action],
			"history?" + url.Values{"action": {action.String()}, "since": {moment(edges[0])}}.Encode()})
	}
	page.Volume = v.volumeChart(page.Period, edges, volume)
	page.Scores = v.scoresOf(&summary, page.Report.Thresholds)
	page.Drift = v.driftPanels(&page.Report.Drift)
	return nil
}

// edges follow the local clock, and end with this hour or this day.
func (p period) edges(now time.Time) []time.Time {
	year, month, day := now.Date()
	end := 24
	if p.days == 1 {
		end = now.Hour() + 1
	}
	var edges []time.Time
	for hour := end - 24*p.days; hour <= end; hour += p.hours {
		edges = append(edges, time.Date(year, month, day, hour, 0, 0, 0, now.Location()))
	}
	return edges
}

// moment writes a time as [history.ParseMoment] reads it.
func moment(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func (l *language) volumeChart(p period, edges []time.Time, volume []history.Outcomes) chart {
	c := chart{Label: l.T("Volume by action")}
	for i, outcomes := range volume {
		col := column{Title: moment(edges[i]), Link: "history?" + url.Values{"since": {moment(edges[i])}, "until": {moment(edges[i+1])}}.Encode()}
		for action := policy.None; action <= policy.Reject; action++ {
			if n := outcomes.Of(action); n > 0 {
				col.Pieces = append(col.Pieces, piece{Class: action.String(), Value: float64(n)})
				col.Title += "\n" + l.T("%s: %s", l.action(action), count(n))
			}
		}
		c.Columns = append(c.Columns, col)
		if i%p.columnsATick == 0 {
			c.Ticks = append(c.Ticks, tick{100 * (place(i) + 0.5) / place(len(volume)), edges[i].Format(p.layoutOfTicks)})
		}
	}
	c.arrangeCounts(linear, 0, 0.5, 1)
	return c
}
