package classify

import (
	"math"

	"bayesmilter/mime"
)

// addWords adds the first words of a header's value, or the like, to a family.
func (x *extractor) addWords(f family, text string, limit int, pairs bool) {
	if !f.ignored {
		tokens, _ := x.cut(text, 0, limit)
		p := phrase{extractor: x, prefix: f, place: inHeader, words: true, pairs: pairs}
		p.addTokens(tokens)
	}
}

// addSubject counts a subject's words twice: as such, and as words of the text.
func (x *extractor) addSubject(subject string) {
	tokens, _ := x.cutProse(subject, 0, maxSubjectWords)
	if f := x.family("subject"); !f.ignored {
		(&phrase{extractor: x, prefix: f, place: inSubject, words: true}).addTokens(tokens)
	}
	p := x.plainPhrase(inSubject)
	p.addTokens(tokens)
}

// addBody adds the start of a text, and returns how many bytes that is.
func (x *extractor) addBody(text string) int {
	tokens, end := x.cutProse(text, 0, maxTextWords)
	x.addLength(x.words)
	short := x.words < shortText
	if len(x.stop) > 0 { // find the Chinese stop words, adding nothing
		(&phrase{extractor: x}).addTokens(tokens)
	}
	x.addEdge(x.family("start"), tokens[:min(len(tokens), edgeTokens)])
	x.addLines(text, tokens)
	if short {
		x.addPunctuation(tokens)
	}
	if end == len(text) {
		x.addEdge(x.family("end"), tokens[max(0, len(tokens)-edgeTokens):])
	}
	return end
}

// addRest adds the words that follow the part of the text that addBody read.
func (x *extractor) addRest(d *mime.Document, read int) {
	x.section = Text
	tokens, _ := x.cutProse(d.Text, read, math.MaxInt)
	p := x.plainPhrase(inText)
	p.addTokens(tokens)
	tokens, _ = x.cutProse(d.Tail, 0, math.MaxInt)
	p = x.plainPhrase(inTail)
	p.addTokens(tokens)
}

// addLines adds the words of a text and the form of its lines, in order.
func (x *extractor) addLines(text string, tokens []token) {
	p, form, link := x.plainPhrase(inText), x.family("line"), x.family("link")
	for len(tokens) > 0 {
		// A break between two Han characters may be in the middle of a word.
		n := 1
		for n < len(tokens) && (!tokens[n].startsLine || tokens[n].kind == glyph && tokens[n-1].kind == glyph) {
			n++
		}
		x.addLineForms(form, text, tokens[:n])
		x.addWrittenLinks(link, text, tokens[:n])
		p.addTokens(tokens[:n])
		tokens = tokens[n:]
	}
}
