package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// The bounds of a row of a table. No spreadsheet has more columns.
const (
	maxRecordBytes = 8 << 20
	maxCells       = 16384
)

var errTooWide = fmt.Errorf("the row has more than %d columns", maxCells)

// noSeparator reads each line as one cell. No text holds it, as it is not UTF-8.
const noSeparator = 0xff

// A record is the cells of one row, without any empty ones at its end.
type record struct {
	line  int // where it starts, from 1
	cells []string
}

func (r record) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// A recordScanner splits a table by RFC 4180, except that a quote which does
// not enclose a whole cell is text. Tables of messages are often written with
// no quoting at all. encoding/csv either refuses those or, with LazyQuotes,
// lets one stray quote swallow the rows below it without a word.
type recordScanner struct {
	*bufio.Scanner
	separator byte
	record    record // set by Scan
	nextLine  int
}

func newRecordScanner(r io.Reader, separator byte) *recordScanner {
	s := &recordScanner{Scanner: bufio.NewScanner(fullReader{r}), separator: separator, nextLine: 1}
	s.Buffer(make([]byte, 64<<10), maxRecordBytes)
	s.Split(s.split)
	return s
}

func (s *recordScanner) split(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	var cells []string
	for at := 0; ; at++ {
		cell, n, ok := s.cutCell(data[at:], atEOF, len(data) >= maxRecordBytes)
		at += n
		if !ok || (!atEOF && at+1 >= len(data)) { // a CR may have its LF to come
			return 0, nil, nil
		}
		if cells = append(cells, cell); len(cells) > maxCells {
			return 0, nil, errTooWide
		}
		if at < len(data) && data[at] == s.separator {
			continue
		}
		if bytes.HasPrefix(data[at:], []byte("\r\n")) {
			at++
		}
		at = min(at+1, len(data))
		for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
			cells = cells[:len(cells)-1]
		}
		s.record = record{s.nextLine, cells}
		s.nextLine += strings.Count(unixLines(string(data[:at])), "\n")
		return at, data[:at], nil
	}
}

// cutCell returns the cell that starts data, and its length there. It reports
// false if it takes more data to tell, unless no more fits.
func (s *recordScanner) cutCell(data []byte, atEOF, full bool) (cell string, n int, ok bool) {
	if inside, quoted := bytes.CutPrefix(bytes.TrimLeft(data, " "), []byte(`"`)); quoted {
		end := closingQuote(inside)
		if end < 0 && !atEOF && !full {
			return "", 0, false
		}
		after := bytes.TrimLeft(inside[end+1:], " ")
		if end >= 0 && (len(after) == 0 || s.endsCell(after[0])) && !s.spansRows(inside[:end]) {
			return unixLines(strings.ReplaceAll(string(inside[:end]), `""`, `"`)), len(data) - len(after), true
		}
	}
	for n < len(data) && !s.endsCell(data[n]) {
		n++
	}
	return string(data[:n]), n, true
}

func (s *recordScanner) endsCell(c byte) bool { return c == s.separator || c == '\n' || c == '\r' }

// spansRows tells two stray quotes in different rows of a TSV file from one
// quoted cell. Real text does not have a label next to a tab.
func (s *recordScanner) spansRows(quoted []byte) bool {
	if s.separator != '\t' || !bytes.ContainsRune(quoted, '\n') {
		return false
	}
	for line := range strings.Lines(string(quoted)) {
		if hasLabel(record{cells: strings.Split(line, "\t")}) {
			return true
		}
	}
	return false
}

// closingQuote finds the first quote that is not doubled, or returns -1.
func closingQuote(data []byte) int {
	for at := 0; ; at += 2 {
		next := bytes.IndexByte(data[at:], '"')
		if next < 0 {
			return -1
		}
		at += next
		if at+1 == len(data) || data[at+1] != '"' {
			return at
		}
	}
}

func unixLines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// A fullReader fills every buffer that it is given. A scanner starts over
// after each read, which short reads would make quadratic in a long row.
type fullReader struct{ io.Reader }

func (r fullReader) Read(p []byte) (int, error) {
	n, err := io.ReadFull(r.Reader, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}
