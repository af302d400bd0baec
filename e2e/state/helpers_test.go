// Package state tests, through the real binary, what the commands do to the
// stored model, and that no fault loses any of it.
package state

import (
	"encoding/json"
	"strings"
	"testing"

	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
)

func train(t *testing.T, d *testenv.Daemon, from, to int) string {
	t.Helper()
	return d.Run(append([]string{"train"}, testenv.SampleFolders(t, from, to)...)...)
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

func score(t *testing.T, d *testenv.Daemon, message string) float64 {
	t.Helper()
	return decode[struct{ Score float64 }](t, d.Pipe(message, "scan", "--json")).Score
}

func wantLessons(t *testing.T, d *testenv.Daemon, spam, ham int64) {
	t.Helper()
	if got := decode[site.Status](t, d.Run("status", "--json")).Lessons; got != (site.PerClass{Spam: spam, Ham: ham}) {
		t.Errorf("got lessons %+v, want %d spam and %d ham", got, spam, ham)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func wantFailure(t *testing.T, r testenv.Result, parts ...string) {
	t.Helper()
	if r.Exit == 0 {
		t.Errorf("the command succeeded: %s", r.Stdout)
	}
	wantText(t, r.Stderr, parts...)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withAndWithoutDaemon runs a test against both ways of reaching the state.
func withAndWithoutDaemon(t *testing.T, test func(*testing.T, *testenv.Daemon)) {
	t.Run("alone", func(t *testing.T) { test(t, testenv.NewDaemon(t, "")) })
	t.Run("beside the daemon", func(t *testing.T) { test(t, testenv.StartDaemon(t, "")) })
}
