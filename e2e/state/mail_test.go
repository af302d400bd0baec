// Package state tests, through the real binary, what the commands do to the
// stored model, and that no fault loses any of it.
package state

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
)

// mail returns the nth made-up message. Odd ones read as spam.
func mail(n int) string {
	vocabulary := [2][]string{
		strings.Fields("agenda minutes patch review budget lunch draft release schedule meeting 会议 项目 please today"),
		strings.Fields("cheap pills winner lottery bonus casino discount urgent prize offer 发票 优惠 please today"),
	}[n%2]
	random := rand.New(rand.NewPCG(uint64(n), 1))
	var words []string
	for range 30 {
		words = append(words, vocabulary[random.IntN(len(vocabulary))])
	}
	return fmt.Sprintf("From: sender%d@example.org\nSubject: about %s\nMessage-ID: <%d@example.org>\nContent-Type: text/plain; charset=utf-8\n\n%s\n",
		n%7, words[0], n, strings.Join(words, " "))
}

// folders writes the messages from up to to, and returns train's flags for them.
func folders(t *testing.T, from, to int) []string {
	dir := testenv.Dir(t)
	for n := from; n < to; n++ {
		testenv.WriteFile(t, filepath.Join(dir, []string{"ham", "spam"}[n%2], fmt.Sprint(n, ".eml")), mail(n))
	}
	return []string{"--ham", filepath.Join(dir, "ham"), "--spam", filepath.Join(dir, "spam")}
}

func train(t *testing.T, d *testenv.Daemon, from, to int) string {
	t.Helper()
	return d.Run(append([]string{"train"}, folders(t, from, to)...)...)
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
