package history

import (
	"encoding/binary"
	"time"

	"bayesmilter/internal/histogram"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// A counter names one number that is kept for each hour.
type counter struct {
	kind      kind
	index     int
	candidate int64
}

// A kind is a family of counters. The numbers are stored.
type kind uint8

const (
	verdictsKind kind = iota // by outcome
	knownHamKind             // by outcome
	scoresKind               // by score in tenths, as are the next five
	hamScoresKind
	spamScoresKind
	reviewedHamKind
	reviewedSpamKind
	sortedHamKind
	featuresKind
	newSpamKind   // in the hour of the report: 0 if caught, 1 if missed
	candidateKind // by pairing
)

// The indexes of featuresKind. Shares are summed in millionths.
const (
	withFeatures = iota
	unknownShare
	seenOnceShare
)

const million = 1_000_000

func outcome(e *Record) int { return int(e.Mode)*4 + int(e.Action) }

// pairing indexes the two models' actions; class is 0 for all mail, or 1 more
// than a known label.
func pairing(e *Record, class int) int {
	live, candidate := e.ActionsReached()
	return class*16 + int(live)*4 + int(candidate)
}

type counters map[counter]int64

// hours holds changes to the counters, by hours since 1970.
type hours map[int64]counters

func hourOf(t time.Time) int64 { return t.Unix() / 3600 }

func (h hours) at(t time.Time) counters {
	c := h[hourOf(t)]
	if c == nil {
		c = counters{}
		h[hourOf(t)] = c
	}
	return c
}

func (h hours) countVerdict(e *Record) {
	c := h.at(e.ID.Time())
	c[counter{kind: verdictsKind, index: outcome(e)}]++
	if !e.Judged() {
		return
	}
	c[counter{kind: scoresKind, index: histogram.Tenths(e.Score)}]++
	if e.Features > 0 {
		c[counter{kind: featuresKind, index: withFeatures}]++
		c[counter{kind: featuresKind, index: unknownShare}] += int64(e.Unknown) * million / int64(e.Features)
		c[counter{kind: featuresKind, index: seenOnceShare}] += int64(e.SeenOnce) * million / int64(e.Features)
	}
	if e.compared() {
		c[counter{candidateKind, pairing(e, 0), e.Candidate.Key}]++
	}
}

// countMark adds an entry's known label to the counters, or with n = -1 takes
// it out again.
func (h hours) countMark(e *Record, n int64) {
	c, label := h.at(e.ID.Time()), e.Mark.Label
	if label == model.Ham {
		c[counter{kind: knownHamKind, index: outcome(e)}] += n
	}
	if !e.Judged() {
		return
	}
	c[counter{kind: hamScoresKind + kind(label), index: histogram.Tenths(e.Score)}] += n
	if e.Mark.Source == Reviewed {
		c[counter{kind: reviewedHamKind + kind(label), index: histogram.Tenths(e.Score)}] += n
	} else if label == model.Ham && e.Mode == policy.Shadow {
		c[counter{kind: sortedHamKind, index: histogram.Tenths(e.Score)}] += n
	}
	if e.compared() {
		c[counter{candidateKind, pairing(e, 1+int(label)), e.Candidate.Key}] += n
	}
	// The review picks mail for being near the threshold, and training brings
	// old mail: neither says how much spam gets through today.
	if label == model.Spam && (e.Mark.Source == Reported || e.Mark.Source == Corrected) {
		missed := 0
		if e.Action == policy.None {
			missed = 1
		}
		h.at(e.Mark.Time)[counter{kind: newSpamKind, index: missed}] += n
	}
}

// eachCounter calls do for each counter of a stored hour, which is a run of
// varints: kind, index, candidate and count, for each.
func eachCounter(data []byte, do func(counter, int64)) error {
	for u := (unpacker{data: data}); len(u.data) > 0; {
		k, n := counter{kind(u.number()), int(u.number()), u.number()}, u.number()
		if u.damaged {
			return errDamaged
		}
		do(k, n)
	}
	return nil
}

// addHours adds the changes to what is stored, and uses them up.
func (v *view) addHours(changes hours) error {
	for hour, sums := range changes {
		stored, err := v.blob(`SELECT counters FROM hours WHERE hour = ?`, hour)
		if err != nil {
			return err
		}
		if err := eachCounter(stored, func(k counter, n int64) { sums[k] += n }); err != nil {
			return err
		}
		var data []byte
		for k, n := range sums {
			if n != 0 {
				for _, number := range [...]int64{int64(k.kind), int64(k.index), k.candidate, n} {
					data = binary.AppendVarint(data, number)
				}
			}
		}
		if err := v.Exec(`REPLACE INTO hours VALUES (?, coalesce(?, x''))`, hour, data); err != nil {
			return err
		}
	}
	return nil
}
