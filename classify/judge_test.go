package classify

import (
	"math"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"bayesmilter/mime"
	"bayesmilter/model"
)

func TestEvidenceSumsToTheScore(t *testing.T) {
	w, gtube := newWriter(11), &mime.Document{Text: "test", GTUBE: true}
	padded := mime.FromText(w.text(model.Ham, 300) + w.text(model.Spam, 80))
	for _, c := range []*Classifier{newClassifier(t), newClassifier(t, func(s *Settings) { s.GeneralStopWords, s.Prior = true, 0.3 })} {
		for _, table := range []*model.Table{model.NewTable(), c.Train(w.samples(20, 90)), readyTable()} {
			for _, d := range []*mime.Document{{}, wholeMail(), w.mail(model.Spam), readMail(t, "spam")["money.eml"], padded, gtube} {
				site, served := c.WithoutStarter().Explain(table, d), c.Explain(table, d)
				if served.Result != c.Judge(table, d) || !d.GTUBE && served.Score != c.Score(table, c.Features(d)) {
					t.Errorf("explaining changes the result for %.20q", d.Text)
				}
				for _, e := range []Explanation{site, served} {
					sum, last := 0.0, math.Inf(1)
					for _, item := range e.Evidence {
						if math.Abs(item.Weight) > last {
							t.Fatalf("%q is stronger than the evidence before it", item.Name)
						}
						sum, last = sum+item.Weight, math.Abs(item.Weight)
					}
					if !(math.Abs(sum-e.Score) < 1e-9) || d.GTUBE && e.Score != 1000 {
						t.Errorf("%.20q scores %v, and its evidence sums to %v", d.Text, e.Score, sum)
					}
				}
			}
		}
	}
}

func TestSpansPointAtTheTextAsItWasWritten(t *testing.T) {
	c, table := newClassifier(t), model.NewTable()
	teach(c, table, mime.FromText("free money 发票"), model.Spam)
	d := &mime.Document{Subject: "Ｆｒｅｅ!", Text: "a f.r.e.e MONEY 發|票"}
	got := map[string][]string{}
	for _, item := range c.WithoutStarter().Explain(table, d).Evidence {
		for _, span := range item.Spans {
			got[item.Name] = append(got[item.Name], either(span.Subject, d.Subject, d.Text)[span.Start:span.End])
		}
	}
	for name, want := range map[string][]string{"money": {"MONEY"}, "发票": {"發|票"}, "free": {"Ｆｒｅｅ", "f.r.e.e"}, "free money": {"f.r.e.e MONEY"}} {
		if !slices.Equal(got[name], want) {
			t.Errorf("%s is at %q, want %q", name, got[name], want)
		}
	}
}

func TestPaddingIsSetAside(t *testing.T) {
	c, w := newClassifier(t), newWriter(12)
	spam, ham, long := w.text(model.Spam, 120), w.text(model.Ham, 300), w.text(model.Ham, 3000)
	for name, d := range map[string]*mime.Document{
		"before": {Text: ham + spam}, "after": {Text: spam + ham}, "around": {Text: ham + spam + w.text(model.Ham, 300)},
		"past what is learned": {Text: long + spam}, "in the tail": {Text: long, Tail: ham + spam + long},
	} {
		e, sum := c.Explain(readyTable(), d), 0.0
		for _, item := range e.Evidence {
			sum += item.Weight
		}
		if e.Score < tag || math.Abs(sum-e.Score) > 1e-9 || !slices.ContainsFunc(e.Evidence, func(e Evidence) bool { return e.Adjustment == Padding }) {
			t.Errorf("%s: padded spam scores %.1f, and its evidence sums to %.1f", name, e.Score, sum)
		}
	}
	if score := c.Judge(readyTable(), mime.FromText(ham+w.text(model.Spam, 6))).Score; score > 0 {
		t.Errorf("ham with a line of advertising scores %.1f", score)
	}
}

func TestLayersScoreAsTheirTablesDo(t *testing.T) {
	c, d := newClassifier(t), newWriter(16).mail(model.Ham)
	common, each := c.JudgeLayers(readyTable(), d, []model.Layer{spamLayer{}})
	if common != c.Judge(readyTable(), d) || each[0] != c.Judge(readyTable().With(spamLayer{}), d) || each[0].Score <= common.Score {
		t.Errorf("got %v and %v", common, each)
	}
}

// A spamLayer has one spam lesson with every feature.
type spamLayer struct{}

func (spamLayer) Totals() model.Totals { return model.Totals{}.With(100, model.Spam, model.Whole) }

func (spamLayer) AddTo(counts []model.Counts, _ []model.Slot) {
	for i := range counts {
		counts[i].Weight[model.Spam] += uint32(model.Whole)
		counts[i].Lessons[model.Spam]++
	}
}

func TestResultCountsUnknownFeatures(t *testing.T) {
	c, table := newClassifier(t), model.NewTable()
	d := wholeMail()
	teach(c, table, d, model.Ham)
	if r := c.Judge(table, d); r.Unknown != 0 || r.SeenOnce != r.Features {
		t.Errorf("after one lesson: %+v", r)
	}
	if r := c.Judge(model.NewTable(), d); r.Unknown != len(c.Features(d).Slots) || r.SeenOnce != 0 {
		t.Errorf("before any: %+v", r)
	}
}

func TestJudgingIsSafeFromManyGoroutines(t *testing.T) {
	table := model.NewTable()
	c, want := newClassifier(t), newClassifier(t).Judge(table, wholeMail())
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 20 {
				if got := c.Judge(table, wholeMail()); got != want {
					t.Errorf("got %v, want %v", got, want)
				}
			}
		})
	}
	group.Wait()
}

func TestIntegerLogarithmIsAccurate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Uint64Min(1).Draw(t, "x")
		if got := float64(log2(x)) / bit; math.Abs(got-math.Log2(float64(x))) > 1e-4 {
			t.Fatalf("got %v", got)
		}
	})
}

func BenchmarkJudge(b *testing.B) {
	c := newClassifier(b)
	for _, name := range []string{"newsletter.eml", "zh-bill.eml"} {
		d := readMail(b, "ham")[name]
		for state, table := range map[string]*model.Table{"ready": readyTable(), "starter": model.NewTable()} {
			b.Run(name+"/"+state, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					c.Judge(table, d)
				}
			})
		}
	}
}
