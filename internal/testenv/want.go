package testenv

import (
	"encoding/json"
	"strings"
	"testing"
)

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
