package eval

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"sort"
	"strconv"

	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// A Row is the score that one message got, with its true label.
type Row struct {
	Label model.Label
	Score float64
}

// WriteScores writes a line "spam|ham SCORE" a row, with the digits needed to
// read each score back exactly.
func WriteScores(w io.Writer, rows []Row) error {
	out := bufio.NewWriter(w)
	for _, row := range rows {
		_, _ = fmt.Fprintln(out, row.Label, strconv.FormatFloat(row.Score, 'f', -1, 64)) // Flush reports it
	}
	return out.Flush()
}

// A Tally counts messages by class.
type Tally struct {
	Ham  int `json:"ham"`
	Spam int `json:"spam"`
}

func (t *Tally) add(label model.Label) {
	if label == model.Spam {
		t.Spam++
	} else {
		t.Ham++
	}
}

func (t Tally) of(label model.Label) int {
	if label == model.Spam {
		return t.Spam
	}
	return t.Ham
}

// Total returns the number of messages in both classes.
func (t Tally) Total() int { return t.Ham + t.Spam }

func (t Tally) fewest() int { return min(t.Ham, t.Spam) }

func (t Tally) String() string { return count(t.Ham) + " ham and " + count(t.Spam) + " spam" }

// Confusion is what one threshold does to a set of messages.
type Confusion struct {
	Threshold  float64 `json:"threshold"`
	HamKept    int     `json:"ham_kept"`
	HamLost    int     `json:"ham_lost"`
	SpamMissed int     `json:"spam_missed"`
	SpamCaught int     `json:"spam_caught"`
}

// Lost returns the share of ham at or over the threshold.
func (c Confusion) Lost() Share { return shareOf(c.HamLost, c.HamLost+c.HamKept) }

// Caught returns the share of spam at or over the threshold: the recall.
func (c Confusion) Caught() Share { return shareOf(c.SpamCaught, c.SpamCaught+c.SpamMissed) }

// Figures say how well a set of scores tells spam from ham. Spam is the
// positive class.
type Figures struct {
	Messages  Tally     `json:"messages"`
	Confusion Confusion `json:"confusion"`
	Precision Share     `json:"precision"` // 0 when nothing reaches the threshold
	Recall    Share     `json:"recall"`
	F1        Share     `json:"f1"`
	HamLost   Share     `json:"ham_lost"`

	// ROCA is (1−ROCA)%: how often, in a hundred pairs of a ham and a spam, the
	// ham scores higher. A tie counts half.
	ROCA float64 `json:"one_minus_roca_percent"`

	MissedAtTenth Share `json:"spam_missed_at_0.1_percent_ham_lost"`
	MissedAtOne   Share `json:"spam_missed_at_1_percent_ham_lost"`
}

// A ranking holds each class's scores in ascending order. Both classes must
// have some.
type ranking [2][]float64

func rank(rows []Row) ranking {
	var r ranking
	for _, row := range rows {
		r[row.Label] = append(r[row.Label], row.Score)
	}
	slices.Sort(r[model.Ham])
	slices.Sort(r[model.Spam])
	return r
}

func (r ranking) tally() Tally { return Tally{Ham: len(r[model.Ham]), Spam: len(r[model.Spam])} }

func (r ranking) under(label model.Label, score float64) int {
	return sort.SearchFloat64s(r[label], score)
}

func (r ranking) atOrUnder(label model.Label, score float64) int {
	return sort.Search(len(r[label]), func(i int) bool { return r[label][i] > score })
}

// reaches is the milter's own comparison: by the score as it is printed.
func reaches(score, threshold float64) bool { return policy.Round(score) >= threshold }

func (r ranking) at(threshold float64) Confusion {
	return r.confusion(threshold, reaches)
}

func (r ranking) confusion(threshold float64, tagged func(score, threshold float64) bool) Confusion {
	passed := func(scores []float64) int {
		return sort.Search(len(scores), func(i int) bool { return tagged(scores[i], threshold) })
	}
	n, kept, missed := r.tally(), passed(r[model.Ham]), passed(r[model.Spam])
	return Confusion{Threshold: threshold, HamKept: kept, HamLost: n.Ham - kept, SpamMissed: missed, SpamCaught: n.Spam - missed}
}

// highestKept returns the score of the highest ham that has to stay under the
// threshold, if no more than the given share of ham may be lost.
func (r ranking) highestKept(lost Share) float64 {
	ham := r[model.Ham]
	return ham[max(0, len(ham)-1-lost.of(len(ham)))]
}

// missedAt returns the share of spam missed by the lowest threshold that
// loses no more than the given share of ham.
func (r ranking) missedAt(lost Share) Share {
	return shareOf(r.atOrUnder(model.Spam, r.highestKept(lost)), len(r[model.Spam]))
}

// misordered returns the area above the ROC curve.
func (r ranking) misordered() float64 {
	var halves int64
	for _, score := range r[model.Ham] {
		halves += int64(r.under(model.Spam, score) + r.atOrUnder(model.Spam, score))
	}
	n := r.tally()
	return float64(halves) / 2 / float64(n.Ham) / float64(n.Spam)
}

func (r ranking) figures(threshold float64) Figures { return r.figuresWith(r.at(threshold)) }

func (r ranking) figuresWith(c Confusion) Figures {
	return Figures{
		Messages:      r.tally(),
		Confusion:     c,
		Precision:     shareOf(c.SpamCaught, c.SpamCaught+c.HamLost),
		Recall:        c.Caught(),
		F1:            shareOf(2*c.SpamCaught, 2*c.SpamCaught+c.HamLost+c.SpamMissed),
		HamLost:       c.Lost(),
		ROCA:          100 * r.misordered(),
		MissedAtTenth: r.missedAt(0.001),
		MissedAtOne:   r.missedAt(0.01),
	}
}

// ladder returns what the usual thresholds do, and the given ones among them.
func (r ranking) ladder(thresholds ...float64) []Confusion {
	steps := append([]float64{0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20}, thresholds...)
	slices.Sort(steps)
	var table []Confusion
	for _, step := range slices.Compact(steps) {
		table = append(table, r.at(step))
	}
	return table
}
