// Package eval measures the filter on labelled mail: it trains models that
// live only in memory, scores messages they have not seen, and says how well
// that went and which thresholds would serve.
//
// It never uses a site's state.
package eval

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// MaxFolds is the most folds that an evaluation takes. Each trains a model.
const MaxFolds = 20

// Options say what to measure and how.
type Options struct {
	Sources  corpus.Sources
	Mail     iter.Seq2[corpus.Item, error] // read in place of Sources, if set
	Reading  mime.Options
	Features classify.Settings
	Starter  bool    // score with the starter model too
	Tag      float64 // the threshold that the figures are given for

	// Online scores each message and then learns it. Otherwise the messages
	// are split, into Folds parts if that is over 1, or else by TestShare.
	Online    bool
	Split     Split
	Folds     int
	TestShare Share
	Seed      uint64

	// These shape an online evaluation; 0 turns each off.
	Mislabel      int // every so many lessons, one gets the wrong label
	MistakesAfter int // after so many lessons of a class, only its mistakes are taught
	Skip          int // so many first messages are left out of the figures

	Compare bool // measure textbook Bayes too
	Worst   int  // how many mistakes of each class to explain
}

func (o Options) validate() error {
	switch {
	case o.Folds < 1 || o.Folds > MaxFolds:
		return fmt.Errorf("--folds must be from 1 to %d", MaxFolds)
	case o.Mislabel < 0 || o.Mislabel == 1:
		return errors.New("--mislabel must be 2 or more")
	case min(o.MistakesAfter, o.Skip, o.Worst) < 0:
		return errors.New("--mistakes-after, --skip and --worst cannot be negative")
	case !o.Online && o.Mislabel+o.MistakesAfter+o.Skip > 0:
		return errors.New("--mislabel, --mistakes-after and --skip need --online")
	}
	return nil
}

// A Result is the outcome of an evaluation. Its own Figures are those of the
// test messages, all folds together.
type Result struct {
	Method      string `json:"method"` // "online", or the split
	Description string `json:"description"`

	Read       Tally     `json:"read"`
	Duplicates int       `json:"duplicates"`
	Conflicts  int       `json:"conflicts"` // copies of messages listed under both labels
	Skipped    []Skipped `json:"skipped"`
	Taught     *Tally    `json:"taught,omitempty"` // absent when there are several folds

	Figures
	HamAtReject int   `json:"ham_at_or_over_15"`
	Unknown     Share `json:"unknown_features"` // of the test messages' features

	Scale      []Band        `json:"scale"`
	Training   *Training     `json:"training,omitempty"` // absent online
	Folds      []FoldFigures `json:"folds,omitempty"`
	Thresholds []Confusion   `json:"thresholds"`
	Baselines  []Baseline    `json:"baselines,omitempty"`
	Mistakes   []Mistake     `json:"mistakes"`
	Notes      []string      `json:"notes"`

	// Rows has every score, in the order of testing, even those that
	// Options.Skip leaves out of the figures.
	Rows []Row `json:"-"`

	ranking ranking
}

// usualReject is the score at which sites that reject mail commonly do.
const usualReject = 15

// Training holds the figures of the models on the very messages they were
// taught, and by how much the test is worse.
type Training struct {
	Figures
	GapF1   Share   `json:"gap_f1"`
	GapROCA float64 `json:"gap_one_minus_roca_percent"`
}

// FoldFigures are the figures of one fold's test messages.
type FoldFigures struct {
	Taught Tally `json:"taught"`
	Figures
}

// A Baseline is textbook multinomial Bayes on the same messages and features,
// cut at even odds.
type Baseline struct {
	Weighting string `json:"weighting"`
	Figures

	ranking ranking
}

// A trial is the life of one model: what it was taught, and what it scored.
type trial struct {
	lessons  []lesson
	tests    []test
	training []Row
}

type lesson struct {
	*sample
	taughtAs model.Label
	weight   model.Weight
	bin      model.Bin
}

type test struct {
	*sample
	score          float64
	taught         int // the number of lessons in the model that gave the score
	total, unknown int // features
}

func (t *trial) taught() (n Tally) {
	for _, l := range t.lessons {
		n.add(l.taughtAs)
	}
	return n
}

func rowsOf(tests []test) []Row {
	rows := make([]Row, len(tests))
	for i, t := range tests {
		rows[i] = Row{t.label, t.score}
	}
	return rows
}

// An evaluation is one call of Run.
type evaluation struct {
	Options
	classifier *classify.Classifier
	sources    []*source
	meter      *Meter
	result     *Result
}

// Run reads the sources and measures the filter on them.
func Run(ctx context.Context, opts Options, meter *Meter) (*Result, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	classifier, err := classify.New(opts.Features)
	if err != nil {
		return nil, err
	}
	if !opts.Starter {
		classifier = classifier.WithoutStarter()
	}
	e := &evaluation{Options: opts, classifier: classifier, meter: meter,
		result: &Result{Skipped: []Skipped{}, Mistakes: []Mistake{}, Notes: []string{}}}
	if err := e.read(ctx); err != nil {
		return nil, err
	}
	measure := e.holdOut
	if opts.Online {
		measure = e.online
	}
	trials, err := measure(ctx)
	if err != nil {
		return nil, err
	}
	e.noteUnlikePeriods()
	e.summarise(trials)
	if err := e.explainMistakes(ctx, trials); err != nil {
		return nil, err
	}
	return e.result, nil
}

func (e *evaluation) note(format string, args ...any) {
	e.result.Notes = append(e.result.Notes, fmt.Sprintf(format, args...))
}

// testAgainst scores a sample, given its unpacked features.
func (e *evaluation) testAgainst(table *model.Table, s *sample, features classify.Features) test {
	lessons := table.Totals().Lessons
	t := test{sample: s, score: e.classifier.Score(table, features), total: len(features.Slots), taught: int(lessons[0] + lessons[1])}
	for _, slot := range features.Slots {
		if table.At(slot).Lessons == [2]uint32{} {
			t.unknown++
		}
	}
	return t
}

// summarise works out the figures that every method has.
func (e *evaluation) summarise(trials []*trial) {
	r := e.result
	var rows []Row
	var unknown, total int
	for _, trial := range trials {
		rows = append(rows, rowsOf(trial.tests)...)
		for _, t := range trial.tests {
			unknown += t.unknown
			total += t.total
		}
	}
	if r.Rows == nil {
		r.Rows = rows
	}
	r.ranking = rank(rows)
	r.Figures = r.ranking.figures(e.Tag)
	r.HamAtReject = r.ranking.at(usualReject).HamLost
	r.Thresholds = r.ranking.ladder(e.Tag)
	r.Scale = r.ranking.bands()
	if e.Starter {
		r.Description += " The starter model had its say."
	}
	r.Unknown = shareOf(unknown, total)

	taught := trials[len(trials)-1].taught()
	if len(trials) == 1 {
		r.Taught = &taught
	}
	if taught.fewest() < classify.ReadyAt {
		e.note("The model was taught only %v. A site's model is ready at %d of each, and does better from there on.", taught, classify.ReadyAt)
	}
	if !e.Online {
		e.summariseFolds(trials)
	}
}
