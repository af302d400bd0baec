package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bayesmilter/mime"
)

// sampleBytes is how much of a table is looked at to find its layout.
const sampleBytes = 1 << 20

// A row is a text from a table.
type row struct {
	text string
	date time.Time // zero if the table has none
}

func (r *row) document() *mime.Document {
	d := mime.FromText(r.text)
	if !r.date.IsZero() {
		d.Headers = append(d.Headers, mime.Header{Name: "date", Value: r.date.Format(time.RFC1123Z)})
	}
	return d
}

func findEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("--encoding %q is not known: try utf-8, gbk, gb18030, big5 or windows-1252", name)
	}
	switch found {
	case unicode.UTF8: // its decoder would hide bad bytes
		return encoding.Nop, nil
	case simplifiedchinese.GBK: // what people call GBK is mostly its superset
		return simplifiedchinese.GB18030, nil
	}
	return found, nil
}

// decode turns r into UTF-8. A byte order mark overrides e.
func decode(r io.Reader, e encoding.Encoding) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(e.NewDecoder()))
}

// readTable emits an entry for each row of a CSV or TSV file.
func readTable(f file, r io.Reader, emit func(entry) error) error {
	enc, err := findEncoding(f.encoding)
	if err != nil {
		return err
	}
	in := bufio.NewReaderSize(decode(r, enc), sampleBytes)
	sample, err := peek(in)
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	if bytes.HasPrefix(sample, []byte("PK\x03\x04")) || bytes.HasPrefix(sample, []byte("\xd0\xcf\x11\xe0")) {
		return fmt.Errorf("%s is a workbook or an archive: save the sheet as CSV", f.path)
	}
	if len(sample) == sampleBytes { // cut short, perhaps within a character
		if sample = sample[:bytes.LastIndexAny(sample, "\r\n")+1]; len(sample) == 0 {
			return fmt.Errorf("%s:1: the first row is longer than %d MB", f.path, sampleBytes>>20)
		}
	}
	// Wrongly decoded labels would otherwise be reported as a missing column.
	for lines := newRecordScanner(bytes.NewReader(sample), noSeparator); lines.Scan(); {
		if err := checkDecoded(lines.Bytes(), enc); err != nil {
			return fmt.Errorf("%s:%d: %w", f.path, lines.record.line, err)
		}
	}
	l, err := findLayout(sample, f.labelled)
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}

	records := newRecordScanner(in, l.separator)
	for records.Scan() {
		rec := records.record
		if len(rec.cells) == 0 || rec.line <= l.header.line || slices.Equal(rec.cells, l.header.cells) {
			continue // joined files repeat their header
		}
		e, err := l.entry(rec, f.labelled)
		e.Name = fmt.Sprintf("%s:%d", f.path, rec.line)
		if undecoded := checkDecoded(records.Bytes(), enc); undecoded != nil {
			err = undecoded
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
		if err := emit(e); err != nil {
			return err
		}
	}
	if errors.Is(records.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the row is longer than %d MB", f.path, records.nextLine, maxRecordBytes>>20)
	}
	if err := records.Err(); err != nil {
		return fmt.Errorf("%s:%d: %w", f.path, records.nextLine, err)
	}
	return nil
}

// checkDecoded refuses text that would be learned as noise.
func checkDecoded(text []byte, enc encoding.Encoding) error {
	switch {
	case enc != encoding.Nop && bytes.ContainsRune(text, utf8.RuneError):
		return errors.New("the text is not in the encoding that --encoding names")
	case !utf8.Valid(text):
		return errors.New("the text is not UTF-8: name its encoding, such as --encoding gbk or --encoding windows-1252")
	case bytes.Count(text, []byte{0}) > len(text)/4:
		return errors.New("the text is not UTF-8: name its encoding, such as --encoding utf-16le")
	}
	return nil
}

// entry reads one row below the header.
func (l *layout) entry(rec record, needLabel bool) (entry, error) {
	var e entry
	if needLabel && rec.line < l.firstRow {
		e.Skip = skipTitle
		return e, nil
	}
	rec = l.mend(rec)
	label := rec.cell(l.label)
	e.Label, e.Labelled = parseLabel(label)
	if needLabel && !e.Labelled {
		return e, l.labelError(rec, label)
	}
	date, err := l.dates.parse(rec.cell(l.date))
	if err != nil && needLabel { // only training and evaluation go by dates
		return e, err
	}
	text := strings.TrimSpace(strings.TrimSpace(rec.cell(l.subject)) + "\n" + strings.TrimSpace(rec.cell(l.text)))
	if text == "" {
		e.Skip = skipEmpty
	}
	e.row = &row{text, date}
	return e, nil
}

func (l *layout) labelError(rec record, label string) error {
	problem := quote(label) + " is not a label"
	if strings.TrimSpace(label) == "" {
		problem = "the row has no label"
	}
	remedy := "write " + labelSpellings
	if l.header.line == 0 && rec.line == l.firstRow {
		remedy += `; if this row is the header, name the columns "text" and "label"; if it is a title, leave an empty row below it`
	} else if name := l.header.cell(l.label); name != "" && l.labels == 0 {
		remedy += fmt.Sprintf(` in the column %s, or name another one "label"`, quote(name))
	}
	return errors.New(problem + ": " + remedy)
}

const labelSpellings = "spam or ham, 1 or 0, 垃圾 or 正常"
