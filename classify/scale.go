package classify

import (
	"math"
	"sync/atomic"

	"bayesmilter/model"
)

// The scale is fitted to a table's histogram, which is a sum over its lessons as
// the counts are. So equal lessons give an equal scale, on any node and after
// any rollback.

const (
	binsPerBit = 4
	middleBin  = 128

	// earlyBin holds the lessons that came while the table was too new to score.
	earlyBin = 1
)

func (s *scorer) bin(features Features, whole tally) model.Bin {
	if min(s.totals.Lessons[model.Ham], s.totals.Lessons[model.Spam]) < scaleFrom {
		return earlyBin
	}
	return binOf(calibrate(s.bestPassage(features, whole).score() - s.voter.caution))
}

func binOf(score float64) model.Bin {
	return model.Bin(min(max(math.Round(score*binsPerBit)+middleBin, earlyBin+1), math.MaxUint8))
}

func scoreOf(bin int) float64 { return float64(bin-middleBin) / binsPerBit }

// A scale maps a score to the log2 odds that such a score has at this site.
type scale struct {
	slope, offset float64
	spam          int64 // the spam lessons in its sample
}

// headerLimit returns the limit on headers, before the scale. A scale that raises
// scores would let a new relay's headers reach the threshold alone, so the limit
// follows it as soon as spam is taught besides its sample.
func (s scale) headerLimit(t model.Totals) float64 {
	reports := float64(spamPerReport * float64(t.Lessons[model.Spam]-s.spam))
	if reports <= 0 {
		return headerLimit
	}
	lowered := max(0, headerLimit-max(0, headerLimit-s.offset)/s.slope)
	return headerLimit - lowered*reports/(reports+float64(s.spam))
}

// A point is some lessons of one label and score, weighted to balance the classes.
type point struct {
	label         model.Label
	score, weight float64
}

// fitScale is Platt scaling: logistic regression of the lessons' labels on the
// scores that they had before they were learned.
func fitScale(h *model.Histogram) scale {
	var lessons [2]float64
	for label := range h {
		for _, n := range h[label][earlyBin+1:] {
			lessons[label] += float64(n)
		}
	}
	fewer := min(lessons[model.Ham], lessons[model.Spam])
	if fewer == 0 {
		return scale{slope: 1}
	}
	points := []point{{model.Ham, untaughtHamAt, untaughtHam * fewer}}
	for label := range h {
		for bin, n := range h[label] {
			if n > 0 && bin > earlyBin {
				points = append(points, point{model.Label(label), scoreOf(bin), float64(n) * fewer / lessons[label]})
			}
		}
	}
	// Rounding hides the last bits, in which processors differ.
	round := func(x float64) float64 { return math.Round(x*256) / 256 }
	slope, offset := regress(points)
	slope = round(slope)
	guarded := min(guardedAt, scoreReachedBy(h[model.Ham][:], guardedHam*lessons[model.Ham]))
	offset = max(leastOffset, min(round(offset)+offsetBias, guardedAt-float64(slope*guarded)))
	return scale{slope, offset, int64(lessons[model.Spam]) + int64(h[model.Spam][earlyBin])}
}

// scoreReachedBy returns the highest score that more than n lessons reach.
func scoreReachedBy(bins []uint32, n float64) float64 {
	bin := len(bins) - 1
	for ; bin > 0; bin-- {
		if n -= float64(bins[bin]); n < 0 {
			break
		}
	}
	return scoreOf(bin)
}

// regress fits by Newton's method. The slope stays at 1 or more: a lower one
// comes of wrong labels.
func regress(points []point) (slope, offset float64) {
	const maxSteps, precision = 30, 1e-6
	slope = 1
	for range maxSteps {
		// The gradient, and the matrix of second derivatives.
		bySlope, byOffset := slopePull*(slope-1), offsetPull*offset
		slopes, mixed, offsets := slopePull, 0.0, offsetPull
		for _, p := range points {
			spam := 1 / (1 + math.Exp2(-slope*p.score-offset))
			miss := spam - float64(p.label)
			right := 1 - math.Abs(miss)
			weight := p.weight * right / (right + mislabeled*(1-right))
			curve := weight * spam * (1 - spam) * math.Ln2
			bySlope, byOffset = bySlope+weight*miss*p.score, byOffset+weight*miss
			slopes, mixed, offsets = slopes+curve*p.score*p.score, mixed+curve*p.score, offsets+curve
		}
		slopeStep := min(slope-1, (offsets*bySlope-mixed*byOffset)/(slopes*offsets-mixed*mixed))
		offsetStep := (byOffset - mixed*slopeStep) / offsets
		damping := max(1, 4*math.Abs(slopeStep), math.Abs(offsetStep))
		slope, offset = slope-slopeStep/damping, offset-offsetStep/damping
		if math.Abs(slopeStep)+math.Abs(offsetStep) < precision {
			break
		}
	}
	return slope, offset
}

// A scaleCache holds the fits for the last two histograms: the live model's
// and the candidate's.
type scaleCache [2]atomic.Pointer[fittedScale]

type fittedScale struct {
	histogram *model.Histogram
	scale
}

func (c *scaleCache) of(h *model.Histogram) scale {
	for i := range c {
		if known := c[i].Load(); known != nil && known.histogram == h {
			return known.scale
		}
	}
	fitted := &fittedScale{h, fitScale(h)}
	c[1].Store(c[0].Swap(fitted))
	return fitted.scale
}
