package classify

import (
	"fmt"
	"testing"

	"bayesmilter/mime"
	"bayesmilter/model"
)

func (s *starter) priorOf(name string) prior {
	priors := make([]prior, 1)
	s.gather(priors, []model.Slot{hashOf(name).slot()})
	return priors[0]
}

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
	if built := word64(embeddedStarter, 0); built != version || len(embeddedStarter) > 6_000_000 {
		t.Errorf("the starter has %d bytes and version %d: rebuild it as docs/scoring.md says", len(embeddedStarter), built)
	}
}

func TestStarterLearnsWordsAndNotHowMailWasCollected(t *testing.T) {
	w := newWriter(17)
	ham, spam, foreign := w.samples(60, 0), w.samples(0, 60), w.samples(0, 10)
	for i, s := range spam {
		s.Document.Text += either(i < 12, " jackpot 2291", "") + either(i < 2, " secret", "") + "\nthe collector's footer"
		s.Document.Headers = []mime.Header{{Name: "received", Value: "relay"}, {Name: "from", Value: "trap@collector.test"}}
	}
	for i, s := range foreign {
		s.Document.Text = fmt.Sprint("добрый день ", i)
	}
	at := starterOf(t, ham, spam, foreign).priorOf
	if at("jackpot").ratio <= 0 || at("huaa").ratio >= 0 || at("secret") != (prior{}) {
		t.Errorf("jackpot has %v, a word of ham %v, and one in two messages %v", at("jackpot"), at("huaa"), at("secret"))
	}
	for _, name := range []string{"footer", "received:relay", "2291", "день"} {
		if at(name).ratio != 0 {
			t.Errorf("%s has the prior %v", name, at(name))
		}
	}
}

// starterOf returns a starter model that is built of corpora.
func starterOf(t *testing.T, mail ...[]Sample) *starter {
	t.Helper()
	var corpora []Corpus
	for _, samples := range mail {
		corpus, err := NewCorpus(samples, 1)
		if err != nil {
			t.Fatal(err)
		}
		corpora = append(corpora, corpus)
	}
	s, err := openStarter(string(BuildStarter(corpora)))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCopiesOfOneSpamTeachTheStarterLessThanAsManyOthers(t *testing.T) {
	w := newWriter(25)
	mail, copied := w.samples(400, 100), w.text(model.Spam, 60)
	for range 15 {
		mail = append(mail, Sample{mime.FromText(copied + "parcel"), model.Spam}, Sample{mime.FromText(w.text(model.Spam, 60) + "jackpot"), model.Spam})
	}
	s := starterOf(t, mail)
	if ofCopies, ofOthers := s.priorOf("parcel").ratio, s.priorOf("jackpot").ratio; ofCopies <= 0 || 4*int(ofCopies) > int(ofOthers) {
		t.Errorf("the copies' word has the ratio %d, and the others' %d", ofCopies, ofOthers)
	}
}

func TestEverydayWordsOfARareLanguageAreHardToOutweigh(t *testing.T) {
	mail := newWriter(27).samples(2000, 0)
	for i := range 8 {
		mail[i].Document.Text += " agenda"
		mail = append(mail, Sample{mime.FromText(fmt.Sprint("добрый день ", i)), model.Ham})
	}
	s := starterOf(t, mail)
	if rare, everyday := s.priorOf("agenda").strength, s.priorOf("день").strength; everyday/10 < rare {
		t.Errorf("a rare English word has the strength %d, and an everyday Russian one %d", rare, everyday)
	}
}

func TestHeadersDoNotThinWhatTheStarterSaysOfAText(t *testing.T) {
	c, empty := newClassifier(t), model.NewTable()
	text := readMail(t, "spam")["money.eml"].Text
	if bare, passed := c.Judge(empty, mime.FromText(text)).Score, c.Judge(empty, relayed(mime.FromText(text))).Score; bare < tag || passed != bare {
		t.Errorf("the text scores %.2f, and %.2f with headers", bare, passed)
	}
}

func TestTraitTakesNoRatioFromAWordInItsSlot(t *testing.T) {
	priors := make([]prior, model.Slots)
	priors[hashOf("shape:new suffix").slot()].ratio = 20 * priorUnit
	c, err := newClassifier(t).WithStarter(string(encodeStarter(priors, nil)))
	if err != nil {
		t.Fatal(err)
	}
	if score := c.Judge(model.NewTable(), mailFrom("a@acme.top", "Hello")).Score; score != 0 {
		t.Errorf("it scores %.1f", score)
	}
}

// The site's ham is all of one kind, and its spam reads like ordinary mail.
func TestReadySiteSparesKindsOfMailThatItNeverTaught(t *testing.T) {
	c, w := newClassifier(t), newWriter(18)
	samples := w.samples(ReadyAt, ReadyAt)
	spam := readMail(t, "spam")
	for i, s := range samples[ReadyAt:] {
		s.Document.Text = spam[[]string{"inheritance.eml", "invoices.eml", "money.eml"}[i%3]].Text + w.text(model.Spam, 10)
	}
	table := c.Train(samples)
	for name, d := range readMail(t, "ham") {
		if score := c.Judge(table, d).Score; score >= tag/2 {
			t.Errorf("%s scores %.1f", name, score)
		}
	}
	if d := spam["money.eml"]; !Ready(table.Totals()) || c.Judge(table, d) == c.WithoutStarter().Judge(table, d) {
		t.Error("the site is not ready, or the starter has lost its say")
	}
}

func TestSitesLessonsOutweighTheStarter(t *testing.T) {
	c, table := newClassifier(t), readyTable().Clone()
	d := readMail(t, "spam")["money.eml"]
	for range 5 {
		teach(c, table, d, model.Ham)
	}
	if score := c.Judge(table, d).Score; score >= 0 {
		t.Errorf("it scores %.1f", score)
	}
}

// A change here means that the embedded starter is not what `make starter` builds.
func TestStarterFitIsUnchanged(t *testing.T) {
	w := newWriter(21)
	var corpora []Corpus
	for i, samples := range [][]Sample{w.samples(80, 30), w.samples(15, 60)} {
		for n, s := range samples {
			s.Document.Identity = [16]byte{byte(n * 37), byte(i)}
			from := fmt.Sprintf("Acme <%s@%s%d.example>", [2]string{"news", "info"}[s.Label], either(n%7 == 0 || s.Label == model.Ham, "acme", "other"), n)
			s.Document.Headers = []mime.Header{{Name: "from", Value: from}}
		}
		corpus, err := NewCorpus(samples, float64(1+i))
		if err != nil {
			t.Fatal(err)
		}
		corpora = append(corpora, corpus)
	}
	s, err := openStarter(string(BuildStarter(corpora)))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]prior{"huaa": {-310, 2062}, "syaa": {478, 117}, "zoaa": {-1, 3530}, "zoba": {1, 3280}} {
		// Processors may round differently.
		if got := s.priorOf(name); max(got.ratio-want.ratio, want.ratio-got.ratio) > 1 || got.strength != want.strength {
			t.Errorf("%s has %v, not %v: rebuild the starter, and put the new value here", name, got, want)
		}
	}
	for name, want := range map[string]int16{"shape:name fits the domain": -369, "shape:name fits nothing": 1704} {
		if got := s.traits[hashOf(name).slot()]; max(got-want, want-got) > 1 {
			t.Errorf("%s has %v, not %v: rebuild the starter, and put the new value here", name, got, want)
		}
	}
}
