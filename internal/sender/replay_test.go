package sender

import (
	"flag"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"bayesmilter/internal/corpus"
	"bayesmilter/internal/proof"
	"bayesmilter/internal/signals"
	"bayesmilter/mime"
	"bayesmilter/model"
)

var (
	indexes = flag.String("index", "", "for BenchmarkReplay: a pattern for index files, which list spam|ham PATH in order of arrival")
	direct  = flag.Bool("direct", false, "for BenchmarkReplay: drop the headers of mailing lists, as if each post were private mail")
)

// BenchmarkReplay counts the signals in real ham. Each message is examined and
// then taught. With -v it lists the ham that signals alone would tag.
func BenchmarkReplay(b *testing.B) {
	paths, err := filepath.Glob(*indexes)
	if err != nil {
		b.Fatal(err)
	}
	for _, path := range paths {
		b.Run(filepath.Base(filepath.Dir(path)), func(b *testing.B) {
			ham := readHam(b, path)
			var counts map[string]float64
			for b.Loop() {
				counts = replay(b, ham)
			}
			b.ReportMetric(float64(len(ham)), "ham")
			for name, count := range counts {
				b.ReportMetric(count, name)
			}
		})
	}
}

func readHam(b *testing.B, index string) (ham []*mime.Document) {
	c, err := corpus.Open(corpus.Sources{Index: []string{index}}, mime.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for item, err := range c.Items(b.Context()) {
		if err != nil {
			b.Fatal(err)
		}
		if d := item.Document; d != nil && item.Label == model.Ham {
			if *direct {
				d.Headers = slices.DeleteFunc(d.Headers, func(h mime.Header) bool {
					return posted(&mime.Document{Headers: []mime.Header{h}}) || h.Name == "list-unsubscribe" || h.Name == "precedence" || h.Name == "reply-to"
				})
			}
			ham = append(ham, d)
		}
	}
	return ham
}

// replay takes the recipient from Delivered-To, or else from To, and believes the
// topmost verifier. Mail from a recipient also counts as sent from here.
func replay(b *testing.B, ham []*mime.Document) map[string]float64 {
	const tag, certainHam = 5, -10
	var m Memory
	counts, now, ours := map[string]float64{"tagged": 0}, time.Now(), map[string]bool{}
	for _, d := range ham {
		a := Arrival{Document: d, Time: now, AuthservID: proof.Verifier(d.AuthResults), Weights: signals.DefaultWeights()}
		if delivered := d.Delivery.DeliveredTo; len(delivered) > 0 {
			a.Recipients = delivered[:1]
		} else if to := addressesIn(d.Header("to")); len(to) > 0 && !posted(d) {
			a.Recipients = []string{to[0].mailbox}
		}
		for _, to := range a.Recipients {
			ours[to] = true
		}
		if ours[d.Sender()] {
			m.NoteSent(Sent{Document: d, Time: now, Account: d.Sender()})
		}
		f := m.Examine(a)
		for _, s := range f.Signals {
			counts[string(s.Name)]++
		}
		if score, _ := signals.Apply(certainHam, f.Signals); score >= tag {
			if counts["tagged"]++; testing.Verbose() {
				b.Log(d.Header("from"), "to", a.Recipients, f.Signals)
			}
		}
		f.Remember(certainHam)
		m.Taught.Learn(d)
	}
	return counts
}
