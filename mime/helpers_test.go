package mime

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"bayesmilter/internal/testenv/seeded"
)

const (
	envelope  = "From: a@example.org\nSubject: Hello\n"
	asHTML    = envelope + "Content-Type: text/html\n\n"
	asMixed   = envelope + "Content-Type: multipart/mixed; boundary=b\n\n"
	asChoice  = envelope + "Content-Type: multipart/alternative; boundary=b\n\n"
	asBase64  = envelope + "Content-Transfer-Encoding: base64\n\n"
	asQuoted  = envelope + "Content-Transfer-Encoding: quoted-printable\n\n"
	plainPart = "--b\nContent-Type: text/plain\n\n"
	htmlPart  = "--b\nContent-Type: text/html\n\n"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func read(message string) *Document { return readWith(message, Options{}) }

func readWith(message string, o Options) *Document {
	p := NewParser(o)
	_, _ = p.Write([]byte(message))
	return p.Document()
}

func gb(s string) string {
	encoded, _ := simplifiedchinese.GB18030.NewEncoder().String(s)
	return encoded
}

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func crlf(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

func samples(t testing.TB) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../testdata/mime/*.eml")
	if len(paths) == 0 {
		t.Fatal("no sample mails")
	}
	all := map[string]string{}
	for _, path := range paths {
		raw, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[strings.TrimSuffix(filepath.Base(path), ".eml")] = string(raw)
	}
	return all
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%.600s:\n got %.1200s\nwant %.1200s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}
