package credentials

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"bayesmilter/internal/testenv"
)

func file(t *testing.T, content string) string {
	t.Helper()
	return testenv.WriteFile(t, filepath.Join(t.TempDir(), "file"), content)
}

// asSaved returns files that hold text as different editors save it.
func asSaved(t *testing.T, text string) map[string]string {
	t.Helper()
	windows := strings.ReplaceAll(text+"\n", "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	testenv.Check(t, err)
	return map[string]string{
		"no line end": file(t, text),
		"CRLF":        file(t, windows),
		"BOM":         file(t, "\ufeff"+windows),
		"UTF-16":      file(t, wide),
		"empty rows":  file(t, "\n"+text+"\n\n"),
	}
}

func TestAPasswordIsTheSameHoweverItIsSaved(t *testing.T) {
	for form, path := range asSaved(t, " two wörds ") {
		if got, err := Password(path); got != " two wörds " || err != nil {
			t.Errorf("%s: the password is %q, %v", form, got, err)
		}
	}
}

func TestAuthoritiesAreTheSameHoweverTheyAreSaved(t *testing.T) {
	clean, _ := testenv.Certificate(t, t.TempDir())
	want, err := Authorities(clean)
	testenv.Check(t, err)
	pem, err := os.ReadFile(clean)
	testenv.Check(t, err)
	for form, path := range asSaved(t, strings.TrimSpace(string(pem))) {
		if got, err := Authorities(path); err != nil || !got.Equal(want) {
			t.Errorf("%s: other authorities than the clean file's, %v", form, err)
		}
	}
}

func TestAFileWithoutOnePasswordIsRefusedUnquoted(t *testing.T) {
	for _, content := range []string{"", "\r\n", "ann\nhunter2\n", "hunter2\x00"} {
		_, err := Password(file(t, content))
		if err == nil || !strings.Contains(err.Error(), "alone, on one line") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got the error %v", content, err)
		}
	}
}
