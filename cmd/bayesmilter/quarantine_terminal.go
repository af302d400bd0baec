package main

import (
	"io"
	"unicode/utf8"

	"bayesmilter/internal/plain"
)

// A terminalWriter is [plain.Text] for a stream that ends in a line break.
type terminalWriter struct {
	out     io.Writer
	pending []byte // the start of a character that a write ended in
}

func (t *terminalWriter) Write(b []byte) (int, error) {
	t.pending = append(t.pending, b...)
	whole := 0
	for utf8.FullRune(t.pending[whole:]) {
		_, size := utf8.DecodeRune(t.pending[whole:])
		whole += size
	}
	if _, err := io.WriteString(t.out, plain.Text(string(t.pending[:whole]))); err != nil {
		return 0, err
	}
	t.pending = append(t.pending[:0], t.pending[whole:]...)
	return len(b), nil
}
