package report

import (
	"encoding/binary"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A fixture is a site's history under construction.
type fixture struct {
	t       *testing.T
	history *history.History
	site    Site
	now     time.Time
	serial  uint64

	recipient string // that the report is on
}

func newFixture(t *testing.T) *fixture {
	h := history.Open(filepath.Join(t.TempDir(), history.FileName), config.History{Days: 30, MaxSize: 1e9, KeepText: "none"}, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { _ = h.Close() })
	return &fixture{t: t, history: h, site: Site{Rules: Rules{Rule: policy.Default().Rule}, Ready: true}, now: time.Now()}
}

// A batch is n messages that are alike.
type batch struct {
	n         int
	score     float64
	daysAgo   int
	to        string
	mode      policy.Mode
	source    history.Source
	label     model.Label
	candidate history.Candidate

	unknown, seenOnce int // of 100 features
}

func (f *fixture) add(batches ...batch) *fixture {
	for _, b := range batches {
		at := f.now.Add(-time.Duration(b.daysAgo)*24*time.Hour - time.Minute)
		for range b.n {
			doc := new(mime.Document)
			f.serial++
			binary.BigEndian.PutUint64(doc.Identity[:], f.serial)
			f.history.Record(history.Record{
				ID: history.NewID(at), Recipients: []string{b.to}, Candidate: b.candidate, Features: 100, Unknown: b.unknown, SeenOnce: b.seenOnce,
				Verdict: policy.Verdict{Score: b.score, Action: f.site.Thresholds.Action(b.score), Mode: b.mode, Reason: policy.ByScore, Thresholds: f.site.Thresholds},
			}, doc)
			if b.source != history.Unmarked {
				f.history.Mark(doc.Identity, history.Mark{Source: b.source, Label: b.label, Time: at})
			}
		}
	}
	return f
}

func (f *fixture) report() Report {
	f.t.Helper()
	r, err := Build(f.t.Context(), f.history, Scope{LastDays(DefaultDays, f.now), f.recipient}, f.site)
	if err != nil {
		f.t.Fatal(err)
	}
	return r
}
