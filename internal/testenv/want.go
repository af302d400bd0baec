package testenv

import (
	"encoding/json"
	"strings"
	"testing"
)

// Check ends the test if a step that it relies on has failed.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns the value of a call that the test relies on, and panics if the
// call has failed. It takes no t, so that the call can be its only argument.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// WantFailure fails the test unless the command failed and said all the parts.
func WantFailure(t testing.TB, r Result, parts ...string) {
	t.Helper()
	if r.Exit == 0 {
		t.Errorf("the command succeeded: %s", r.Stdout)
	}
	WantText(t, r.Stderr, parts...)
}

// Decode reads what a command printed with --json.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

// WantText fails the test unless text holds all the parts.
func WantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// WantLessons fails the test unless the model has that many lessons.
func (d *Daemon) WantLessons(spam, ham int64) {
	d.t.Helper()
	got := Decode[struct{ Lessons struct{ Spam, Ham int64 } }](d.t, d.Run("status", "--json")).Lessons
	if got.Spam != spam || got.Ham != ham {
		d.t.Errorf("got lessons %+v, want %d spam and %d ham", got, spam, ham)
	}
}
