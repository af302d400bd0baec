package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// sampleRows is how many rows settle a table's layout.
const sampleRows = 2000

// absent is the number of a column that a table does not have.
const absent = -1

// A layout says where a table keeps what.
type layout struct {
	separator byte
	header    record // its line is 0 if there is none
	firstRow  int    // the line of the first row that is no title
	width     int    // the number of columns

	text, subject, label, date int
	dates                      dateOrder

	labels int // how many rows of the sample have a label
}

// findLayout tries each separator on the start of a table. The right one
// lines up a column of labels, or else gives a header.
func findLayout(sample []byte, needLabel bool) (*layout, error) {
	var best *layout
	var rows []record
	for _, separator := range []byte{',', '\t', ';', '|'} {
		l, r := tryLayout(sample, separator)
		if best == nil || l.fit() > best.fit() {
			best, rows = l, r
		}
	}
	if len(rows) == 0 {
		return best, nil
	}
	if !needLabel && !best.showsColumns(rows) {
		// Nothing shows that the commas in these texts are separators.
		return &layout{separator: noSeparator, subject: absent, label: absent, date: absent}, nil
	}
	if needLabel {
		if err := best.checkLabels(rows); err != nil {
			return nil, err
		}
	}
	return best, best.findTextAndDate(rows)
}

// showsColumns tells a table from lines of text. It takes more than a header of
// any kind, for "Thanks, received" would pass as one.
func (l *layout) showsColumns(rows []record) bool {
	return l.text != absent || l.subject != absent || l.labels*2 > len(rows) ||
		l.label != absent && l.header.line == 1 || areDates(columnCells(rows, l.date, 0))
}

func (l *layout) fit() int { return 2*l.labels + len(l.namedColumns()) }

// tryLayout finds the header and the labels, and returns the rows of data.
func tryLayout(sample []byte, separator byte) (*layout, []record) {
	var rows []record
	for s := newRecordScanner(bytes.NewReader(sample), separator); len(rows) < sampleRows && s.Scan(); {
		rows = append(rows, s.record)
	}
	l := &layout{separator: separator, firstRow: findFirstRow(rows)}
	rows = slices.DeleteFunc(rows, func(r record) bool { return len(r.cells) == 0 })
	if at := findHeader(rows); at != absent {
		l.header, l.firstRow, rows = rows[at], 0, rows[at+1:]
	}
	l.width = l.findWidth(rows)
	l.text, l.subject, l.date = l.column(textNames), l.column(subjectNames), l.column(dateNames)
	l.findLabels(rows)
	return l, rows
}

// findFirstRow returns the line below the titles of a table without a header.
// A lone cell may as well be a text that lacks its label, so it is a title only
// if an empty row sets it off, or it is a comment or Excel's "sep=".
func findFirstRow(rows []record) int {
	at := slices.IndexFunc(rows, func(r record) bool { return len(r.cells) > 1 })
	if at < 0 {
		return 0
	}
	for ; at > 0; at-- {
		if above := rows[at-1].cell(0); above == "" || strings.HasPrefix(above, "# ") || strings.HasPrefix(above, "sep=") {
			break
		}
	}
	return rows[at].line
}

// findWidth takes the header's word. Without one, rows that are longer than
// the shortest with a label and a text have separators in their text.
func (l *layout) findWidth(rows []record) int {
	width := len(l.header.cells)
	if width > 0 {
		return width
	}
	for _, r := range rows {
		if hasLabel(r) && slices.ContainsFunc(r.cells, isText) && (width == 0 || len(r.cells) < width) {
			width = len(r.cells)
		}
	}
	return width
}

func isText(cell string) bool {
	_, isLabel := parseLabel(cell)
	return !isLabel && strings.Trim(cell, " 0123456789") != ""
}

// findLabels picks the column with the name, or else that with the most labels.
func (l *layout) findLabels(rows []record) {
	if l.label = l.column(labelNames); l.label != absent {
		l.labels = l.countLabels(rows, l.label)
		return
	}
	for column := range l.width {
		if column == l.text || column == l.column(numberNames) {
			continue
		}
		if n := l.countLabels(rows, column); n > l.labels && n*2 >= len(rows)-maxTitleRows {
			l.label, l.labels = column, n
		}
	}
}

func (l *layout) countLabels(rows []record, column int) int {
	trial := layout{separator: l.separator, width: l.width, text: l.text}
	if l.text == absent && l.width == 2 && column != absent {
		trial.text = 1 - column
	}
	n := 0
	for _, r := range rows {
		if _, ok := parseLabel(trial.mend(r).cell(column)); ok {
			n++
		}
	}
	return n
}

// checkLabels refuses a table whose labels could be taken the wrong way.
func (l *layout) checkLabels(rows []record) error {
	if l.label == absent {
		return errors.New("no column holds labels (" + labelSpellings +
			"), with commas, semicolons, tabs or | between the columns")
	}
	if name := l.header.cell(l.label); slices.Contains(hamNames, columnName(name)) {
		return fmt.Errorf("in the column %s, 1 seems to mean ham: write spam and ham in it, and name it \"label\"", quote(name))
	}
	if l.label == l.column(labelNames) {
		return nil
	}
	for column := range l.width {
		disagrees := func(r record) bool {
			ours, _ := parseLabel(r.cell(l.label))
			theirs, ok := parseLabel(r.cell(column))
			return ok && ours != theirs
		}
		if l.countLabels(rows, column) == l.labels && slices.ContainsFunc(rows, disagrees) {
			return fmt.Errorf("columns %d and %d both look like labels: name the right one \"label\" in a header", l.label+1, column+1)
		}
	}
	return nil
}

// findTextAndDate settles the columns that the header left open: dates are
// known by their form, and the text is the longest of the rest.
func (l *layout) findTextAndDate(rows []record) error {
	longest, most := absent, -1
	for column := range l.width {
		if column == l.label || column == l.date || column == l.subject || column == l.text {
			continue
		}
		cells := columnCells(rows, column, l.firstRow)
		if l.header.line == 0 && l.width > 2 && l.date == absent && areDates(cells) {
			l.date = column
		} else if n := len(strings.Join(cells, "")); n > most {
			longest, most = column, n
		}
	}
	if l.text == absent {
		l.text = longest
	}
	if l.text == absent && l.subject == absent {
		return errors.New(`no column holds text: name it "text" in a header`)
	}
	l.dates = findDateOrder(columnCells(rows, l.date, l.firstRow))
	return nil
}

// mend joins a text that was split because it holds the separator and has no
// quotes. The cells before and after the text keep their columns.
func (l *layout) mend(r record) record {
	text, extra := l.text, len(r.cells)-l.width
	if extra <= 0 || l.width == 0 || text == absent {
		return r
	}
	joined := strings.Join(r.cells[text:text+extra+1], string(l.separator))
	r.cells = slices.Concat(r.cells[:text], []string{joined}, r.cells[text+extra+1:])
	return r
}

func columnCells(rows []record, column, firstRow int) []string {
	var cells []string
	for _, r := range rows {
		if cell := strings.TrimSpace(r.cell(column)); cell != "" && r.line >= firstRow {
			cells = append(cells, cell)
		}
	}
	return cells
}
