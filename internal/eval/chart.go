package eval

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"bayesmilter/model"
)

// The plotting area of both charts, in the units of their SVG.
const (
	plotWidth  = 400
	plotHeight = 300
)

// A chart is shapes in SVG coordinates, for the report's template to draw.
type chart struct {
	XTicks, YTicks []tick
	Shapes         []shape
	Marks          []mark
}

type tick struct {
	At    float64
	Label string
}

type shape struct {
	Name, Class, Path string
}

type mark struct {
	X, Y  float64
	Label string
}

// A logAxis spreads the shares of n messages over a length. Good filters
// differ only within a percent of the corner, which a linear axis would hide.
// Zero has no logarithm, and sits half a decade before the smallest share.
type logAxis struct {
	n       int
	decades float64
	length  float64
}

func newLogAxis(n int, length float64) logAxis {
	return logAxis{n, max(2, math.Ceil(math.Log10(float64(n)))), length}
}

func (a logAxis) place(share float64) float64 {
	if share == 0 {
		return 0
	}
	return math.Round(10*a.length*(math.Log10(share)+a.decades+0.5)/(a.decades+0.5)) / 10
}

func (a logAxis) placeCount(messages int) float64 { return a.place(float64(messages) / float64(a.n)) }

func (a logAxis) ticks() []tick {
	ticks := []tick{{0, "0"}}
	for decade := -int(a.decades); decade <= 0; decade++ {
		share := math.Pow10(decade)
		ticks = append(ticks, tick{a.place(share), Share(share).String()})
	}
	return ticks
}

// rocChart has ham lost to the right and spam missed downwards, so that better
// is nearer the top left, as on any ROC curve.
func (r *Result) rocChart() chart {
	x, y := newLogAxis(r.Messages.Ham, plotWidth), newLogAxis(r.Messages.Spam, plotHeight)
	c := chart{XTicks: x.ticks(), YTicks: y.ticks()}
	for i, b := range r.Baselines {
		c.Shapes = append(c.Shapes, shape{b.Weighting, fmt.Sprint("textbook", i), b.ranking.curve(x, y)})
	}
	c.Shapes = append(c.Shapes, shape{"bayesmilter", "ours", r.ranking.curve(x, y)})
	c.Marks = []mark{{x.placeCount(r.Confusion.HamLost), y.placeCount(r.Confusion.SpamMissed), "tag " + bits(r.Confusion.Threshold)}}
	return c
}

// curve follows the threshold down through every score. Points too close to
// see apart are left out, so the page's size does not grow with the mail.
func (r ranking) curve(x, y logAxis) string {
	scores := slices.Concat(r[model.Ham], r[model.Spam])
	slices.Sort(scores)
	var path strings.Builder
	lastX, lastY := 0.0, y.length
	fmt.Fprintf(&path, "M0 %g", lastY)
	for _, score := range slices.Backward(slices.Compact(scores)) {
		px, py := x.placeCount(x.n-r.under(model.Ham, score)), y.placeCount(r.under(model.Spam, score))
		if px-lastX+lastY-py >= 0.7 {
			fmt.Fprintf(&path, "L%g %g", px, py)
			lastX, lastY = px, py
		}
	}
	fmt.Fprintf(&path, "L%g 0", x.length)
	return path.String()
}

// scoreChart mirrors the two classes' histograms about one axis, ham above.
// Counts are on a log scale, or the few messages that matter would not show.
func (r *Result) scoreChart() chart {
	tag := r.Confusion.Threshold
	ham, spam := r.ranking[model.Ham], r.ranking[model.Spam]
	low := min(ham[0], spam[0], tag-5, -5)
	high := max(ham[len(ham)-1], spam[len(spam)-1], tag+5, 5)
	width, step := roundStep((high-low)/90), roundStep((high-low)/9)
	low, high = math.Floor(low/width)*width, (math.Floor(high/width)+1)*width
	place := func(score float64) float64 { return math.Round(10*plotWidth*(score-low)/(high-low)) / 10 }

	var bins [2][]int
	tallest := 10
	for label, scores := range r.ranking {
		bins[label] = make([]int, int(math.Round((high-low)/width)))
		for _, score := range scores {
			bins[label][min(int((score-low)/width), len(bins[label])-1)]++
		}
		tallest = max(tallest, slices.Max(bins[label]))
	}
	const middle = plotHeight / 2
	height := func(n int) float64 {
		return math.Round((middle - 12) * math.Log(2*float64(n)) / math.Log(2*float64(tallest)))
	}

	c := chart{Marks: []mark{{X: place(tag), Label: "tag " + bits(tag)}}}
	for label, direction := range [2]float64{model.Ham: -1, model.Spam: 1} {
		var path strings.Builder
		for i, n := range bins[label] {
			if from := low + float64(i)*width; n > 0 {
				fmt.Fprintf(&path, "M%g %dv%gH%.1fV%[2]dz", place(from), middle, direction*height(n), place(from+width)-0.8)
			}
		}
		name := model.Label(label).String()
		c.Shapes = append(c.Shapes, shape{name, name, path.String()})
		for n := 1; n <= tallest; n *= 10 {
			c.YTicks = append(c.YTicks, tick{middle + direction*height(n), count(n)})
		}
	}
	for i := int(math.Ceil(low / step)); float64(i)*step <= high; i++ {
		score := float64(i) * step
		c.XTicks = append(c.XTicks, tick{place(score), fmt.Sprint(score)})
	}
	return c
}

// roundStep rounds up to 1, 2 or 5 times a power of ten.
func roundStep(least float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}
