package personal

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

var indexes = flag.String("index", "", "for the benchmarks: a pattern for index files, which list spam|ham PATH in order of arrival")

type labelled struct {
	Message
	label model.Label
}

// onCorpora runs a benchmark on each corpus, with the classes spread evenly
// through each other and each in its own order.
func onCorpora(b *testing.B, measure func(c *classify.Classifier, mail []labelled) map[string]float64) {
	c := testenv.Must(classify.New(classify.DefaultSettings()))
	for _, path := range testenv.Must(filepath.Glob(*indexes)) {
		b.Run(filepath.Base(filepath.Dir(path)), func(b *testing.B) {
			mail := readCorpus(b, c, path)
			var figures map[string]float64
			for b.Loop() {
				figures = measure(c, mail)
			}
			for name, figure := range figures {
				b.ReportMetric(figure, name)
			}
		})
	}
}

func readCorpus(b *testing.B, c *classify.Classifier, index string) []labelled {
	var all []labelled
	var keys []classify.Key
	for item, err := range testenv.Must(corpus.Open(corpus.Sources{Index: []string{index}}, mime.Options{})).Items(b.Context()) {
		if testenv.Check(b, err); item.Document != nil {
			all = append(all, labelled{Message{item.Document, c.Features(item.Document)}, item.Label})
			keys = append(keys, classify.Key{Label: item.Label, Sent: timeOf(len(keys))})
		}
	}
	mail := make([]labelled, len(all))
	for i, from := range classify.Order(keys) {
		mail[i] = all[from]
	}
	return mail
}

func trained(c *classify.Classifier, mail []labelled) *testSite {
	table := model.NewTable()
	for _, m := range mail {
		c.Teach(table, m.Features, m.label)
	}
	return &testSite{c: c, table: table}
}

// untouched returns the site without its users.
func (s *testSite) untouched() *testSite { return &testSite{c: s.c, table: s.table.Clone()} }

// teachAll is what a report would do if it went straight into the site's table.
func (s *testSite) teachAll(m labelled) {
	s.table.Add(m.Features.Slots, m.label, s.c.Weigh(s.table, m.Features, m.label))
}

func (s *testSite) wrongOn(m labelled, recipients ...string) bool {
	return s.tags(m.Document, recipients...) != (m.label == model.Spam)
}

// tagged returns the percentage of each class that is tagged for users without reports.
func (s *testSite) tagged(mail []labelled) (percent [2]float64) {
	var all [2]float64
	table := s.Pooled(s.table)
	for _, m := range mail {
		if all[m.label]++; thresholds.Action(s.c.Score(table, m.Features)) > policy.None {
			percent[m.label]++
		}
	}
	return [2]float64{100 * percent[0] / all[0], 100 * percent[1] / all[1]}
}

// mistakes has users in turn report the mail that the site gets wrong for them.
func (s *testSite) mistakes(mail []labelled, users int) (reports float64) {
	for i, m := range mail {
		if user := fmt.Sprint("user", i%users, "@example.org"); s.wrongOn(m, user) {
			s.report(user, m.label, m.Message)
			reports++
		}
	}
	return reports
}

// BenchmarkWrongReports trains on a third of the mail. Twenty users report their
// mistakes on the second third, and one or three others report 10, 30 or 300
// messages of it with the wrong label. It gives the worst change, in points, to
// the last third's ham tagged and spam caught for everyone else, and that of
// teaching 300 such messages straight to the site.
func BenchmarkWrongReports(b *testing.B) {
	onCorpora(b, func(c *classify.Classifier, mail []labelled) map[string]float64 {
		third := len(mail) / 3
		s, stream, later := trained(c, mail[:third]), mail[third:2*third], mail[2*third:]
		s.mistakes(stream, 20)
		before, figures := s.tagged(later), map[string]float64{}
		note := func(name string, before, after [2]float64) {
			figures["ham+/"+name] = max(figures["ham+/"+name], after[model.Ham]-before[model.Ham])
			figures["spam-/"+name] = max(figures["spam-/"+name], before[model.Spam]-after[model.Spam])
		}
		for label := model.Ham; label <= model.Spam; label++ {
			class := slices.DeleteFunc(slices.Clone(stream), func(m labelled) bool { return m.label != label })
			direct := s.untouched()
			clean := direct.tagged(later)
			for _, m := range class[:min(len(class), 300)] {
				direct.teachAll(labelled{m.Message, label.Other()})
			}
			note("direct", clean, direct.tagged(later))
			for _, users := range []int{1, 3} {
				reported := 0
				for _, each := range []int{10, 30, 300} {
					for ; reported < users*each; reported++ {
						s.report(fmt.Sprint("wrong", reported%users), label.Other(), class[(reported+reported/len(class))%len(class)].Message)
					}
					note(fmt.Sprint("by-", users), before, s.tagged(later))
				}
				for user := range users {
					s.Set(fmt.Sprint("wrong", user), new(User))
				}
			}
		}
		return figures
	})
}

// BenchmarkHonestReports trains on 400 messages. Twenty users report their
// mistakes up to the last third, on which it gives the percentages for everyone
// else: before, with every report taught straight to the site, and as pooled.
func BenchmarkHonestReports(b *testing.B) {
	onCorpora(b, func(c *classify.Classifier, mail []labelled) map[string]float64 {
		s, stream, later := trained(c, mail[:400]), mail[400:2*len(mail)/3], mail[2*len(mail)/3:]
		direct := s.untouched()
		for _, m := range stream {
			if direct.wrongOn(m) {
				direct.teachAll(m)
			}
		}
		before, best := s.tagged(later), direct.tagged(later)
		reports := s.mistakes(stream, 20)
		after := s.tagged(later)
		return map[string]float64{
			"reports": reports, "spam-before": before[model.Spam], "spam-direct": best[model.Spam], "spam-pooled": after[model.Spam],
			"ham-before": before[model.Ham], "ham-direct": best[model.Ham], "ham-pooled": after[model.Ham],
		}
	})
}

// BenchmarkOneMailbox counts the mistakes of an untrained site whose only user
// reports each of them: taught straight to the site, and as the user's own.
func BenchmarkOneMailbox(b *testing.B) {
	onCorpora(b, func(c *classify.Classifier, mail []labelled) map[string]float64 {
		own, direct, figures := trained(c, nil), trained(c, nil), map[string]float64{}
		for _, m := range mail {
			if direct.wrongOn(m) {
				direct.teachAll(m)
				figures[m.label.String()+"-direct"]++
			}
			if own.wrongOn(m, ann) {
				own.report(ann, m.label, m.Message)
				figures[m.label.String()+"-own"]++
			}
		}
		return figures
	})
}

// BenchmarkJunkedList trains on half of the mail. For each list with 20 later
// good posts or more, a user junks the first three. It gives the lowest
// percentage of a list's other posts tagged for that user, and the points by
// which that user's remaining ham is tagged more at worst.
func BenchmarkJunkedList(b *testing.B) {
	onCorpora(b, func(c *classify.Classifier, mail []labelled) map[string]float64 {
		s, lists := trained(c, mail[:len(mail)/2]), map[string][]labelled{}
		ham := slices.DeleteFunc(slices.Clone(mail[len(mail)/2:]), func(m labelled) bool { return m.label == model.Spam })
		for _, m := range ham {
			lists[listOf(m.Document)] = append(lists[listOf(m.Document)], m)
		}
		maps.DeleteFunc(lists, func(list string, posts []labelled) bool { return list == "" || len(posts) < 20 })
		percent := func(mail []labelled) float64 {
			return 100 * float64(len(slices.DeleteFunc(slices.Clone(mail), func(m labelled) bool { return !s.tags(m.Document, ann) }))) / float64(max(1, len(mail)))
		}
		figures := map[string]float64{"lists": float64(len(lists)), "list-tagged": 100}
		for list, posts := range lists {
			rest := slices.DeleteFunc(slices.Clone(ham), func(m labelled) bool { return listOf(m.Document) == list })
			before := percent(rest)
			for _, m := range posts[:movesToDecide] {
				s.report(ann, model.Spam, m.Message)
			}
			figures["list-tagged"] = min(figures["list-tagged"], percent(posts[movesToDecide:]))
			figures["other-ham+"] = max(figures["other-ham+"], percent(rest)-before)
			s.Set(ann, new(User))
		}
		return figures
	})
}
