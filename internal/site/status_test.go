package site

import (
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"bayesmilter/classify"
	"bayesmilter/internal/config"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func TestStatusSaysThatOneMailboxIsReadyByItsReports(t *testing.T) {
	dir := t.TempDir()
	cfg := testenv.Must(config.Load(testenv.WriteFile(t, filepath.Join(dir, "config.toml"), "state_dir = "+strconv.Quote(dir))))
	s := testenv.Must(Open(t.Context(), cfg, Write, slog.New(slog.DiscardHandler)))
	defer s.Close()
	for n := range 2 * classify.ReadyAt {
		if status := testenv.Must(s.Status(t.Context(), None{})); status.ReadyFor != 0 {
			t.Fatalf("after %d reports it is %s", n, status.Readiness())
		}
		testenv.Must(s.Report(t.Context(), Teaching{Label: model.Label(n % 2), Document: mime.FromText("note " + strconv.Itoa(n)), User: "ann"}))
	}
	status := testenv.Must(s.Status(t.Context(), None{}))
	if status.Ready || status.TowardsReady() != (PerClass{}) || !strings.HasPrefix(status.Readiness(), "ready for 1 user ") {
		t.Errorf("with %+v lessons for everyone it is %s", status.TowardsReady(), status.Readiness())
	}
}
