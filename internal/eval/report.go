package eval

import (
	_ "embed"
	"html/template"
	"io"

	"bayesmilter/internal/plain"
	"bayesmilter/internal/policy"
)

//go:embed report.html
var reportTemplate string

// WriteReport writes the result as one HTML page that has no script and loads
// nothing. It quotes the mail of the worst mistakes.
func (r *Result) WriteReport(w io.Writer) error {
	page, err := template.New("report").Funcs(template.FuncMap{
		"plain": plain.Line,
		"score": policy.FormatScore,
		"count": count,
		"area":  area,
		"bits":  bits,
		"next":  func(i int) int { return i + 1 },
	}).Parse(reportTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		*Result
		Intake, Outcome                                                   [][]string
		ROC, Scores                                                       chart
		Matrix, FigureTable, ScaleTable, Ladder, FoldTable, BaselineTable table
	}{
		r, r.intake(), r.outcome(), r.rocChart(), r.scoreChart(),
		r.confusionTable(), r.figuresTable(), r.scaleTable(), thresholdTable(r.Thresholds, r.Confusion), r.foldTable(), r.baselineTable(),
	})
}
