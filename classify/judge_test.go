package classify

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"bayesmilter/mime"
	"bayesmilter/model"
)

func TestStarterTagsSpamAndLeavesOrdinaryMail(t *testing.T) {
	c, empty := newClassifier(t), model.NewTable()
	for folder, wantTagged := range map[string]bool{"ham": false, "spam": true} {
		for name, d := range readMail(t, folder) {
			if score := c.Judge(empty, d).Score; score >= tag != wantTagged {
				t.Errorf("%s/%s scores %.1f", folder, name, score)
			}
		}
	}
}

func TestStarterIsSmallAndOfThisVersion(t *testing.T) {
	if built := binary.LittleEndian.Uint64([]byte(embeddedStarter[:8])); built != version || len(embeddedStarter) > 4_000_000 {
		t.Errorf("the starter has %d bytes and version %d: rebuild it as docs/scoring.md says", len(embeddedStarter), built)
	}
}

func TestStarterKeepsOnlyCommonFeaturesAndNoHeaders(t *testing.T) {
	var samples []Sample
	for i, text := range []string{"shared secret", "shared", "shared"} {
		d := &mime.Document{Identity: [16]byte{byte(i)}, Text: text, Headers: []mime.Header{{Name: "received", Value: "relay"}}}
		samples = append(samples, Sample{d, model.Spam})
	}
	data, err := BuildStarter(samples)
	if err != nil {
		t.Fatal(err)
	}
	s, err := openStarter(string(data))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]uint32{"shared": 3, "secret": 0, "received:relay": 0, "header:received": 0} {
		if got := s.at(hashOf(name).slot()); got.Lessons != [2]uint32{model.Spam: want} {
			t.Errorf("%s has the counts %v", name, got)
		}
	}
}

func TestStarterIgnoresTheSitesSettings(t *testing.T) {
	own := newClassifier(t, func(s *Settings) { s.Ignore, s.Smoothing, s.MinDocuments = []string{"words:*", "pairs:*"}, 50, 1000 })
	d, empty := readMail(t, "spam")["money.eml"], model.NewTable()
	if got, want := own.Judge(empty, d).Score, newClassifier(t).Judge(empty, d).Score; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStarterHasNoSayOnceTheSiteIsReady(t *testing.T) {
	c, w := newClassifier(t), newWriter(10)
	table, d := c.Train(w.samples(ReadyAt-1, 2*ReadyAt)), readMail(t, "spam")["money.eml"]
	if Ready(table.Totals()) || c.Judge(table, d).Score == c.Score(table, c.Features(d)) {
		t.Error("the site is ready a lesson early")
	}
	teach(c, table, w.mail(model.Ham), model.Ham)
	if !Ready(table.Totals()) || c.Judge(table, d).Score != c.Score(table, c.Features(d)) {
		t.Error("the starter still has a say")
	}
}

func TestEvidenceSumsToTheScore(t *testing.T) {
	w, gtube := newWriter(11), &mime.Document{Text: "test", GTUBE: true}
	padded := mime.FromText(w.text(model.Ham, 300) + w.text(model.Spam, 80))
	for _, c := range []*Classifier{newClassifier(t), newClassifier(t, func(s *Settings) { s.GeneralStopWords, s.Prior = true, 0.3 })} {
		for _, table := range []*model.Table{model.NewTable(), c.Train(w.samples(20, 90)), readyTable()} {
			for _, d := range []*mime.Document{{}, wholeMail(), w.mail(model.Spam), readMail(t, "spam")["money.eml"], padded, gtube} {
				site, served := c.ExplainSite(table, d), c.Explain(table, d)
				if served.Result != c.Judge(table, d) || !d.GTUBE && site.Score != c.Score(table, c.Features(d)) {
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
	for _, item := range c.ExplainSite(table, d).Evidence {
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
	spam, ham := w.text(model.Spam, 90), w.text(model.Ham, 300)
	for _, text := range []string{ham + spam, spam + ham} {
		e := c.Explain(readyTable(), mime.FromText(text))
		if e.Score < tag || !slices.ContainsFunc(e.Evidence, func(e Evidence) bool { return strings.Contains(e.Name, "padding") }) {
			t.Errorf("padded spam scores %.1f", e.Score)
		}
	}
	if score := c.Judge(readyTable(), mime.FromText(ham+w.text(model.Spam, 6))).Score; score > 0 {
		t.Errorf("ham with a line of advertising scores %.1f", score)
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
