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
		t.add(s.label, 1)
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

// byArrival orders folders and tables. Each class is sorted apart, because a
// Junk folder often holds a month and an inbox ten years: by the clock alone,
// all the spam would come last.
func byArrival(r run) run {
	classes := r.byClass()
	for _, class := range classes {
		// A message without a time stays beside the one listed before it.
		times := make(map[*sample]time.Time, len(class))
		var last time.Time
		for _, s := range class {
			if !s.arrived.IsZero() {
				last = s.arrived
			}
			times[s] = last
		}
		slices.SortStableFunc(class, func(a, b *sample) int { return times[a].Compare(times[b]) })
	}
	return interleave([]run{classes[model.Ham], classes[model.Spam]})
}

// givenOrder is the order of an online evaluation: indexes and CSV files row
// for row, one after the other, with the mail of folders spread among them.
func givenOrder(sources []*source) run {
	var listed, folders run
	for _, src := range sources {
		if src.kind == folderSource {
			folders = byArrival(src.samples)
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
			runs = append(runs, byArrival(src.samples))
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
