// Package evidence puts a score's evidence into a postmaster's words: a phrase
// for each feature, and sums by kind. The commands and the console share it.
package evidence

import (
	"slices"
	"strings"

	"bayesmilter/classify"
	"bayesmilter/internal/personal"
)

// A Kind is a group of evidence, named in English.
type Kind string

// The kinds.
const (
	Words       Kind = "Words"
	Headers     Kind = "Headers"
	Links       Kind = "Links"
	Sender      Kind = "Sender"
	Layout      Kind = "Layout and attachments"
	Signals     Kind = "Signals"
	Own         Kind = "The recipient's own reports"
	Adjustments Kind = "Adjustments"
)

// Kinds returns them in the order in which they are shown.
func Kinds() []Kind { return []Kind{Words, Headers, Links, Sender, Layout, Signals, Own, Adjustments} }

var ownReports = personal.Adjustments()

// KindOf goes by what a feature is about, which is not always where it was found.
func KindOf(e classify.Evidence) Kind {
	if strings.HasPrefix(string(e.Adjustment), signalPrefix) {
		return Signals
	}
	if ownReports[e.Adjustment] != "" {
		return Own
	}
	if e.Adjustment != "" {
		return Adjustments
	}
	if f, _, ok := familyOf(e.Name); ok {
		return f.kind
	}
	if e.Section == classify.Headers {
		return Headers
	}
	return Words
}

// A Sum is the part of a score that one kind gave.
type Sum struct {
	Kind   Kind
	Weight float64
}

// Sums add up to the score. Kinds without evidence are left out.
func Sums(all []classify.Evidence) []Sum {
	weights := map[Kind]float64{}
	for _, e := range all {
		weights[KindOf(e)] += e.Weight
	}
	var sums []Sum
	for _, kind := range Kinds() {
		sums = append(sums, Sum{kind, weights[kind]})
	}
	return slices.DeleteFunc(sums, func(s Sum) bool { return s.Weight == 0 })
}
