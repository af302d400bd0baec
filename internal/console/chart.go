package console

import (
	"fmt"
	"math"
)

// A chart is stacked columns. Its places are percentages of the plot, so it
// takes any width while its text keeps its size.
type chart struct {
	Label   string // for those who cannot see it
	Columns []column
	Levels  []tick // lines across, from the top
	Ticks   []tick // along the bottom
	Zones   []zone
}

// A place is a percentage of a plot's width or height.
type place float64

func (p place) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

type column struct {
	Title  string
	Link   string
	Pieces []piece // bottom first

	X, Width place
}

type piece struct {
	Class string
	Value float64

	Y, Height place
}

type tick struct {
	At   place
	Text string
}

// A zone shades the plot from a threshold on.
type zone struct {
	Class, Text string
	From        place
	Off         bool
}

// A scale maps a value's share of the top to its share of the height.
type scale func(float64) float64

func linear(share float64) float64 { return share }

// arrange places the columns, with top at the upper edge.
func (c *chart) arrange(top float64, height scale) {
	const (
		filled   = 0.76 // of a column's room
		thinnest = 0.8  // so that one message among thousands still shows
	)
	room := 100 / place(len(c.Columns))
	for i := range c.Columns {
		col := &c.Columns[i]
		col.X, col.Width = room*(place(i)+(1-filled)/2), room*filled
		sum, y := 0.0, place(100)
		for j := range col.Pieces {
			if p := &col.Pieces[j]; p.Value > 0 {
				sum += p.Value
				p.Y = min(place(100-100*height(sum/top)), y-thinnest)
				p.Height, y = y-p.Y, p.Y
			}
		}
	}
}

// arrangeCounts is arrange up to a round number, with lines at these shares of it.
func (c *chart) arrangeCounts(height scale, levels ...float64) {
	top := roundUp(c.highest())
	c.arrange(top, height)
	for _, level := range levels {
		if n := top * level; n == math.Trunc(n) {
			c.Levels = append(c.Levels, tick{place(100 - 100*height(level)), shortCount(n)})
		}
	}
}

func (c *chart) highest() (highest float64) {
	for _, col := range c.Columns {
		highest = max(highest, col.total())
	}
	return highest
}

func (c column) total() (total float64) {
	for _, p := range c.Pieces {
		total += p.Value
	}
	return total
}

// roundUp returns a round number that is at least n and has a round half.
func roundUp(n float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, step := range []float64{2, 4, 6, 8, 10, 12, 16, 20, 24, 30} {
			if step*power >= n {
				return step * power
			}
		}
	}
}

func shortCount(n float64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%gM", n/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%gk", n/1e3)
	}
	return fmt.Sprint(n)
}
