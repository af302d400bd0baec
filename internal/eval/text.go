package eval

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
)

const lineWidth = 78

// WriteText writes the result for a terminal.
func (r *Result) WriteText(w io.Writer) error {
	var out strings.Builder
	writeWrapped(&out, "", "", strings.Fields(r.Description), " ")
	out.WriteByte('\n')
	for _, pair := range append(r.intake(), r.outcome()...) {
		fmt.Fprintf(&out, "%-19s%s\n", pair[0], pair[1])
	}
	for _, t := range []table{r.confusionTable(), r.figuresTable(), r.scaleTable(), r.foldTable(), r.baselineTable()} {
		t.writeText(&out)
	}
	if len(r.Mistakes) > 0 {
		out.WriteString("\nWorst mistakes, with the evidence that misled\n")
	}
	for _, m := range r.Mistakes {
		m.writeText(&out)
	}
	for _, note := range r.Notes {
		out.WriteByte('\n')
		writeWrapped(&out, "Note: ", "      ", strings.Fields(note), " ")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (t table) writeText(out *strings.Builder) {
	if len(t.Rows) == 0 {
		return
	}
	rows := append([][]string{t.Head}, t.Rows...)
	widths := make([]int, len(t.Head))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	fmt.Fprintf(out, "\n%s\n", t.Title)
	for _, row := range rows {
		fmt.Fprintf(out, "  %-*s", widths[0], row[0])
		for i, cell := range row[1:] {
			fmt.Fprintf(out, "  %*s", widths[i+1], cell)
		}
		out.WriteByte('\n')
	}
}

func (m Mistake) writeText(out *strings.Builder) {
	fmt.Fprintf(out, "\n  %s at %s: %s\n", m.Kind(), policy.FormatScore(m.Score), plain.Line(m.Name))
	if m.Subject != "" {
		fmt.Fprintf(out, "    Subject: %s\n", plain.Line(m.Subject))
	} else if m.Excerpt != "" {
		fmt.Fprintf(out, "    Text: %s\n", plain.Line(m.Excerpt))
	}
	var evidence []string
	for _, e := range m.Evidence {
		evidence = append(evidence, fmt.Sprintf("%+.2f %s", e.Weight, plain.Line(e.Name)))
	}
	writeWrapped(out, "    ", "    ", evidence, "   ")
}

// writeWrapped fills lines with pieces, and never breaks one.
func writeWrapped(out *strings.Builder, first, next string, pieces []string, gap string) {
	if len(pieces) == 0 {
		return
	}
	line := first + pieces[0]
	for _, piece := range pieces[1:] {
		if longer := line + gap + piece; utf8.RuneCountInString(longer) <= lineWidth {
			line = longer
			continue
		}
		out.WriteString(line + "\n")
		line = next + piece
	}
	out.WriteString(line + "\n")
}
