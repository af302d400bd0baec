package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
	"bayesmilter/model"
)

type message struct {
	label model.Label
	raw   string
}

// mailOf makes a distinct message of a class's words.
func mailOf(label model.Label, n int) string {
	words := strings.Fields([2]string{
		model.Ham:  "minutes agenda review patch lunch draft budget meeting notes release branch thanks",
		model.Spam: "winner prize casino cheap pills offer bonus claim jackpot discount urgent loan",
	}[label])
	random := rand.New(rand.NewPCG(uint64(n), 1))
	random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	return fmt.Sprintf("From: user%d@%s.example\nSubject: %s\nMessage-ID: <%d@example.org>\n\n%s %d\n",
		n, label, strings.Join(words[:2], " "), n, strings.Join(words[2:], " "), n)
}

// someMail alternates ham and spam.
func someMail(n int) (mail []message) {
	for i := range n {
		label := model.Label(i % 2)
		mail = append(mail, message{label, mailOf(label, i)})
	}
	return mail
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func optionsFor(sources corpus.Sources) Options {
	return Options{Sources: sources, Features: classify.DefaultSettings(), Tag: 5, Split: Auto, Folds: 1, TestShare: 0.2, Worst: 5}
}

// indexed writes mail as an index, and returns the options to measure it.
func indexed(t *testing.T, mail []message) Options {
	t.Helper()
	dir := t.TempDir()
	var index strings.Builder
	for i, m := range mail {
		writeFile(t, filepath.Join(dir, fmt.Sprint(i)), m.raw)
		fmt.Fprintln(&index, m.label, i)
	}
	return optionsFor(corpus.Sources{Index: []string{writeFile(t, filepath.Join(dir, "index"), index.String())}})
}

func mustRun(t *testing.T, opts Options) *Result {
	t.Helper()
	var meter Meter
	r, err := Run(t.Context(), opts, &meter)
	if err != nil {
		t.Fatal(err)
	}
	if done, total := meter.Progress(); done < total/2 || done > total {
		t.Errorf("the meter ended at %d of %d", done, total)
	}
	return r
}

// A reference is the classifier driven directly, to hold an evaluation against.
type reference struct {
	*classify.Classifier
	table *model.Table
	docs  []*mime.Document
}

func newReference(t *testing.T, mail []message) reference {
	t.Helper()
	c, err := classify.New(classify.DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	ref := reference{Classifier: c.WithoutStarter(), table: model.NewTable()}
	for _, m := range mail {
		doc, err := mime.Parse(strings.NewReader(m.raw), mime.Options{})
		if err != nil {
			t.Fatal(err)
		}
		ref.docs = append(ref.docs, doc)
	}
	return ref
}

func (r reference) score(i int) float64 { return r.Score(r.table, r.Features(r.docs[i])) }

func (r reference) teach(i int, label model.Label) {
	features := r.Features(r.docs[i])
	_, bin := r.WeighSample(r.table, features, label)
	r.table.Tally(label, bin, 1)
	r.table.Add(features.Slots, label, r.Weigh(r.table, features, label))
}

func TestOnlineScoresEachMessageBeforeLearningIt(t *testing.T) {
	mail := someMail(40)
	mail = append(mail, mail[3]) // a duplicate keeps its row
	for _, c := range []struct{ mislabel, mistakesAfter int }{{0, 0}, {5, 0}, {0, 4}} {
		opts := indexed(t, mail)
		opts.Online, opts.Mislabel, opts.MistakesAfter, opts.Skip = true, c.mislabel, c.mistakesAfter, 10
		r := mustRun(t, opts)
		if len(r.Rows) != 41 || r.Messages != (Tally{Ham: 15, Spam: 16}) {
			t.Fatalf("%+v: %d rows, and figures of %v", c, len(r.Rows), r.Messages)
		}
		ref := newReference(t, mail)
		for i, m := range mail {
			score := ref.score(i)
			if got := r.Rows[i]; got.Label != m.label || !near(got.Score, score) {
				t.Fatalf("%+v: row %d is %v, want %v %v", c, i, got, m.label, score)
			}
			switch right := reaches(score, 5) == (m.label == model.Spam); {
			case c.mislabel > 0 && i%5 == 4:
				ref.teach(i, m.label.Other())
			case c.mistakesAfter == 0 || i < 8 || !right:
				ref.teach(i, m.label)
			}
		}
	}
}

func TestOnlineKeepsTheRowOfAnEmptyText(t *testing.T) {
	opts := tableOf(t, "text,label", func(i int, label model.Label, text string) string {
		if i == 2 {
			text = ""
		}
		return text + "," + label.String()
	})
	opts.Online = true
	if r := mustRun(t, opts); len(r.Rows) != 50 || *r.Taught != (Tally{Ham: 24, Spam: 25}) {
		t.Errorf("%d rows, and taught %v", len(r.Rows), r.Taught)
	}
}

func TestOnlineMixesTheClassesOfFolders(t *testing.T) {
	dir := t.TempDir()
	for i, m := range someMail(8) {
		writeFile(t, filepath.Join(dir, m.label.String(), fmt.Sprint(i, ".eml")), m.raw)
	}
	opts := optionsFor(corpus.Sources{Spam: []string{filepath.Join(dir, "spam")}, Ham: []string{filepath.Join(dir, "ham")}})
	opts.Online = true
	var labels []string
	for _, row := range mustRun(t, opts).Rows {
		labels = append(labels, row.Label.String())
	}
	if got := strings.Join(labels, " "); got != "ham spam ham spam ham spam ham spam" {
		t.Error(got)
	}
}

func TestClassesFromDifferentPeriodsGetANote(t *testing.T) {
	for spamYear, want := range map[int]bool{2020: false, 2024: true} {
		dir := t.TempDir()
		for day := 1; day <= 20; day++ {
			for label, year := range map[string]int{"ham": 2020, "spam": spamYear} {
				writeFile(t, filepath.Join(dir, label, fmt.Sprint(day, ".eml")), fmt.Sprintf("Date: %d Jan %d 10:00 +0000\n\n%s %[1]d\n", day, year, label))
			}
		}
		opts := optionsFor(corpus.Sources{Spam: []string{filepath.Join(dir, "spam")}, Ham: []string{filepath.Join(dir, "ham")}})
		for _, opts.Online = range []bool{false, true} {
			notes := strings.Join(mustRun(t, opts).Notes, "\n")
			if strings.Contains(notes, "The ham (2020-01-01 to 2020-01-20) and the spam") != want {
				t.Errorf("spam of %d, online %t: %q", spamYear, opts.Online, notes)
			}
		}
	}
}

func TestTheDefaultTrainsAsTrainDoesOnTheOlderMail(t *testing.T) {
	mail := someMail(50)
	r := mustRun(t, indexed(t, append(slices.Clone(mail), mail[0], mail[1])))
	if r.Method != "time" || r.Duplicates != 2 || len(r.Rows) != 10 || r.Training.Messages.Total() != 40 || r.ROCA != 0 {
		t.Fatalf("got %+v", r)
	}
	ref := newReference(t, mail)
	var keys []classify.Key
	for i, doc := range ref.docs[:40] {
		keys = append(keys, classify.Key{Identity: doc.Identity, Label: mail[i].label, Sent: doc.Date()})
	}
	for _, i := range classify.Order(keys) {
		ref.teach(i, mail[i].label)
	}
	var unknown, total int
	for i, row := range r.Rows {
		want := ref.Explain(ref.table, ref.docs[40+i])
		unknown, total = unknown+want.Unknown, total+want.Features
		if !near(row.Score, want.Score) {
			t.Errorf("row %d scored %v, want %v", i, row.Score, want.Score)
		}
	}
	if want := shareOf(unknown, total); r.Unknown != want || want == 0 {
		t.Errorf("unknown features: %v, want %v", r.Unknown, want)
	}
}

func TestAMistakeHasTheEvidenceOfTheMomentItWasScored(t *testing.T) {
	mail := someMail(60)
	mail[41].label = model.Ham
	opts := indexed(t, mail)
	opts.Online, opts.Tag, opts.Skip = true, 1, 20
	r := mustRun(t, opts)

	ref := newReference(t, mail)
	for i, m := range mail[:41] {
		ref.teach(i, m.label)
	}
	want := ref.Explain(ref.table, ref.docs[41])
	strongest := want.Evidence[slices.IndexFunc(want.Evidence, func(e classify.Evidence) bool { return e.Weight > 0 })]
	if len(r.Mistakes) == 0 {
		t.Fatal("no mistakes")
	}
	if got := r.Mistakes[0]; filepath.Base(got.Name) != "41" || !near(got.Score, want.Score) || got.Evidence[0] != (Evidence{strongest.Name, strongest.Weight}) {
		t.Errorf("got %+v, want %v with %+v", got, want.Score, strongest)
	}
}

func tableOf(t *testing.T, header string, row func(i int, label model.Label, text string) string) Options {
	t.Helper()
	for i, m := range someMail(50) {
		_, text, _ := strings.Cut(strings.TrimSpace(m.raw), "\n\n")
		header += "\n" + row(i, m.label, text)
	}
	return optionsFor(corpus.Sources{CSV: []string{writeFile(t, filepath.Join(t.TempDir(), "texts.csv"), header)}})
}

func TestATableWithoutDatesIsSplitAtRandom(t *testing.T) {
	opts := tableOf(t, "text,label", func(_ int, label model.Label, text string) string { return text + "," + label.String() })
	opts.Tag, opts.Compare = 900, true // so that every spam is a mistake
	r := mustRun(t, opts)
	if r.Method != "random" || r.Messages != (Tally{Ham: 5, Spam: 5}) || len(r.Baselines) != 3 {
		t.Fatalf("got %+v", r)
	}
	for _, b := range r.Baselines {
		if b.Messages != r.Messages || b.F1 != 1 {
			t.Errorf("%s: %+v", b.Weighting, b.Figures)
		}
	}
	if len(r.Mistakes) != 5 || r.Mistakes[0].Excerpt == "" {
		t.Errorf("the rows were not read again: %+v", r.Mistakes)
	}
}

func TestATableWithDatesIsSplitByThem(t *testing.T) {
	opts := tableOf(t, "date,text,label", func(i int, label model.Label, text string) string {
		return fmt.Sprintf("%d-01-31,%s,%s", 2020-i/2, text, label) // the newest first
	})
	opts.Tag = 900
	r := mustRun(t, opts)
	var lines []string
	for _, m := range r.Mistakes {
		lines = append(lines, m.Name[strings.LastIndexByte(m.Name, ':')+1:])
	}
	if slices.Sort(lines); r.Method != "time" || strings.Join(lines, " ") != "11 3 5 7 9" {
		t.Errorf("split by %s, and tested the spam of lines %v", r.Method, lines)
	}
}

func TestComparingChangesNoScoreOfOurs(t *testing.T) {
	opts := indexed(t, someMail(30))
	opts.Online, opts.Skip = true, 4
	alone := mustRun(t, opts)
	opts.Compare = true
	compared := mustRun(t, opts)
	if !slices.Equal(alone.Rows, compared.Rows) {
		t.Error("the scores differ")
	}
	for _, b := range compared.Baselines {
		if b.Messages != compared.Messages || b.ROCA != 0 || math.IsNaN(b.ranking[model.Ham][0]) {
			t.Errorf("%s: %+v", b.Weighting, b.Figures)
		}
	}
}

func TestWhatCannotBeMeasuredIsRefusedWithItsCause(t *testing.T) {
	oneSender := someMail(20)
	for i := range oneSender {
		oneSender[i].raw = strings.Replace(oneSender[i].raw, fmt.Sprint("user", i), "user", 1)
	}
	for want, c := range map[string]struct {
		mail   []message
		change func(*Options)
	}{
		"1 ham and 0 spam, and measuring needs both": {someMail(1), func(o *Options) { o.Online = true }},
		"at least 5 of each":                         {someMail(9), func(*Options) {}},
		"at least 11 of each":                        {someMail(20), func(o *Options) { o.Folds = 10 }},
		"--skip 1000 leaves 0 ham":                   {someMail(4), func(o *Options) { o.Online, o.Skip = true, 1000 }},
		"splitting by sender leaves":                 {oneSender, func(o *Options) { o.Split = BySender }},
		"need --online":                              {someMail(20), func(o *Options) { o.Mislabel = 20 }},
		"--folds must be":                            {someMail(20), func(o *Options) { o.Folds = MaxFolds + 1 }},
		"hold 0 ham and 0 spam":                      {someMail(2), func(o *Options) { o.Sources = corpus.Sources{} }},
	} {
		opts := indexed(t, c.mail)
		c.change(&opts)
		if _, err := Run(t.Context(), opts, new(Meter)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnInterruptedEvaluationGivesNoFigures(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := Run(ctx, indexed(t, someMail(20)), new(Meter)); r != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", r, err)
	}
}
