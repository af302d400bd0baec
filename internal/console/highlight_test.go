package console

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"bayesmilter/classify"
	"bayesmilter/internal/plain"
)

func TestTheStrongestFeatureShowsWhereTheyOverlap(t *testing.T) {
	evidence := []classify.Evidence{
		{Name: "from:example.org", Weight: 9},
		{Name: "pills", Weight: 3, Spans: []classify.Span{{Start: 6, End: 11}}},
		{Name: "subject:cheap", Weight: 2, Spans: []classify.Span{{Subject: true, End: 5}}},
		{Name: "cheap pills", Weight: 1.5, Spans: []classify.Span{{End: 11}}},
		{Name: "会议", Weight: -1, Spans: []classify.Span{{Start: 16, End: 22}}},
		{Name: "for", Weight: 0.01, Spans: []classify.Span{{Start: 12, End: 15}}},
	}
	got := ""
	for _, p := range highlight("cheap pills for 会议", false, evidence) {
		if p.Mark == nil {
			got += p.Text
		} else {
			got += fmt.Sprintf("[%s|%s%d]", p.Text, p.Mark.Side, p.Mark.Strength)
		}
	}
	if want := "[cheap |spam2][pills|spam3] for [会议|ham1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHighlightingKeepsAllTheTextWhateverTheSpans(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	letters := []rune("ab <&\n发票😀\u202e\x1b")
	for round := range 300 {
		var text strings.Builder
		size := r.IntN(60)
		if round == 0 {
			size = 20 * maxMarks
		}
		for range size {
			text.WriteRune(letters[r.IntN(len(letters))])
		}
		evidence := make([]classify.Evidence, 5)
		for i := range evidence {
			evidence[i].Weight = float64(len(evidence) - i)
			for range size / 10 {
				start := r.IntN(text.Len()+4) - 2
				evidence[i].Spans = append(evidence[i].Spans, classify.Span{Start: start, End: start + r.IntN(8) - 1})
			}
		}
		var shown strings.Builder
		passages := highlight(text.String(), false, evidence)
		for _, p := range passages {
			shown.WriteString(p.Text)
		}
		if shown.String() != plain.Text(text.String()) || len(passages) > 2*maxMarks+1 {
			t.Fatalf("round %d: %d passages of %.100q read %.100q", round, len(passages), &text, &shown)
		}
	}
}
