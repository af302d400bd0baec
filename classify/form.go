package classify

import (
	"math/bits"
	"strconv"
)

// The features here tell how a text is laid out. They come from its folded
// tokens, so the disguises that leave its words alone leave them alone too.

// shape stands for a token of the same kind; a symbol stands for itself.
func (x *extractor) shape(t *token) string {
	switch t.kind {
	case word:
		return [...]string{"a", "Aa", "AA"}[t.capitals]
	case number:
		return "#"
	case glyph:
		return "字"
	}
	return string(x.bytes(t))
}

// rough names a count by the power of two at or below it.
func rough(n int) string {
	if n < 2 {
		return strconv.Itoa(n)
	}
	return [...]string{"2+", "4+", "8+", "16+", "32+", "64+", "128+"}[min(bits.Len(uint(n))-2, 6)]
}

// addLength says nothing of a long text, which any spam can be made into.
func (x *extractor) addLength(words int) {
	if words < shortText {
		step := max(1, 1<<bits.Len(uint(words))/8)
		x.addNamed(x.family("length"), "about ", strconv.Itoa(words/step*step), " words")
	}
}

// addPunctuation adds each symbol with its neighbours. A short text has little
// else to be told by; in a long one they would drown the words.
func (x *extractor) addPunctuation(tokens []token) {
	p := phrase{extractor: x, prefix: x.family("punctuation"), place: inText}
	if p.prefix.ignored || 2*len(tokens) > 3*x.words { // so many symbols are a disguise
		return
	}
	for i := 1; i < len(tokens); i++ {
		if a, b := &tokens[i-1], &tokens[i]; (a.kind == symbol || b.kind == symbol) && x.counts(a) && x.counts(b) {
			p.addPair(x.term(a), x.term(b))
		}
	}
}

// addEdge adds the first or the last tokens of the text.
func (x *extractor) addEdge(f family, tokens []token) {
	p := phrase{extractor: x, prefix: f, place: inText}
	for i := range tokens {
		if t := &tokens[i]; !f.ignored && x.counts(t) {
			p.addOne(x.term(t))
		}
	}
}

// counts reports whether a token is no stop word, nor part of one.
func (x *extractor) counts(t *token) bool { return !t.inStopWord && !x.stop[t.hash.sum] }

func (x *extractor) addSubjectForm(subject string) {
	tokens, _ := x.cutProse(subject, 0, maxSubjectWords)
	f := x.family("subject-form")
	x.addNamed(f, rough(x.words), " words")
	if len(tokens) == 0 {
		return
	}
	x.addNamed(f, "starts ", x.shape(&tokens[0]))
	x.addNamed(f, "ends ", x.shape(&tokens[len(tokens)-1]))
	for i := 1; i < len(tokens); i++ {
		a, b := &tokens[i-1], &tokens[i]
		gap := " "
		if a.end == b.start || a.kind == glyph && b.kind == glyph {
			gap = ""
		} else if b.start-a.end > 9 {
			gap = " (wide gap) "
		}
		x.addNamed(f, x.shape(a), gap, x.shape(b))
	}
}

// addLineForms adds how each line starts and ends, and about how long it is.
func (x *extractor) addLineForms(f family, text string, tokens []token) {
	first, width := 0, 0
	for i := range tokens {
		t := &tokens[i]
		switch t.kind {
		case glyph:
			width += 2
		case word, number:
			width += int(t.to-t.from) + 1
		}
		if i+1 < len(tokens) && !tokens[i+1].startsLine {
			continue
		}
		start, lead := &tokens[first], ""
		if start.start > 0 && text[start.start-1] != '\n' {
			lead = "indented, "
		}
		if first < i {
			x.addNamed(f, lead, "starts ", x.shape(start), " ", x.shape(&tokens[first+1]))
		}
		x.addNamed(f, lead, "starts ", x.shape(start))
		x.addNamed(f, "ends ", x.shape(t), " after ", strconv.Itoa(min(width/10, 9)*10), "+ columns")
		first, width = i+1, 0
	}
}
