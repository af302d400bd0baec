package classify

import (
	"math"

	"bayesmilter/mime"
)

// addWords adds the first words of a text to a family.
func (x *extractor) addWords(f family, at place, text string, limit int, pairs bool) {
	if !f.ignored {
		tokens, _ := x.cut(text, 0, limit)
		p := phrase{extractor: x, prefix: f, place: at, words: true, pairs: pairs}
		p.addTokens(tokens)
	}
}

// addSubject counts a subject's words twice: as such, and as words of the text.
func (x *extractor) addSubject(subject string) {
	x.addWords(x.family("subject"), inSubject, subject, maxSubjectWords, false)
	tokens, _ := x.cut(subject, 0, maxSubjectWords)
	p := x.plainPhrase(inSubject)
	p.addTokens(tokens)
}

// addBody adds the start of a text, and returns how many bytes that is.
func (x *extractor) addBody(text string) int {
	tokens, end := x.cut(text, 0, maxTextWords)
	x.addLength(x.words)
	short := x.words < shortText
	if len(x.stop) > 0 { // find the Chinese stop words, adding nothing
		(&phrase{extractor: x}).addTokens(tokens)
	}
	x.addEdge(x.family("start"), tokens[:min(len(tokens), edgeTokens)])
	x.addLines(text, tokens, inText)
	if short {
		x.addPunctuation(tokens)
	}
	if end == len(text) {
		x.addEdge(x.family("end"), tokens[max(0, len(tokens)-edgeTokens):])
	}
	return end
}

// addRest adds what follows the part of the text that addBody read.
func (x *extractor) addRest(d *mime.Document, read int) {
	x.section = Text
	tokens, _ := x.cut(d.Text, read, math.MaxInt)
	x.addLines(d.Text, tokens, inText)
	tokens, _ = x.cut(d.Tail, 0, math.MaxInt)
	x.addLines(d.Tail, tokens, inTail)
}

// addLines adds the words of a text and the form of its lines, in order.
func (x *extractor) addLines(text string, tokens []token, at place) {
	p, form, link := x.plainPhrase(at), x.family("line"), x.family("link")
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
