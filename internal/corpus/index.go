package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
)

// readIndex lists the messages of an index in the TREC layout: lines of
// "spam|ham PATH", with paths relative to the index.
func readIndex(path string) ([]file, error) {
	index, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer index.Close()

	var files []file
	lines := newRecordScanner(decode(index, encoding.Nop), noSeparator)
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		if line == "" || line[0] == '#' {
			continue
		}
		f, err := parseIndexLine(line, filepath.Dir(path))
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, lines.record.line, err)
		}
		files = append(files, f)
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s is not an index of \"spam|ham PATH\" lines: %w", path, err)
	}
	if len(files) > 0 && !slices.ContainsFunc(files, func(f file) bool { return f.err == nil }) {
		return nil, fmt.Errorf("%s: none of its messages is there (paths are relative to the index): %w", path, files[0].err)
	}
	return files, nil
}

func parseIndexLine(line, folder string) (file, error) {
	gap := strings.IndexFunc(line, unicode.IsSpace)
	if gap < 0 {
		return file{}, fmt.Errorf("%s is not a line of an index: write \"spam PATH\" or \"ham PATH\"", quote(line))
	}
	label, ok := parseLabel(line[:gap])
	if !ok {
		return file{}, fmt.Errorf("%s is not a label: write \"spam PATH\" or \"ham PATH\"", quote(line[:gap]))
	}
	path := strings.TrimSpace(line[gap:])
	if !filepath.IsAbs(path) {
		// Not filepath.Join: TREC's "../data" has to hold where folder is a link.
		path = strings.TrimPrefix(folder+string(filepath.Separator)+path, "./")
	}
	f := file{path: path, label: label, labelled: true, single: true, trusted: true}
	info, err := os.Stat(path)
	if f.err = err; err == nil {
		f.size = info.Size()
	}
	return f, nil
}
