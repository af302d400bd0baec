package main

import (
	"slices"
	"strings"
	"testing"

	"bayesmilter/internal/plain"
	"bayesmilter/internal/testenv"
)

func TestRawMailIsInertOnATerminalWhereverTheStreamIsSplit(t *testing.T) {
	const mail = "你好 \x1b[2J \u009b \u202e \xe4\xbd \xff 😀\r\n"
	for size := 1; size <= len(mail); size++ {
		var shown strings.Builder
		w := &terminalWriter{out: &shown}
		for piece := range slices.Chunk([]byte(mail), size) {
			testenv.Must(w.Write(piece))
		}
		if shown.String() != plain.Text(mail) {
			t.Errorf("in pieces of %d bytes: %q", size, &shown)
		}
	}
}
