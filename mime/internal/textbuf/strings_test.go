package textbuf

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bayesmilter/internal/testenv/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestWhiteSpaceIsMeasuredAndCollapsedInRunsOfAnyLength(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{" ", "       ", "\t\t\t", "\n", "\r\n", "a", "é", "word"}), 0, 12)
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(pieces.Draw(t, "pieces"), "")
		if got, want := Indent(s), len(s)-len(strings.TrimLeft(s, " \t\r\n")); got != want {
			t.Fatalf("%q has an indent of %d, want %d", s, got, want)
		}
		w := NewWriter(0, MaxText)
		w.Add(s, false)
		if want := strings.Join(strings.Fields(s), " "); w.String() != want || OneLine(s) != want {
			t.Fatalf("%q gives %q and %q, want %q", s, w.String(), OneLine(s), want)
		}
	})
}
