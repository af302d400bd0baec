package eval

import (
	"math"
	"strconv"

	"bayesmilter/model"
)

// bandWidth is how far to each side of a score the mail that stands for it lies.
const bandWidth = 1.5

// A Band tells how true the scale is around one score. Balanced is the share in
// mail with as much ham as spam, which is what a score assumes.
type Band struct {
	Score    float64 `json:"score"`
	Messages Tally   `json:"messages"`
	Spam     Share   `json:"spam_share"`
	Balanced Share   `json:"balanced_spam_share"`
	Expected Share   `json:"expected_spam_share"`
}

func (r ranking) bands() (bands []Band) {
	all := r.tally()
	for _, score := range []float64{0, 5, 10} {
		within := func(label model.Label) int { return r.under(label, score+bandWidth) - r.under(label, score-bandWidth) }
		n := Tally{Ham: within(model.Ham), Spam: within(model.Spam)}
		bands = append(bands, Band{
			Score: score, Messages: n, Spam: shareOf(n.Spam, n.Total()),
			Balanced: shareOf(n.Spam*all.Ham, n.Spam*all.Ham+n.Ham*all.Spam), Expected: Share(1 / (1 + math.Exp2(-score))),
		})
	}
	return bands
}

func (r *Result) scaleTable() table {
	t := table{
		Title: "How true the scale is: mail within " + strconv.FormatFloat(bandWidth, 'f', -1, 64) + " of a score",
		Head:  []string{"score", "ham", "spam", "share of spam", "if classes were equal", "the score says"},
	}
	for _, b := range r.Scale {
		share, balanced := "n/a", "n/a"
		if b.Messages.Total() > 0 {
			share, balanced = b.Spam.Percent(), b.Balanced.Percent()
		}
		t.Rows = append(t.Rows, []string{bits(b.Score), count(b.Messages.Ham), count(b.Messages.Spam), share, balanced, b.Expected.Percent()})
	}
	return t
}
