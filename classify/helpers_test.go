package classify

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"bayesmilter/mime"
	"bayesmilter/model"
)

const tag = 5.0

func newClassifier(t testing.TB, changes ...func(*Settings)) *Classifier {
	t.Helper()
	s := DefaultSettings()
	for _, change := range changes {
		change(&s)
	}
	c, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func names(c *Classifier, d *mime.Document) []string {
	var names []string
	for _, term := range c.Terms(d) {
		names = append(names, term.Name)
	}
	return names
}

func checkNames(t *testing.T, got, want, unwanted []string) {
	t.Helper()
	for _, name := range want {
		if !slices.Contains(got, name) {
			t.Errorf("no feature %q in %q", name, got)
		}
	}
	for _, name := range unwanted {
		if slices.Contains(got, name) {
			t.Errorf("there is a feature %q", name)
		}
	}
}

// readMail returns the messages in a folder of testdata, by name.
func readMail(t testing.TB, folder string) map[string]*mime.Document {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.eml"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no mail in %s: %v", folder, err)
	}
	mail := map[string]*mime.Document{}
	for _, path := range paths {
		raw, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if mail[filepath.Base(path)], err = mime.Parse(strings.NewReader(string(raw)), mime.Options{}); err != nil {
			t.Fatal(err)
		}
	}
	return mail
}

// A writer makes up mail. Two words in three are common to both classes.
type writer struct{ *rand.Rand }

func newWriter(seed uint64) writer { return writer{rand.New(rand.NewPCG(seed, 0))} }

func (w writer) text(label model.Label, words int) string {
	var text []byte
	for range words {
		stem, n := "zo", w.IntN(1+w.IntN(600))
		if w.IntN(3) == 0 {
			stem = [2]string{"hu", "sy"}[label]
		}
		text = append(text, stem[0], stem[1], byte('a'+n%26), byte('a'+n/26), ' ')
	}
	return string(text)
}

func (w writer) mail(label model.Label) *mime.Document {
	return mime.FromText(w.text(label, 40+w.IntN(60)))
}

func (w writer) samples(ham, spam int) []Sample {
	var samples []Sample
	for label, n := range [2]int{ham, spam} {
		for range n {
			samples = append(samples, Sample{w.mail(model.Label(label)), model.Label(label)})
		}
	}
	return samples
}

// tagged returns how many of 100 new messages reach the tag threshold.
func (w writer) tagged(c *Classifier, table *model.Table, label model.Label) int {
	n := 0
	for range 100 {
		if c.Judge(table, w.mail(label)).Score >= tag {
			n++
		}
	}
	return n
}

func teach(c *Classifier, table *model.Table, d *mime.Document, label model.Label) {
	features := c.Features(d)
	table.Add(features.Slots, label, c.Weigh(table, features, label))
}

// readyTable is shared: a test that teaches must clone it.
var readyTable = sync.OnceValue(func() *model.Table {
	c, err := New(DefaultSettings())
	if err != nil {
		panic(err)
	}
	return c.Train(newWriter(1).samples(ReadyAt, ReadyAt))
})
