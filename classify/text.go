package classify

import "unicode/utf8"

// Of a long text the start and the end are read, so that no amount of padding
// on one side pushes a spam's own words out of sight.
const (
	maxSubjectWords = 50
	maxHeadWords    = 600 // a Han character counts as a word
	maxTailWords    = 450
	tailBytes       = 1300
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

func (x *extractor) addBody(text string) {
	tokens, end := x.cut(text, 0, maxHeadWords)
	x.addLength(x.words)
	short := x.words < shortText
	x.addMarker(textMarker)
	if len(x.stop) > 0 { // find the Chinese stop words, adding nothing
		(&phrase{extractor: x}).addTokens(tokens)
	}
	x.addEdge(x.family("start"), tokens[:min(len(tokens), edgeTokens)])
	x.addLines(text, tokens)
	if short {
		x.addPunctuation(tokens)
	}
	if end < len(text) {
		tail := max(end, len(text)-tailBytes)
		for !utf8.RuneStart(text[tail]) && tail < len(text)-1 {
			tail++
		}
		tokens, _ = x.cut(text, tail, maxTailWords)
		x.addLines(text, tokens)
	}
	x.addEdge(x.family("end"), tokens[max(0, len(tokens)-edgeTokens):])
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
