package htmltext

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"bayesmilter/internal/testenv/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func read(markup string) *Page { return Read(markup, new(Budget)) }

// fill repeats a pattern up to a size, with a serial number for each "#".
func fill(pattern string, size int) string {
	if !strings.Contains(pattern, "#") {
		return strings.Repeat(pattern, size/len(pattern))
	}
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		b.WriteString(strings.ReplaceAll(pattern, "#", fmt.Sprint(i)))
	}
	return b.String()
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+.600v\nwant %+.600v", what, got, want)
	}
}
