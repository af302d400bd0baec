package eval

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"bayesmilter/model"
)

const markup = `</h3><script>alert(1)</script><img src="//example.net/x">`

func resultQuoting(text string) *Result {
	r := resultWith([]float64{-4, 7}, []float64{9}, 5)
	r.Skipped = []Skipped{{"empty", 1, text}}
	r.Mistakes = []Mistake{{Name: text, Label: model.Ham, Score: 7, Sender: text, Subject: text, Excerpt: text, Evidence: []Evidence{{text, 1}}}}
	return r
}

func reportOf(t *testing.T, r *Result) string {
	t.Helper()
	var page strings.Builder
	if err := r.WriteReport(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestTheReportShowsMailAsTextAndLoadsNothing(t *testing.T) {
	root, err := html.Parse(strings.NewReader(reportOf(t, resultQuoting(markup))))
	if err != nil {
		t.Fatal(err)
	}
	quoted := 0
	for node := range root.Descendants() {
		loads := slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "src" || a.Key == "href" })
		if node.Type == html.ElementNode && (node.Data == "script" || loads) {
			t.Errorf("the page has <%s %v>", node.Data, node.Attr)
		}
		if node.Type == html.TextNode && strings.Contains(node.Data, markup) {
			quoted++
		}
	}
	if quoted != 6 {
		t.Errorf("the text shows %d times, want 6", quoted)
	}
}

func TestMailCannotControlTheTerminal(t *testing.T) {
	var out strings.Builder
	if err := resultQuoting("a\x1b[2J\nForged line").WriteText(&out); err != nil {
		t.Fatal(err)
	}
	if text := out.String(); strings.Contains(text, "\x1b") || strings.Contains(text, "\nForged") || !strings.Contains(text, "Forged") {
		t.Errorf("%q", text)
	}
}

func TestChartsAreSmallAndFiniteWhateverTheScores(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var ham, spam []float64
	for range 50_000 {
		ham, spam = append(ham, 4*random.NormFloat64()-8), append(spam, 4*random.NormFloat64()+8)
	}
	for name, r := range map[string]*Result{
		"many":     resultWith(ham, spam, 5),
		"all tied": resultWith([]float64{0}, []float64{0}, 5),
		"far out":  resultWith([]float64{-3}, []float64{1000}, 5),
	} {
		if page := reportOf(t, r); len(page) > 40_000 || strings.Contains(page, "NaN") || strings.Contains(page, "Inf") {
			t.Errorf("%s: a page of %d bytes, or one with a broken number", name, len(page))
		}
	}
}

func TestTheCurveOfAPerfectFilterRunsThroughTheCorner(t *testing.T) {
	if got := resultWith([]float64{-1}, []float64{9}, 5).rocChart().Shapes[0].Path; !strings.HasPrefix(got, "M0 300L0 0L400 0") {
		t.Error(got)
	}
}
