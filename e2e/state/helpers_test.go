// Package state tests, through the real binary, what the commands do to the
// stored model, and that no fault loses any of it.
package state

import (
	"testing"

	"bayesmilter/internal/testenv"
)

func train(t *testing.T, d *testenv.Daemon, from, to int) {
	t.Helper()
	d.Run(append([]string{"train"}, testenv.SampleFolders(t, from, to)...)...)
}

func score(t *testing.T, d *testenv.Daemon, message string) float64 {
	t.Helper()
	return testenv.Decode[struct{ Score float64 }](t, d.Pipe(message, "scan", "--json")).Score
}

// withAndWithoutDaemon runs a test against both ways of reaching the state.
func withAndWithoutDaemon(t *testing.T, test func(*testing.T, *testenv.Daemon)) {
	t.Run("alone", func(t *testing.T) { test(t, testenv.NewDaemon(t, "")) })
	t.Run("beside the daemon", func(t *testing.T) { test(t, testenv.StartDaemon(t, "")) })
}
