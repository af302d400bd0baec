package console

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"bayesmilter/internal/histogram"
	"bayesmilter/internal/history"
	"bayesmilter/internal/report"
	"bayesmilter/model"
)

// scores is the histogram, and what the sliders under it count with.
type scores struct {
	Chart     chart
	Low, High int // the ends of the axis; the outer columns hold what lies beyond

	// Reach is JSON: for all mail, known ham and known spam, how many messages
	// reach each score from Low to High, in steps of 0.1.
	Reach     string
	Ham, Spam int // known

	Sliders []report.Threshold // the site's own, and not its recipients'
}

func (l *language) scoresOf(summary *history.Summary, thresholds []report.Threshold) scores {
	all, ham, spam := summary.Scores, summary.Known[model.Ham], summary.Known[model.Spam]
	s := scores{Chart: chart{Label: l.T("Scores and thresholds")}, Ham: ham.Total(), Spam: spam.Total()}
	s.Sliders = slices.DeleteFunc(slices.Clone(thresholds), func(t report.Threshold) bool { return t.For != "" })
	s.Low, s.High = axisOf(all, s.Sliders)
	span := s.High - s.Low
	at := func(score float64) place { return place(100 * (score - float64(s.Low)) / float64(span)) }

	for from := s.Low; from < s.High; from++ {
		in := func(h histogram.Scores) int { return s.between(h, from, from+1) }
		s.Chart.Columns = append(s.Chart.Columns, column{
			Title: l.T("Score %d to %d: %s\nKnown ham: %s\nKnown spam: %s", from, from+1, count(in(all)), count(in(ham)), count(in(spam))),
			Pieces: []piece{
				{Class: "ham", Value: float64(in(ham))},
				{Class: "spam", Value: float64(in(spam))},
				{Class: "none", Value: float64(max(0, in(all)-in(ham)-in(spam)))},
			},
		})
	}
	// The few messages near the thresholds matter most, and a linear scale would hide them.
	s.Chart.arrangeCounts(math.Sqrt, 0, 0.05, 0.25, 0.5, 1)

	step := 5 * (1 + (span-1)/50)
	for score := s.Low / step * step; score <= s.High; score += step {
		s.Chart.Ticks = append(s.Chart.Ticks, tick{at(float64(score)), fmt.Sprint(score)})
	}
	for _, t := range s.Sliders {
		s.Chart.Zones = append(s.Chart.Zones, zone{t.Action.String(), l.action(t.Action), min(max(at(t.Score), 0), 100), !t.On})
	}
	reach, _ := json.Marshal(map[string][]int{"all": s.reach(all), "ham": s.reach(ham), "spam": s.reach(spam)}) // numbers always encode
	s.Reach = string(reach)
	return s
}

// axisOf takes in the thresholds and all but the outermost 2% of the mail on either side.
func axisOf(h histogram.Scores, thresholds []report.Threshold) (low, high int) {
	const step, edge = 5, 100
	low, high = -2*step, 2*step
	total := h.Total()
	lowest, highest := thresholds[0].Score, thresholds[0].Score
	for _, t := range thresholds {
		lowest, highest = min(lowest, t.Score), max(highest, t.Score)
	}
	for low > -edge && (float64(low) >= lowest || total-h.AtLeast(float64(low)) > total/50) {
		low -= step
	}
	for high < edge && (float64(high) <= highest+step || h.AtLeast(float64(high)) > total/50) {
		high += step
	}
	return low, high
}

func (s *scores) between(h histogram.Scores, from, to int) int {
	n := h.Total()
	if from > s.Low {
		n = h.AtLeast(float64(from))
	}
	if to < s.High {
		n -= h.AtLeast(float64(to))
	}
	return n
}

func (s *scores) reach(h histogram.Scores) (counts []int) {
	for tenths := 10 * s.Low; tenths <= 10*s.High; tenths++ {
		counts = append(counts, h.AtLeast(float64(tenths)/10))
	}
	return counts
}
