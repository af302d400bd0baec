package classify

import "bayesmilter/model"

// A place is where the words being read stand, for their spans.
type place uint8

const (
	inHeader place = iota
	inSubject
	inText
	inTail // which has no spans
)

// A term is a word as features use it: a token, or a Chinese word of several.
type term struct {
	hash       hash
	text       []byte
	start, end int32
}

func (x *extractor) term(t *token) term { return term{t.hash, x.bytes(t), t.start, t.end} }

// A phrase adds the words of a text, one by one, and the pairs of neighbours.
type phrase struct {
	*extractor
	prefix                 family // none for the words of subject and text
	place                  place
	words, pairs, hanPairs bool

	before    term // no text if there is no word to pair with
	beforeHan bool // it is one Han character
}

// plainPhrase reads words under their own names.
func (x *extractor) plainPhrase(at place) phrase {
	return phrase{
		extractor: x, place: at,
		words: !x.family("words").ignored, pairs: !x.family("pairs").ignored, hanPairs: !x.family("han-pairs").ignored,
	}
}

func (p *phrase) addTokens(tokens []token) {
	for len(tokens) > 0 {
		t := &tokens[0]
		word := p.term(t)
		switch t.kind {
		case glyph:
			tokens = p.addChinese(tokens)
			continue
		case symbol: // pairs reach across it
			p.addSymbol(t)
		case number:
			p.addNumber(word)
		default:
			p.addWord(word, false)
		}
		tokens = tokens[1:]
	}
}

func (p *phrase) addSymbol(t *token) {
	if p.words && p.place != inHeader {
		p.addOne(p.term(t))
	}
}

// addNumber adds a number as it is, and as its class: 13######### for a long
// one such as a telephone's, whose start says its kind, and ### for any.
func (p *phrase) addNumber(n term) {
	if p.isStop(n) {
		return
	}
	const signs = "################"
	p.run = append(p.run[:0], signs[:min(len(n.text), len(signs))]...)
	class := term{text: p.run, start: n.start, end: n.end}
	if p.words {
		p.addOne(n)
		if len(n.text) >= 7 && p.place != inHeader {
			copy(class.text, n.text[:2])
			class.hash = hashOf(class.text)
			p.addOne(class)
			copy(class.text, signs[:2])
		}
	}
	class.hash = hashOf(class.text)
	p.addWord(class, false)
}

// addChinese adds the Han characters that tokens starts with, as words and as
// pairs, and returns the rest. Symbols and spaces between them part nothing,
// so 免-费 is 免费.
func (p *phrase) addChinese(tokens []token) []token {
	p.run, p.steps = p.run[:0], p.steps[:0]
	for ; len(tokens) > 0 && tokens[0].kind >= symbol; tokens = tokens[1:] {
		if t := &tokens[0]; t.kind == glyph {
			p.steps = append(p.steps, step{offset: int32(len(p.run)), token: t})
			p.run = append(p.run, p.bytes(t)...)
		} else {
			p.addSymbol(t)
		}
	}
	p.steps = append(p.steps, step{offset: int32(len(p.run))})
	p.segmenter().cut(p.run, p.steps)

	var last *token
	for steps := p.steps; len(steps) > 1; {
		n := steps[0].length
		word := term{steps[0].token.hash, p.run[steps[0].offset:steps[n].offset], steps[0].token.start, steps[n-1].token.end}
		for _, s := range steps[1:n] {
			word.hash = word.hash.then(s.token.hash)
		}
		if p.isStop(word) {
			for _, s := range steps[:n] {
				s.token.inStopWord = true
			}
			last, steps = nil, steps[n:]
			continue
		}
		p.addWord(word, n == 1)
		for _, s := range steps[:n] {
			if t := s.token; last != nil && p.hanPairs {
				if slot := p.add(last.hash.then(t.hash)); p.naming {
					p.nameAt(slot, string(p.bytes(last))+string(p.bytes(t)), last.start, t.end)
				}
			}
			last = s.token
		}
		steps = steps[n:]
	}
	return tokens
}

// isStop reports whether a word is to be left out. No pair reaches across it.
func (p *phrase) isStop(word term) bool {
	if len(p.stop) == 0 || !p.stop[word.hash.sum] {
		return false
	}
	p.before.text = nil
	return true
}

func (p *phrase) addWord(word term, isHan bool) {
	if p.isStop(word) {
		return
	}
	if p.words {
		p.addOne(word)
	}
	// Two lone Han characters are a pair already.
	if p.pairs && p.before.text != nil && (!isHan || !p.beforeHan) {
		p.addPair(p.before, word)
	}
	p.before, p.beforeHan = word, isHan
	if p.naming { // the text may lie in a buffer that is about to be reused
		p.before.text = []byte(string(word.text))
	}
}

func (p *phrase) addOne(word term) {
	if slot := p.add(p.prefix.hash.then(word.hash)); p.naming {
		p.nameAt(slot, string(word.text), word.start, word.end)
	}
}

func (p *phrase) addPair(a, b term) {
	if slot := p.add(p.prefix.hash.then(a.hash).thenByte(' ').then(b.hash)); p.naming {
		p.nameAt(slot, string(a.text)+" "+string(b.text), a.start, b.end)
	}
}

func (p *phrase) nameAt(slot model.Slot, name string, start, end int32) {
	if p.prefix.name != "" {
		name = p.prefix.name + ":" + name
	}
	if p.place == inHeader || p.place == inTail {
		p.name(slot, name)
	} else {
		p.name(slot, name, Span{p.place == inSubject, int(start), int(end)})
	}
}
