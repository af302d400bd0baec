package starter

import (
	"context"
	"fmt"
	"slices"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// fewLessons is how many of each class a site has that trained on little.
const fewLessons = 300

// A Figure is how much of a corpus reaches the default tag threshold in one setting.
type Figure struct {
	Index, Setting   string
	Tagged, Messages [2]int // by label
}

func (f Figure) String() string {
	text := fmt.Sprintf("%s, %s:", f.Index, f.Setting)
	for label, n := range f.Messages {
		if n > 0 {
			text += fmt.Sprintf("  %v %d of %d (%.2f%%)", model.Label(label), f.Tagged[label], n, 100*float64(f.Tagged[label])/float64(n))
		}
	}
	return text
}

// A Benchmark measures the filter as sites get it, but with a starter that was
// built without the mail at hand.
type Benchmark struct {
	Taught corpus.Sources // what the starter is built from
	Tests  []string       // indexes, which may be among those
	Narrow string         // the index of a site with one kind of ham, to score the tests of ham alone

	corpora []classify.Corpus
}

// Run reports each figure as it is found.
func (b Benchmark) Run(ctx context.Context, report func(Figure)) (err error) {
	if b.corpora, err = Corpora(ctx, b.Taught); err != nil {
		return err
	}
	for _, index := range b.Tests {
		if err := b.test(ctx, index, func(setting string, f Figure) {
			f.Index, f.Setting = index, setting
			report(f)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (b Benchmark) test(ctx context.Context, index string, report func(string, Figure)) error {
	mail, c, err := b.load(ctx, index)
	if err != nil {
		return err
	}
	untrained := score(c, model.NewTable(), mail, nothing)
	report("untrained", untrained)

	if untrained.Messages[model.Spam] == 0 && b.Narrow != "" {
		lessons, c, err := b.load(ctx, b.Narrow, index)
		if err == nil {
			report("trained on "+b.Narrow, score(c, c.Train(lessons), mail, nothing))
		}
		return err
	}
	if slices.Min(untrained.Messages[:]) < 2*fewLessons {
		return nil
	}
	reporting := func(setting string, older, newer []classify.Sample) {
		table := c.Train(older)
		report(setting, score(c, table, newer, nothing))
		report(setting+", then every message", score(c, table.Clone(), newer, everything))
		report(setting+", then missed spam", score(c, table.Clone(), newer, missedSpam))
		report(setting+", then missed spam by a new relay", score(c, table, relayed(newer), missedSpam))
	}
	reporting("taught the older half", mail[:len(mail)/2], mail[len(mail)/2:])
	older, newer := firstOfEach(mail, fewLessons)
	reporting(fmt.Sprint("taught the first ", fewLessons, " of each class"), older, newer)
	return nil
}

// load returns the mail of an index, and a classifier whose starter knows
// neither that nor the other indexes.
func (b Benchmark) load(ctx context.Context, index string, others ...string) ([]classify.Sample, *classify.Classifier, error) {
	mail, err := Read(ctx, corpus.Sources{Index: []string{index}})
	if err != nil {
		return nil, nil, err
	}
	var kept []classify.Corpus
	for i, taught := range b.corpora {
		if i >= len(b.Taught.Index) || b.Taught.Index[i] != index && !slices.Contains(others, b.Taught.Index[i]) {
			kept = append(kept, taught)
		}
	}
	c, err := classify.New(classify.DefaultSettings())
	if err == nil {
		c, err = c.WithStarter(string(classify.BuildStarter(kept)))
	}
	return mail, c, err
}

// feedback is what a site is taught of the mail that it has scored.
type feedback int

const (
	nothing feedback = iota
	missedSpam
	everything
)

// score counts what is tagged.
func score(c *classify.Classifier, table *model.Table, mail []classify.Sample, taught feedback) (f Figure) {
	tag := policy.Default().Thresholds.Tag.Score
	for _, s := range mail {
		features := c.Features(s.Document)
		f.Messages[s.Label]++
		tagged := policy.Round(c.Score(table, features)) >= tag
		if tagged {
			f.Tagged[s.Label]++
		}
		switch {
		case taught == everything:
			c.Teach(table, features, s.Label)
		case taught == missedSpam && !tagged && s.Label == model.Spam:
			table.Add(features.Slots, s.Label, c.Weigh(table, features, s.Label))
		}
	}
	return f
}

func firstOfEach(mail []classify.Sample, n int) (first, rest []classify.Sample) {
	var seen [2]int
	for _, s := range mail {
		if seen[s.Label]++; seen[s.Label] <= n {
			first = append(first, s)
		} else {
			rest = append(rest, s)
		}
	}
	return first, rest
}

// relayed returns the mail as it comes through a gateway that adds four headers.
func relayed(mail []classify.Sample) (passed []classify.Sample) {
	for _, s := range mail {
		d := *s.Document
		d.Headers = append([]mime.Header{
			{Name: "received", Value: "from gw1.edge.example (gw1.edge.example [198.51.100.23]) (using TLSv1.3) by inbound.example.org with ESMTPS"},
			{Name: "received", Value: "from scanner7.gate.example (unknown [10.44.2.9]) by gw1.edge.example (Gate Appliance 8.2) with LMTP"},
			{Name: "x-gate", Value: "clean"},
			{Name: "x-gate-id", Value: "7"},
		}, d.Headers...)
		passed = append(passed, classify.Sample{Document: &d, Label: s.Label})
	}
	return passed
}
