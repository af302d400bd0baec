package testenv

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
)

// Gunzip returns the content of a compressed fixture.
func Gunzip(path string) string {
	return string(Must(io.ReadAll(Must(gzip.NewReader(bytes.NewReader(Must(os.ReadFile(path))))))))
}
