package history

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/testenv"
)

// onDisk returns the bytes of the database and of its log.
func onDisk(h *History) (all []byte) {
	for _, path := range testenv.Must(filepath.Glob(h.path + "*")) {
		all = append(all, testenv.Must(os.ReadFile(path))...)
	}
	return all
}

func TestExpiredMailLeavesTheDisk(t *testing.T) {
	h := open(t, defaults())
	old := func() {
		e := verdict(time.Now().AddDate(0, 0, -10), 20)
		e.Recipients = []string{"secret@example.org"}
		h.Record(e, document("secret subject", strings.Repeat("secret text ", 3000)))
	}
	old()
	record(h, 20, "recent", "kept text")
	old()
	if _ = h.Flush(t.Context()); !bytes.Contains(onDisk(h), []byte("secret")) {
		t.Fatal("the text never reached the disk")
	}

	settings := defaults()
	settings.Days = 7
	h.Configure(settings)
	recent := testenv.Must(h.Search(t.Context(), Query{Subject: "recent"})).Records
	if len(recent) != 1 || !recent[0].HasText || bytes.Contains(onDisk(h), []byte("secret")) {
		t.Errorf("recent mail: %+v; old mail on disk: %v", recent, bytes.Contains(onDisk(h), []byte("secret")))
	}
	if n := lastDays(t, h, 20).Verdicts.Flagged(); n != 3 {
		t.Errorf("the counters have %d flagged messages, want all 3", n)
	}

	settings.KeepText = "none"
	h.Configure(settings)
	if e, doc, err := h.Get(t.Context(), recent[0].ID); err != nil || e.HasText || doc != nil || bytes.Contains(onDisk(h), []byte("kept text")) {
		t.Errorf("text outlived keep_text = none: %+v, %v", e, err)
	}

	settings.Days = 0
	h.Configure(settings)
	record(h, 20, "recent too", "")
	_ = h.Flush(t.Context())
	if _, err := h.Search(t.Context(), Query{}); !errors.Is(err, ErrOff) || bytes.Contains(onDisk(h), []byte("recent")) {
		t.Errorf("with history off, a search gave %v, or mail is on disk", err)
	}
}

func TestTheSizeCapHoldsAndTextGoesBeforeVerdicts(t *testing.T) {
	settings := defaults()
	settings.MaxSize = 4e6
	h := open(t, settings)
	fill := func(n, textBytes int) (last Record) {
		for i := range n {
			last = record(h, 20, fmt.Sprintf("%0200d", i), strings.Repeat("x", textBytes))
			if i%100 == 99 {
				if _ = h.Flush(t.Context()); int64(len(onDisk(h))) > settings.MaxSize {
					t.Fatalf("%d bytes are on disk, with a cap of %d", len(onDisk(h)), settings.MaxSize)
				}
			}
		}
		return last
	}
	first := record(h, 20, "first", "text")
	last := fill(1200, 1600)
	if e, _, err := h.Get(t.Context(), first.ID); err != nil || e.HasText {
		t.Errorf("the oldest verdict should be there without its text: %+v, %v", e, err)
	}
	if _, doc, err := h.Get(t.Context(), last.ID); err != nil || doc == nil {
		t.Errorf("the newest verdict has no text: %v", err)
	}

	settings.MaxSize = 1e6
	h.Configure(settings)
	last = fill(2500, 500)
	if _, _, err := h.Get(t.Context(), first.ID); !errors.Is(err, ErrNotFound) {
		t.Errorf("the oldest verdict should have gone: %v", err)
	}
	if _, _, err := h.Get(t.Context(), last.ID); err != nil || h.Health() != (Health{}) {
		t.Errorf("the newest verdict: %v; health %+v", err, h.Health())
	}
}

func TestAClockThatJumpsAheadErasesNothing(t *testing.T) {
	h := open(t, defaults())
	kept := record(h, 20, "kept", "text")
	_ = h.Close()

	h = newHistory(h.path, defaults(), slog.New(slog.DiscardHandler))
	w := testenv.Must(h.openWriter())
	defer h.db.Close()
	defer w.conn.Close()
	if err := w.tidy(time.Now().AddDate(3, 0, 0)); err != nil {
		t.Fatal(err)
	}
	h.giveUp(nil)
	if _, doc, err := h.Get(t.Context(), kept.ID); err != nil || doc == nil || lastDays(t, h, 1).Verdicts.Total() != 1 {
		t.Errorf("the verdict, its text or its count is gone: %v", err)
	}
}
