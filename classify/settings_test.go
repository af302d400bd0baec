package classify

import (
	"math"
	"slices"
	"strings"
	"testing"

	"bayesmilter/mime"
	"bayesmilter/model"
)

func TestSiteDictionaryKeepsAWordWhole(t *testing.T) {
	d := mime.FromText("购买区块链产品")
	checkNames(t, names(newClassifier(t), d), nil, []string{"区块链"})
	c := newClassifier(t, func(s *Settings) { s.Dictionary = []Word{{Text: "區塊鏈"}} })
	checkNames(t, names(c, d), []string{"区块链", "购买 区块链"}, nil)
}

func TestStopWordsAreInNoFeature(t *testing.T) {
	c := newClassifier(t, func(s *Settings) { s.GeneralStopWords, s.StopWords = true, []string{"ACME", "示例科技", "2026"} })
	got := names(c, &mime.Document{Subject: "Acme news", Text: "The offer is not free, Acme 2026. 示例科技的产品不退订"})
	checkNames(t, got, []string{"not", "not free", "不", "退订", "产品", "subject:news"}, []string{"the", "is", "offer not"})
	for _, name := range got {
		if strings.Contains(name, "acme") || strings.Contains(name, "2026") || strings.ContainsAny(name, "示例科技的") {
			t.Errorf("there is a feature %q", name)
		}
	}
}

func TestIgnoredFeaturesAreLeftOut(t *testing.T) {
	all := names(newClassifier(t), wholeMail())
	for _, name := range all {
		c := newClassifier(t, func(s *Settings) { s.Ignore = []string{name} })
		c.vocabulary.segmenter = english // quicker to load, and no matter here
		checkNames(t, names(c, wholeMail()), nil, []string{name})
	}
	for family, gone := range map[string]string{"Received:*": "received:by mx", "words:*": "offer", "pairs:*": "special offer", "han-pairs:*": "惠代", "link:*": "link:.uk"} {
		c := newClassifier(t, func(s *Settings) { s.Ignore = []string{family} })
		checkNames(t, all, []string{gone}, nil)
		checkNames(t, names(c, wholeMail()), []string{"subject:offer"}, []string{gone})
	}
}

func TestCountingSettingsShapeAFeaturesWeight(t *testing.T) {
	const rare, common = model.Slot(1), model.Slot(2)
	table := model.NewTable()
	table.Add([]model.Slot{rare, common}, model.Spam, model.Whole)
	table.Add([]model.Slot{common}, model.Spam, model.Whole)
	table.Add([]model.Slot{3, 4, 5}, model.Ham, model.Whole)
	plain := newClassifier(t)
	if c := newClassifier(t, func(s *Settings) { s.MinDocuments = 2 }); c.Ratio(table, rare) != 0 || c.Ratio(table, common) <= 0 {
		t.Error("min_documents did not silence just the rare feature")
	}
	if c := newClassifier(t, func(s *Settings) { s.MaxDocumentShare = 0.5 }); c.Ratio(table, rare) <= 0 || c.Ratio(table, common) != 0 {
		t.Error("max_document_share did not silence just the common feature")
	}
	if c := newClassifier(t, func(s *Settings) { s.Smoothing = 10 }); c.Ratio(table, rare) >= plain.Ratio(table, rare)/2 {
		t.Error("more smoothing did not weaken a rare feature")
	}
}

func TestPriorShiftsTheScoreByItsOdds(t *testing.T) {
	d := newWriter(5).mail(model.Ham)
	shifted := newClassifier(t, func(s *Settings) { s.Prior = 0.8 }).Judge(readyTable(), d).Score
	if shift := shifted - newClassifier(t).Judge(readyTable(), d).Score; math.Abs(shift-2) > 0.001 {
		t.Errorf("odds of 4 to 1 moved the score by %v", shift)
	}
}

func TestEverySettingChangesTheFingerprint(t *testing.T) {
	seen := map[string]bool{DefaultSettings().Fingerprint(): true}
	for i, change := range []func(*Settings){
		func(s *Settings) { s.Dictionary = []Word{{Text: "区块链"}} },
		func(s *Settings) { s.Dictionary = []Word{{Text: "区块链", Frequency: 5}} },
		func(s *Settings) { s.GeneralStopWords = true },
		func(s *Settings) { s.StopWords = []string{"a", "b"} },
		func(s *Settings) { s.Ignore = []string{"a", "b"} },
		func(s *Settings) { s.Smoothing = 2 },
		func(s *Settings) { s.Prior = 0.5 },
		func(s *Settings) { s.MinDocuments = 2 },
		func(s *Settings) { s.MaxDocumentShare = 0.5 },
	} {
		s := DefaultSettings()
		change(&s)
		if seen[s.Fingerprint()] {
			t.Errorf("change %d has the fingerprint of other settings", i)
		}
		seen[s.Fingerprint()] = true
		s.StopWords = append(s.StopWords, s.StopWords...)
		slices.Reverse(s.Ignore)
		if !seen[s.Fingerprint()] {
			t.Errorf("repeating or reordering the lists of change %d gave a new fingerprint", i)
		}
	}
}

func TestImpossibleSettingsAreRefusedByName(t *testing.T) {
	for want, change := range map[string]func(*Settings){
		"smoothing":          func(s *Settings) { s.Smoothing = math.NaN() },
		"prior":              func(s *Settings) { s.Prior = 1 },
		"min_documents":      func(s *Settings) { s.MinDocuments = -1 },
		"max_document_share": func(s *Settings) { s.MaxDocumentShare = 0 },
		"ignore":             func(s *Settings) { s.Ignore = []string{"*"} },
		"not Chinese":        func(s *Settings) { s.Dictionary = []Word{{Text: "bitcoin"}} },
	} {
		s := DefaultSettings()
		change(&s)
		if _, err := New(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

func TestDictionaryIsReadAsPeopleSaveIt(t *testing.T) {
	want := []Word{{"区块链", 1200}, {"云原生", 0}}
	for _, file := range []string{
		"区块链 1200\n云原生\n",
		"区块链,1200.0\n云原生,0.0E+00",
		"区块链;1.200E+03\n云原生;",
		"\ufeff# ours\r\n区块链\t1200\tn\r\n\r\n云原生\tnz",
		"\"区块链\",\"1200\"\r云原生,,\r",
		"\xff\xfe\x3a\x53\x57\x57\xfe\x94;\x001\x002\x000\x000\x00\n\x00\x91\x4e\x9f\x53\x1f\x75",
	} {
		if got, err := ParseDictionary(strings.NewReader(file)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v", file, got, err)
		}
	}
	for _, line := range []string{`区块链,"1,200"`, "区块链;1.200", "区块链 1 200", "区块链 NaN", "区块链 -3", "区块链 云原生", "word,frequency", "\xc7\xf8\xbf\xe9"} {
		if _, err := ParseDictionary(strings.NewReader("云原生\n" + line)); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%q gives %v, want an error with its line", line, err)
		}
	}
}

func TestStopWordsMayShareALine(t *testing.T) {
	got, err := ParseStopWords(strings.NewReader("\ufeffone, two\r\n# not this\n三、四"))
	if want := []string{"one", "two", "三", "四"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
