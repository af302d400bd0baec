package eval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bayesmilter/internal/corpus"
)

func TestOutputsAreCheckedWithoutBeingTouched(t *testing.T) {
	dir := t.TempDir()
	index, old := writeFile(t, filepath.Join(dir, "index"), "ham 1\n"), writeFile(t, filepath.Join(dir, "old"), "kept")
	fresh := filepath.Join(dir, "fresh")
	sources := corpus.Sources{Index: []string{index}}
	if err := CheckOutputs(sources, old, "", fresh, ""); err != nil {
		t.Error(err)
	}
	for want, paths := range map[string][]string{
		"no such file":       {filepath.Join(dir, "missing", "scores")},
		"not a directory":    {filepath.Join(old, "scores")},
		"it is a folder":     {dir},
		"one of the sources": {dir + "/./index"},
		"two outputs":        {fresh, dir + "/./fresh"},
	} {
		if err := CheckOutputs(sources, paths...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", paths, err, want)
		}
	}
	entries, _ := os.ReadDir(dir)
	if text, _ := os.ReadFile(old); string(text) != "kept" || len(entries) != 2 {
		t.Errorf("the folder now has %v, and the old file %q", entries, text)
	}
}
