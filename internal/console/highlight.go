package console

import (
	"math"
	"slices"

	"bayesmilter/classify"
	"bayesmilter/internal/plain"
)

const (
	// Nearly every word has some weight, and with all of them marked none stands out.
	markedFeatures = 40
	faintest       = 0.15 // of the strongest weight in the text
	maxMarks       = 2000
)

// A passage is a stretch of a mail's text, made inert.
type passage struct {
	Text string
	Mark *mark // nil where no strong feature lies
}

// A mark is how one feature is highlighted.
type mark struct {
	classify.Evidence
	Rank     int // in the evidence
	Side     string
	Strength int // from 1 to 3
}

// highlight cuts the subject or the text into passages. Where features overlap,
// as a word does with its pairs, the strongest shows.
func highlight(text string, subject bool, evidence []classify.Evidence) (passages []passage) {
	marks := make([]*mark, len(text))
	for _, m := range slices.Backward(marksOf(evidence)) {
		for _, span := range m.Spans {
			for i := max(span.Start, 0); span.Subject == subject && i < min(span.End, len(text)); i++ {
				marks[i] = m
			}
		}
	}
	// Only the starts of characters are looked at, so none is cut in two.
	start := 0
	for i := range text {
		if marks[i] == marks[start] {
			continue
		}
		passages, start = append(passages, passage{plain.Text(text[start:i]), marks[start]}), i
		if len(passages) == 2*maxMarks {
			marks[start] = nil
			break
		}
	}
	if text != "" {
		passages = append(passages, passage{plain.Text(text[start:]), marks[start]})
	}
	return passages
}

// marksOf picks the strongest of the features that have a place in the text.
func marksOf(evidence []classify.Evidence) (marks []*mark) {
	top := 0.0
	for rank, e := range evidence {
		if len(e.Spans) == 0 || e.Weight == 0 {
			continue
		}
		top = max(top, math.Abs(e.Weight))
		strength := math.Abs(e.Weight) / top
		if len(marks) == markedFeatures || strength < faintest {
			break
		}
		marks = append(marks, &mark{e, rank, sideOf(e.Weight), int(math.Ceil(3 * strength))})
	}
	return marks
}
