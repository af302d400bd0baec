package classify

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bayesmilter/mime"
	"bayesmilter/model"
)

func TestLessonCountsMostWhereTheModelIsUnsure(t *testing.T) {
	c, w := newClassifier(t), newWriter(6)
	spam := c.Features(w.mail(model.Spam))
	known, doubted := c.Weigh(readyTable(), spam, model.Spam), c.Weigh(readyTable(), spam, model.Ham)
	news := c.Weigh(readyTable(), c.Features(mime.FromText("nothing like any lesson")), model.Spam)
	if known == 0 || doubted == 0 || 4*known > news || 4*doubted > news {
		t.Errorf("known %d, doubted %d, news %d", known, doubted, news)
	}
}

func TestFeedbackDoesNotSpoilTheModel(t *testing.T) {
	for name, lesson := range map[string]func(i int) (written, taught model.Label){
		"only spam is reported": func(int) (_, _ model.Label) { return model.Spam, model.Spam },
		"one click in nine is wrong": func(i int) (_, _ model.Label) {
			label := model.Label(i % 2)
			if i%9 == 0 {
				return label, label.Other()
			}
			return label, label
		},
	} {
		c, w, table := newClassifier(t), newWriter(7), readyTable().Clone()
		for i := range 1500 {
			written, taught := lesson(i)
			teach(c, table, w.mail(written), taught)
		}
		if ham, spam := w.tagged(c, table, model.Ham), w.tagged(c, table, model.Spam); ham > 0 || spam < 85 {
			t.Errorf("%s: %d%% of ham and %d%% of spam are tagged", name, ham, spam)
		}
	}
}

// relayed returns the mail as a relay with wordy headers passes it on.
func relayed(d *mime.Document) *mime.Document {
	for _, value := range []string{
		"from gw1.edge.example (gw1.edge.example [198.51.100.23]) (using TLSv1.3) by inbound.example.org (Postfix) with ESMTPS",
		"from scanner7.cloudgate.example (unknown [10.44.2.9]) by gw1.edge.example (CloudGate Appliance 8.2) with LMTP",
	} {
		d.Headers = append(d.Headers, mime.Header{Name: "received", Value: value})
	}
	return d
}

func TestNewRelayDoesNotTagHamWhenOnlyMissedSpamIsReported(t *testing.T) {
	c, w, table := newClassifier(t), newWriter(13), readyTable().Clone()
	for range 60 { // the spam that gets through reads like ham
		teach(c, table, relayed(mime.FromText(w.text(model.Ham, 12)+w.text(model.Spam, 8))), model.Spam)
	}
	var tagged [2]int
	for _, s := range w.samples(100, 100) {
		if c.Judge(table, relayed(s.Document)).Score >= tag {
			tagged[s.Label]++
		}
	}
	if tagged[model.Ham] > 0 || tagged[model.Spam] < 95 {
		t.Errorf("%d%% of ham and %d%% of spam are tagged", tagged[model.Ham], tagged[model.Spam])
	}
	e := c.Explain(table, relayed(w.mail(model.Ham)))
	sum, withheld := 0.0, false
	for _, item := range e.Evidence {
		sum, withheld = sum+item.Weight, withheld || item.Adjustment == HeaderLimit
	}
	if !withheld || math.Abs(sum-e.Score) > 1e-9 {
		t.Errorf("the score is %v, and the evidence sums to %v: %v", e.Score, sum, e.Evidence)
	}
}

func TestHeadersAloneStayUnderTheThresholdOnAScaleThatRaisesScores(t *testing.T) {
	c, w, table := newClassifier(t), newWriter(22), readyTable().Clone()
	for bin, n := range sampled(100, -9, 0, 2)[model.Spam] {
		table.Tally(model.Spam, model.Bin(bin), int(n))
	}
	for range 500 {
		teach(c, table, relayed(mime.FromText(w.text(model.Ham, 12)+w.text(model.Spam, 8))), model.Spam)
	}
	s := c.newScorer()
	score := s.score(table, c.Features(relayed(mime.FromText("nothing like any lesson"))), nil)
	if score.offset < 1 || score.headerLimit > headerLimit-1 || score.total >= tag {
		t.Errorf("got %+v", score)
	}
}

func TestSpamAloneDoesNotTagOrdinaryMail(t *testing.T) {
	c, table := newClassifier(t), model.NewTable()
	for range 40 {
		for _, d := range readMail(t, "spam") {
			teach(c, table, d, model.Spam)
		}
	}
	for name, d := range readMail(t, "ham") {
		if score := c.Judge(table, d).Score; score >= tag {
			t.Errorf("%s scores %.1f", name, score)
		}
	}
}

func TestSitesOwnRelayDoesNotTagHamBeforeAnyIsTaught(t *testing.T) {
	c, w, table := newClassifier(t), newWriter(26), model.NewTable()
	for range 30 {
		teach(c, table, relayed(w.mail(model.Spam)), model.Spam)
	}
	bare, passed := c.Judge(table, mime.FromText("qq")).Score, c.Judge(table, relayed(mime.FromText("qq"))).Score
	if passed > bare+tag/2 {
		t.Errorf("the relay takes the score from %.1f to %.1f", bare, passed)
	}
}

// Without ham, every common word is in spam alone, and ever more often.
func TestMoreSpamWithoutHamDoesNotRaiseHamFurther(t *testing.T) {
	c, w := newClassifier(t), newWriter(23)
	few, many, rise := c.Train(w.samples(0, 30)), c.Train(w.samples(0, 3000)), 0.0
	for _, s := range w.samples(100, 0) {
		rise += (c.Judge(many, s.Document).Score - c.Judge(few, s.Document).Score) / 100
	}
	if rise > 1 {
		t.Errorf("ham scores %.1f more", rise)
	}
}

func TestCorrectionChangesTheVerdictWithoutOvershoot(t *testing.T) {
	tables := map[string]*model.Table{"new": model.NewTable(), "ready": readyTable().Clone()}
	for _, c := range []*Classifier{newClassifier(t), newClassifier(t, func(s *Settings) { s.GeneralStopWords = true })} {
		for state, table := range tables {
			for label, mail := range [2]map[string]*mime.Document{model.Ham: readMail(t, "spam"), model.Spam: readMail(t, "ham")} {
				label := model.Label(label)
				mail["made up"] = newWriter(8).mail(label.Other())
				for name, d := range mail {
					features, weight := c.Features(d), c.Correct(table, d, label, tag)
					table.Add(features.Slots, label, weight)
					score := c.Judge(table, d).Score
					table.Remove(features.Slots, label, weight)
					if label == model.Ham && score >= 0 || label == model.Spam && (score < tag || score > tag+overshoot+1) {
						t.Errorf("%s site: %s, taught as %s with weight %d, scores %.1f", state, name, label, weight, score)
					}
				}
			}
		}
	}
}

func TestCorrectionOfBlankSpamIsLightAndSparesShortHam(t *testing.T) {
	c, w := newClassifier(t), newWriter(14)
	for state, table := range map[string]*model.Table{"even": readyTable().Clone(), "one-sided": c.Train(w.samples(ReadyAt, 5*ReadyAt))} {
		for _, sender := range []string{"kelly", "tom", "ann", "joe"} {
			blank := relayed(&mime.Document{Subject: "hi", Headers: []mime.Header{{Name: "from", Value: sender + "@example.net"}}})
			weight := c.Correct(table, blank, model.Spam, tag)
			table.Add(c.Features(blank).Slots, model.Spam, weight)
			if score := c.Judge(table, blank).Score; score < tag || weight > 2*fullLesson {
				t.Errorf("%s model: with the weight %d, the mail from %s scores %.1f", state, weight, sender, score)
			}
			if score := c.Judge(table, relayed(mime.FromText(w.text(model.Ham, 20)))).Score; score >= tag {
				t.Errorf("%s model: short ham by the same route scores %.1f", state, score)
			}
		}
	}
}

func TestCorrectionIsCapped(t *testing.T) {
	if weight := newClassifier(t).Correct(readyTable(), newWriter(9).mail(model.Ham), model.Spam, 900); weight != maxCorrection {
		t.Errorf("the weight is %d", weight)
	}
}

func TestReportCountsForTheNextSimilarMessageBeforeTheSiteIsReady(t *testing.T) {
	c, table := newClassifier(t), model.NewTable()
	for _, d := range readMail(t, "spam") {
		teach(c, table, d, model.Spam)
	}
	reported := readMail(t, "ham")["newsletter.eml"]
	similar := *reported
	similar.Text += "\nSee you there."
	before := c.Judge(table, &similar).Score
	teach(c, table, reported, model.Spam)
	if after := c.Judge(table, &similar).Score; after < before+1 {
		t.Errorf("the score went from %.1f to %.1f", before, after)
	}
}

func TestOrderMixesTheClassesHoweverTheyAreGiven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var keys []Key
		var total [2]int
		for i, day := range rapid.SliceOfN(rapid.Int64Range(0, 5), 1, 60).Draw(t, "days") {
			label := model.Label(rapid.IntRange(0, 1).Draw(t, "label"))
			keys = append(keys, Key{[16]byte{byte(i)}, label, time.Unix(day*86400, 0)})
			total[label]++
		}
		ordered := func(keys []Key) (out []Key) {
			for _, i := range Order(keys) {
				out = append(out, keys[i])
			}
			return out
		}
		got := ordered(keys)
		if len(got) != len(keys) || !slices.Equal(got, ordered(rapid.Permutation(keys).Draw(t, "shuffled"))) {
			t.Fatal("the order depends on how the keys were given")
		}
		spam := 0
		for i, key := range got {
			spam += int(key.Label)
			if ahead := spam*len(keys) - (i+1)*total[model.Spam]; max(ahead, -ahead) > len(keys) {
				t.Fatalf("%d of the first %d are spam, of %v", spam, i+1, total)
			}
		}
	})
}
