package eval

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"

	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// A table is figures put into words, for the terminal and the report alike.
type table struct {
	Title  string
	Head   []string
	Rows   [][]string
	Marked int // the row that is our own, counted from 1; 0 for none
}

func count(n int) string { return humanize.Comma(int64(n)) }

// bits writes a threshold as the config would hold it.
func bits(score float64) string { return policy.At(score).String() }

func area(percent float64) string { return strconv.FormatFloat(percent, 'f', 4, 64) }

func outOf(part, whole int) string {
	return fmt.Sprintf("%s of %s (%s)", count(part), count(whole), shareOf(part, whole).Percent())
}

func (f Figures) precision() string {
	if f.Confusion.SpamCaught+f.Confusion.HamLost == 0 {
		return "n/a"
	}
	return f.Precision.Percent()
}

// intake says what became of the messages.
func (r *Result) intake() [][]string {
	rows := [][]string{{"Read", r.Read.String()}}
	for _, skipped := range r.Skipped {
		rows = append(rows, []string{"Skipped", skipped.String()})
	}
	if r.Duplicates > 0 {
		rows = append(rows, []string{"Dropped", count(r.Duplicates) + " as duplicates"})
	}
	if r.Conflicts > 0 {
		rows = append(rows, []string{"Dropped", count(r.Conflicts) + " as listed under both labels"})
	}
	if r.Taught != nil {
		rows = append(rows, []string{"Taught", r.Taught.String()})
	}
	return append(rows, []string{"Tested", r.Messages.String()})
}

func (r *Result) outcome() [][]string {
	return [][]string{
		{"Ham lost", outOf(r.Confusion.HamLost, r.Messages.Ham)},
		{"Spam caught", outOf(r.Confusion.SpamCaught, r.Messages.Spam)},
		{fmt.Sprintf("Ham at or over %d", usualReject), count(r.HamAtReject)},
		{"Unknown features", r.Unknown.Percent()},
	}
}

func (r *Result) confusionTable() table {
	c := r.Confusion
	return table{
		Title: "Confusion matrix at " + bits(c.Threshold),
		Head:  []string{"", "passed", "tagged"},
		Rows: [][]string{
			{"ham", count(c.HamKept), count(c.HamLost)},
			{"spam", count(c.SpamMissed), count(c.SpamCaught)},
		},
	}
}

func (r *Result) figuresTable() table {
	t := table{Title: "Figures", Head: []string{""}, Rows: [][]string{
		{"Precision"}, {"Recall"}, {"F1"}, {"(1-ROCA)%"}, {"Spam missed at 0.1% ham lost"}, {"Spam missed at 1% ham lost"},
	}}
	column := func(head string, cells ...string) {
		t.Head = append(t.Head, head)
		for i, cell := range cells {
			t.Rows[i] = append(t.Rows[i], cell)
		}
	}
	cells := func(f Figures) []string {
		return []string{f.precision(), f.Recall.Percent(), f.F1.Percent(), area(f.ROCA), f.MissedAtTenth.Percent(), f.MissedAtOne.Percent()}
	}
	column("test", cells(r.Figures)...)
	if own := r.Training; own != nil {
		points := func(gap Share) string { return strconv.FormatFloat(100*float64(gap), 'f', 2, 64) }
		column("train", cells(own.Figures)...)
		column("gap", points(own.Precision-r.Precision), points(own.Recall-r.Recall), points(own.GapF1), area(own.GapROCA),
			points(r.MissedAtTenth-own.MissedAtTenth), points(r.MissedAtOne-own.MissedAtOne))
	}
	return t
}

func thresholdTable(ladder []Confusion, marked Confusion) table {
	t := table{Title: "Thresholds", Head: []string{"score", "ham lost", "share", "spam missed", "spam caught"}}
	for i, c := range ladder {
		t.Rows = append(t.Rows, []string{bits(c.Threshold), count(c.HamLost), c.Lost().Percent(), count(c.SpamMissed), c.Caught().Percent()})
		if c == marked {
			t.Marked = i + 1
		}
	}
	return t
}

func (r *Result) foldTable() table {
	t := table{Title: "Folds", Head: []string{"fold", "taught", "tested", "ham lost", "spam caught", "F1", "(1-ROCA)%"}}
	for i, f := range r.Folds {
		t.Rows = append(t.Rows, []string{strconv.Itoa(i + 1), count(f.Taught.Total()), count(f.Messages.Total()),
			f.HamLost.Percent(), f.Recall.Percent(), f.F1.Percent(), area(f.ROCA)})
	}
	return t
}

func (r *Result) baselineTable() table {
	t := table{Title: "Against textbook multinomial Bayes, whose threshold is even odds", Marked: 1,
		Head: []string{"", "ham lost", "precision", "recall", "F1", "(1-ROCA)%", "missed at 0.1%", "at 1%"}}
	row := func(name string, f Figures) {
		t.Rows = append(t.Rows, []string{name, f.HamLost.Percent(), f.precision(), f.Recall.Percent(), f.F1.Percent(),
			area(f.ROCA), f.MissedAtTenth.Percent(), f.MissedAtOne.Percent()})
	}
	if len(r.Baselines) > 0 {
		row("bayesmilter", r.Figures)
	}
	for _, b := range r.Baselines {
		row(b.Weighting, b.Figures)
	}
	return t
}

// Kind says which way the mistake went.
func (m Mistake) Kind() string {
	if m.Label == model.Ham {
		return "ham lost"
	}
	return "spam missed"
}
