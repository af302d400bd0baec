package eval

import (
	"cmp"
	"slices"
	"time"

	"bayesmilter/model"
)

// A run is messages whose order among themselves is known, oldest first.
type run []*sample

func (r run) tally() (t Tally) {
	for _, s := range r {
		t.add(s.label)
	}
	return t
}

func (r run) byClass() []run {
	classes := make([]run, 2)
	for _, s := range r {
		classes[s.label] = append(classes[s.label], s)
	}
	return classes
}

// interleave merges runs so that each is spread evenly over the whole: the
// older 80% of the result is the older 80% of every run.
func interleave(runs []run) run {
	type placed struct {
		*sample
		place float64
	}
	var all []placed
	for _, r := range runs {
		for i, s := range r {
			all = append(all, placed{s, (float64(i) + 0.5) / float64(len(r))})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.place, b.place) })
	merged := make(run, len(all))
	for i, p := range all {
		merged[i] = p.sample
	}
	return merged
}

// byArrival orders folders and tables by the clock, if both classes cover the
// same period. But a Junk folder often holds a month and an inbox ten years,
// and all the spam would come last: then the classes are spread through each
// other. That is the second choice, because it smooths away the bursts that
// make real mail hard.
func (src *source) byArrival() run {
	r := src.samples
	times := make(map[*sample]time.Time, len(r))
	var last [2]time.Time
	for _, s := range r {
		// A message without a time stays beside the one listed before it.
		if !s.arrived.IsZero() {
			last[s.label] = s.arrived
		}
		times[s] = last[s.label]
	}
	sorted := func(r run) run {
		return slices.SortedStableFunc(slices.Values(r), func(a, b *sample) int { return times[a].Compare(times[b]) })
	}
	spread := interleave(sorted(r).byClass())
	clock, fifths := sorted(spread), slices.Repeat([]float64{0.2}, 5)
	if src.spread = lopsided(cut(clock, fifths), fifths, r.tally()); src.spread {
		return spread
	}
	return clock
}

// noteUnlikePeriods warns where byArrival had to spread the classes.
func (e *evaluation) noteUnlikePeriods() {
	for _, src := range e.sources {
		classes := src.samples.byClass()
		if ham, spam := classes[model.Ham].period(), classes[model.Spam].period(); src.spread && ham != "" && spam != "" && ham != spam {
			e.note("The ham (%s) and the spam (%s) are not spread alike through time, so each class was put in order on its own. "+
				"Their age alone can then tell them apart, which flatters the filter: give mail of both classes from the same period.", ham, spam)
		}
	}
}

// period names the first and last day of arrival, or is "" if none is known.
func (r run) period() string {
	var times []time.Time
	for _, s := range r {
		if !s.arrived.IsZero() {
			times = append(times, s.arrived)
		}
	}
	if len(times) == 0 {
		return ""
	}
	first, last := slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	return first.Format(time.DateOnly) + " to " + last.Format(time.DateOnly)
}

// givenOrder is the order of an online evaluation: indexes and CSV files row
// for row, one after the other, with the mail of folders spread among them.
func givenOrder(sources []*source) run {
	var listed, folders run
	for _, src := range sources {
		if src.kind == folderSource {
			folders = src.byArrival()
		} else {
			listed = append(listed, src.samples...)
		}
	}
	return interleave([]run{listed, folders})
}

// timeline is the order that a split cuts. Two sources need not follow each
// other in time, so they run side by side.
func timeline(sources []*source) run {
	var runs []run
	for _, src := range sources {
		if src.kind == indexSource {
			runs = append(runs, src.samples)
		} else {
			runs = append(runs, src.byArrival())
		}
	}
	return interleave(runs)
}

// dated reports whether most of the messages have a known place in time.
func dated(sources []*source) bool {
	balance := 0
	for _, src := range sources {
		for _, s := range src.samples {
			if src.kind == indexSource || !s.arrived.IsZero() {
				balance++
			} else {
				balance--
			}
		}
	}
	return balance > 0
}
