package history

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/signals"
	"bayesmilter/internal/testenv"
)

func TestAVerdictComesBackWholeAfterARestart(t *testing.T) {
	h := open(t, defaults())
	doc := document("发票 Offer", "text")
	doc.Limits = []string{"text"}
	want := verdict(time.Now(), 12.3)
	want.Mode, want.VIP, want.Entry = policy.Enforce, true, policy.Entry{List: policy.VIP, Match: "example.com", Unverified: true}
	want.QueueID, want.Client, want.Candidate = "4Zk9Qx1Yz2z9sW", "192.0.2.1", Candidate{Key: 1 << 50, Score: -0.7}
	want.Features, want.Unknown, want.SeenOnce = 300, 20, 10
	want.Model, want.Own, want.Signals = "v3", 2.5, []signals.Signal{{Name: signals.LookAlike, Arg: "example.org", Weight: 6}}
	want.Entry.Recipient = "example.org"
	h.Record(want, doc)
	if err := h.Close(); err != nil {
		t.Fatal(err)
	}

	want.Sender, want.Recipients = "bounce@example.com", []string{"user@example.org"}
	want.From, want.Subject, want.Limits, want.Identity = "news@example.net", doc.Subject, doc.Limits, doc.Identity
	want.FromName = "Shop"
	want.Time, want.HasText = want.ID.Time(), true
	reader := OpenToRead(h.path, defaults())
	defer reader.Close()
	got, text, err := reader.Get(t.Context(), want.ID)
	if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(text, doc) {
		t.Errorf("got %+v with %+v, %v\nwant %+v", got, text, err, want)
	}
	if mode := testenv.Must(os.Stat(h.path)).Mode().Perm(); mode != 0o600 {
		t.Errorf("the file's mode is %o", mode)
	}
	if _, _, err := reader.Get(t.Context(), NewID(want.Time)); !errors.Is(err, ErrNotFound) {
		t.Errorf("another ID of the same moment gave %v", err)
	}
}

func TestTextIsKeptOnlyAsTheSettingSays(t *testing.T) {
	for keep, want := range map[string][4]bool{"doubtful": {false, true, true, true}, "all": {true, true, true, true}, "none": {}} {
		settings := defaults()
		settings.KeepText = keep
		h := open(t, settings)
		for i, score := range []float64{2.9, 3, 5, 40} {
			_, doc, err := h.Get(t.Context(), record(h, score, "subject", "text").ID)
			if err != nil || (doc != nil) != want[i] {
				t.Errorf("keep_text %s, score %v: text %v, %v", keep, score, doc != nil, err)
			}
		}
	}
}

func TestConcurrentVerdictsAreEachWrittenOnce(t *testing.T) {
	h := open(t, defaults())
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() {
			for i := range 600 {
				e := record(h, 1, "subject", "")
				if i%200 == 0 {
					if _, _, err := h.Get(t.Context(), e.ID); err != nil {
						t.Errorf("a verdict just recorded: %v", err)
					}
				}
			}
		})
	}
	senders.Wait()
	ids := map[ID]bool{}
	for _, e := range testenv.Must(h.Search(t.Context(), Query{Limit: MaxPage})).Records {
		ids[e.ID] = true
	}
	if total := lastDays(t, h, 1).Verdicts.Total(); len(ids) != 2400 || total != 2400 {
		t.Errorf("%d distinct verdicts, %d counted, want 2400", len(ids), total)
	}
}

func TestAStalledDiskLosesVerdictsAndHoldsUpNoMail(t *testing.T) {
	var log bytes.Buffer
	path := filepath.Join(t.TempDir(), FileName)
	h := Open(path, defaults(), slog.New(slog.NewTextHandler(&log, nil)))
	_ = h.Flush(t.Context())
	other := testenv.Must(schema().Open(path))
	defer other.Close()
	lock := testenv.Must(other.Begin())

	const sent = 120
	text := strings.Repeat("x", maxQueuedBytes/40)
	for range sent {
		record(h, 20, "spam", text)
	}
	lost := h.Health().Lost
	_ = lock.Rollback()
	written := lastDays(t, h, 1).Verdicts.Total()
	_ = h.Close()
	if lost == 0 || int(lost)+written != sent || !strings.Contains(log.String(), fmt.Sprintf("lost=%d", lost)) {
		t.Errorf("of %d, %d were lost and %d written; the log has %q", sent, lost, written, log.String())
	}
}

func TestAFullDiskLosesOnlyNewVerdictsAndThenRecovers(t *testing.T) {
	h := newHistory(filepath.Join(t.TempDir(), FileName), defaults(), slog.New(slog.DiscardHandler))
	w := testenv.Must(h.openWriter())
	defer h.db.Close()
	defer w.conn.Close()
	record(h, 20, "before", "text")
	if err := errors.Join(w.round(), w.exec("PRAGMA max_page_count = 1")); err != nil {
		t.Fatal(err)
	}
	record(h, 20, "during", strings.Repeat("x", 4*pageSize))
	if err := w.round(); err == nil || h.Health().Lost != 1 || !strings.Contains(h.Health().Problem, "full") {
		t.Errorf("on a full disk: %v, %+v", err, h.Health())
	}
	record(h, 20, "after", "text")
	if err := errors.Join(w.exec("PRAGMA max_page_count = 1000"), w.round()); err != nil || h.Health().Problem != "" {
		t.Errorf("with room again: %v, %+v", err, h.Health())
	}
	h.giveUp(nil)
	if got := subjects(testenv.Must(h.Search(t.Context(), Query{})).Records); fmt.Sprint(got) != "[after before]" {
		t.Errorf("history has %v", got)
	}
}

func TestAnUnusableFileIsLeftAsItIs(t *testing.T) {
	overwrite := func(from int) func(string) {
		return func(path string) {
			data := testenv.Must(os.ReadFile(path))
			copy(data[from:], bytes.Repeat([]byte("junk"), len(data)))
			_ = os.WriteFile(path, data, 0o600)
		}
	}
	for name, c := range map[string]struct {
		spoil func(path string)
		says  string
	}{
		"not a database": {overwrite(0), "aside"},
		"damaged pages":  {overwrite(pageSize), "aside"},
		"newer": {func(path string) {
			db := testenv.Must(sql.Open("sqlite", path))
			testenv.Must(db.Exec("PRAGMA user_version = 99"))
			_ = db.Close()
		}, "newer"},
	} {
		t.Run(name, func(t *testing.T) {
			first := open(t, defaults())
			record(first, 20, "subject", "text")
			_ = first.Close()
			c.spoil(first.path)
			before := testenv.Must(os.ReadFile(first.path))

			h := openAt(t, first.path, defaults())
			record(h, 20, "subject", "text")
			_, err := h.Search(t.Context(), Query{})
			_ = h.Close()
			if health := h.Health(); err == nil || !strings.Contains(err.Error(), c.says) || health.Lost != 1 || !strings.Contains(health.Problem, c.says) {
				t.Errorf("search gave %v; health is %+v", err, health)
			}
			if !bytes.Equal(testenv.Must(os.ReadFile(first.path)), before) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestIDsSortByTimeAndReadBack(t *testing.T) {
	now := time.UnixMilli(1_800_000_000_123)
	id, later := NewID(now), NewID(now.Add(time.Millisecond))
	if parsed, err := ParseID(strings.ToUpper(id.String())); err != nil || parsed != id || !id.Time().Equal(now) || id.String() >= later.String() {
		t.Errorf("%s at %v read back as %s, %v; the next is %s", id, id.Time(), parsed, err, later)
	}
	for _, bad := range []string{"", "4Zk9Qx1Yz2z9sW", id.String()[1:], id.String() + "0", "zzzzzzzzzzzzzzzzzzzz"} {
		if _, err := ParseID(bad); err == nil {
			t.Errorf("%q was taken for an ID", bad)
		}
	}
}
