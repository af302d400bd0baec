package eval

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Split is a way to keep test messages out of the training.
type Split string

// The splits.
const (
	Auto      Split = "auto"    // ByTime, or Random if the messages have no dates
	ByTime    Split = "time"    // train on the older, test on the newer
	BySender  Split = "sender"  // no sender on both sides
	BySubject Split = "subject" // no subject on both sides
	Random    Split = "random"  // seeded, and stratified by class
)

// Set reads a split's name.
func (s *Split) Set(name string) error {
	split := Split(strings.ToLower(name))
	if !slices.Contains([]Split{Auto, ByTime, BySender, BySubject, Random}, split) {
		return fmt.Errorf("%q is not a split: write auto, time, sender, subject or random", name)
	}
	*s = split
	return nil
}

// Type names the flag's value in the help text.
func (Split) Type() string { return "KIND" }

func (s Split) String() string { return string(s) }

// A fold is one model's training messages, and those it is tested on.
type fold struct {
	train, test run
}

// divide makes the folds of a split other than Auto. The messages come oldest
// first. A note says what had to be done otherwise than asked.
func divide(messages run, opts Options) (folds []fold, note string, err error) {
	// One test part beside the training, or equal parts that take turns.
	shares := []float64{1 - float64(opts.TestShare), float64(opts.TestShare)}
	if parts := opts.Folds; parts > 1 {
		if opts.Split == ByTime {
			parts++ // the oldest is never tested
		}
		shares = slices.Repeat([]float64{1 / float64(parts)}, parts)
	}
	needed := int(math.Ceil(1/slices.Min(shares) - 1e-9))
	if have := messages.tally(); have.fewest() < needed {
		return nil, "", fmt.Errorf("too few messages: %v are left without duplicates, and this split needs at least %s of each", have, count(needed))
	}

	var parts []run
	if opts.Split == ByTime {
		parts = cut(messages, shares)
		if lopsided(parts, shares, messages.tally()) {
			parts = cutEachClass(messages, shares)
			note = "Ham and spam are not spread alike through the given order, so each class was cut on its own."
		}
	} else if parts, err = deal(messages, shares, opts.Split, opts.Seed); err != nil {
		return nil, "", err
	}
	for _, part := range parts {
		if part.tally().fewest() == 0 {
			return nil, "", fmt.Errorf("splitting by %s leaves a part with %v: give more varied mail, or choose another --split", opts.Split, part.tally())
		}
	}

	rolling := opts.Split == ByTime || opts.Folds <= 1
	for i, test := range parts {
		switch {
		case !rolling:
			folds = append(folds, fold{slices.Concat(slices.Concat(parts[:i], parts[i+1:])...), test})
		case i > 0:
			folds = append(folds, fold{slices.Concat(parts[:i]...), test})
		}
	}
	return folds, note, nil
}

// cut divides messages, in order, into parts of the given shares.
func cut(messages run, shares []float64) []run {
	parts := make([]run, len(shares))
	from, reached := 0, Share(0)
	for i, share := range shares {
		reached += Share(share)
		to := reached.of(len(messages))
		if i == len(shares)-1 {
			to = len(messages)
		}
		parts[i], from = messages[from:to], to
	}
	return parts
}

func cutEachClass(messages run, shares []float64) []run {
	classes := messages.byClass()
	ham, spam := cut(classes[0], shares), cut(classes[1], shares)
	parts := make([]run, len(shares))
	for i := range parts {
		parts[i] = interleave([]run{ham[i], spam[i]})
	}
	return parts
}

// lopsided reports whether some part has under a tenth of its due of a class,
// as happens when an index lists one class and then the other.
func lopsided(parts []run, shares []float64, all Tally) bool {
	for i, part := range parts {
		have, due := part.tally(), shares[i]/10
		if float64(have.Ham) < due*float64(all.Ham) || float64(have.Spam) < due*float64(all.Spam) {
			return true
		}
	}
	return false
}
