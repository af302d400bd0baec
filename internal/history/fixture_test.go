package history

import (
	"crypto/sha256"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func defaults() config.History { return config.History{Days: 30, MaxSize: 1e9, KeepText: "doubtful"} }

func open(tb testing.TB, settings config.History) *History {
	tb.Helper()
	return openAt(tb, filepath.Join(tb.TempDir(), FileName), settings)
}

func openAt(tb testing.TB, path string, settings config.History) *History {
	tb.Helper()
	h := Open(path, settings, slog.New(slog.DiscardHandler))
	tb.Cleanup(func() { _ = h.Close() })
	return h
}

// verdict is one in shadow, with tag at 5 and quarantine at 10.
func verdict(at time.Time, score float64) Record {
	thresholds := policy.Thresholds{Tag: policy.At(5), Quarantine: policy.At(10)}
	return Record{
		ID: NewID(at), Sender: "<bounce@example.com>", Recipients: []string{"<user@example.org>"},
		Verdict: policy.Verdict{Score: score, Action: thresholds.Action(score), Reason: policy.ByScore, Thresholds: thresholds},
	}
}

func document(subject, text string) *mime.Document {
	sum := sha256.Sum256([]byte(subject + "\n" + text))
	return &mime.Document{
		Identity: [16]byte(sum[:]), Subject: subject, Text: text,
		Headers: []mime.Header{{Name: "from", Value: "Shop <news@example.net>"}},
	}
}

// record adds a verdict of a minute ago, and returns it with its identity.
func record(h *History, score float64, subject, text string) Record {
	e, doc := verdict(time.Now().Add(-time.Minute), score), document(subject, text)
	h.Record(e, doc)
	e.Identity = doc.Identity
	return e
}

func teach(h *History, e Record, source Source, label model.Label) {
	h.Mark(e.Identity, Mark{Source: source, Label: label, Time: time.Now()})
}

func subjects(entries []Record) (all []string) {
	for _, e := range entries {
		all = append(all, e.Subject)
	}
	return all
}

func lastDays(tb testing.TB, h *History, days int) Summary {
	return testenv.Must(h.Summary(tb.Context(), time.Now().AddDate(0, 0, -days), time.Now()))
}
