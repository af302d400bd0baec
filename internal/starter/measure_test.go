package starter

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"bayesmilter/internal/corpus"
	"bayesmilter/model"
)

// writeIndex writes messages of one label, which share a text and differ in a few words.
func writeIndex(t *testing.T, label model.Label, messages int, text string) string {
	t.Helper()
	dir, files := t.TempDir(), map[string]string{}
	for i := range messages {
		files[fmt.Sprint(i)] = fmt.Sprintf("Subject: %s\n\n%s a%d b%d c%d d%d\n", text, text, i, i, i, i)
		files["index"] += fmt.Sprintln(label, i)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "index")
}

func TestACorpusIsMeasuredWithAStarterBuiltWithoutIt(t *testing.T) {
	const offer = "claim a jackpot prize now"
	ham, spam, copied := writeIndex(t, model.Ham, 1500, "minutes of our last meeting"), writeIndex(t, model.Spam, 12, offer), writeIndex(t, model.Spam, 12, offer)
	caught := map[string]int{}
	b := Benchmark{Taught: corpus.Sources{Index: []string{ham, spam}}, Tests: []string{spam, copied}}
	if err := b.Run(t.Context(), func(f Figure) { caught[f.Index] = f.Tagged[model.Spam] }); err != nil {
		t.Fatal(err)
	}
	if len(caught) != 2 || caught[spam] != 0 || caught[copied] != 12 {
		t.Errorf("%d of the taught spam are caught, and %d of its copy", caught[spam], caught[copied])
	}
}
