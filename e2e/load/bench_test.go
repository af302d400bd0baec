package load_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"bayesmilter/internal/bench"
	"bayesmilter/internal/testenv"
)

func TestBenchCountsWhatTheDaemonJudged(t *testing.T) {
	t.Parallel()
	daemon := testenv.StartDaemon(t, "shadow = false\n[actions]\nreject = 15.0\n")
	spam := testenv.WriteFile(t, filepath.Join(daemon.Dir, "spam.eml"), gtube)
	ham := testenv.WriteFile(t, filepath.Join(daemon.Dir, "ham.eml"), head+"\nHello\n")

	var result bench.Result
	out := daemon.Run("bench", "--milter", daemon.Address, "--spam", spam, "--ham", ham, "--duration", "200ms", "--json")
	testenv.Check(t, json.Unmarshal([]byte(out), &result))
	daemon.Stop()
	log := daemon.Log()
	if result.Messages != strings.Count(log, "queue_id=BENCH") || result.Refused != strings.Count(log, "action=reject") || result.Refused == 0 {
		t.Errorf("bench says %s, but the daemon logged %d messages", out, strings.Count(log, "queue_id=BENCH"))
	}

	for want, args := range map[string][]string{
		"connection refused": {"--milter", daemon.Address, "--ham", ham},
		"name one target":    {"--ham", ham},
		"--to":               {"--smtp", testenv.FreeAddress(t), "--ham", ham},
		"whole messages":     {"--milter", daemon.Address},
		"connections":        {"--milter", daemon.Address, "--ham", ham, "--connections", "0"},
	} {
		if got := daemon.Try("", append([]string{"bench"}, args...)...); got.Exit == 0 || got.Stdout != "" || !strings.Contains(got.Stderr, want) {
			t.Errorf("%q gave %+v, want an error with %q", args, got, want)
		}
	}
}
