package classify

import (
	"strings"
	"sync"
)

// englishHashes holds the words of the English list.
var englishHashes = sync.OnceValue(func() map[uint64]bool {
	known := make(map[uint64]bool, strings.Count(englishWords, "\n"))
	for line := range strings.Lines(englishWords) {
		text, _, _ := strings.Cut(line, " ")
		known[hashOf(text).sum] = true
	}
	return known
})

// isSplit reports whether tokens start with two words that only a symbol parts.
func isSplit(tokens []token) bool {
	return len(tokens) >= 3 && tokens[0].kind == word && tokens[1].kind == symbol && tokens[2].kind == word &&
		tokens[0].end == tokens[1].start && tokens[1].end == tokens[2].start
}

// cutProse is cut for what people read, and also mends the words that symbols
// have split: fr-ee, mo.n.ey, via*gra.
func (z *tokenizer) cutProse(text string, i, limit int) ([]token, int) {
	tokens, end := z.cut(text, i, limit)
	kept, moved := 0, 0 // tokens[moved:at] have yet to follow tokens[:kept]
	for at := 0; at+2 < len(tokens); at++ {
		if tokens[at+1].kind != symbol || !isSplit(tokens[at:]) {
			continue
		}
		if n := z.splitLength(tokens[at:]); n > 1 {
			tokens[at] = z.join(tokens[at : at+n])
			kept += copy(tokens[kept:], tokens[moved:at+1])
			moved, at = at+n, at+n-1
		}
	}
	if moved == 0 {
		return tokens, end
	}
	return tokens[:kept+copy(tokens[kept:], tokens[moved:])], end
}

// join returns one word for pieces that symbols stand between.
func (z *tokenizer) join(pieces []token) token {
	joined := pieces[0]
	joined.from = int32(len(z.folded))
	for i := 0; i < len(pieces); i += 2 {
		z.folded = append(z.folded, z.bytes(&pieces[i])...)
	}
	joined.to, joined.end = int32(len(z.folded)), pieces[len(pieces)-1].end
	joined.hash = hashOf(z.bytes(&joined))
	if pieces[0].capitals > 0 && pieces[2].capitals > 0 {
		joined.capitals = 2
	}
	z.words -= len(pieces) / 2
	return joined
}

// splitLength returns how many of the tokens are one word. That is the longest
// English word that the pieces make or, for the words of no list, two pieces
// around a hyphen or the like, unless both are words: well-known stays apart.
func (z *tokenizer) splitLength(tokens []token) int {
	known, joined, size, length := englishHashes(), tokens[0].hash, tokens[0].to-tokens[0].from, 1
	for i := 0; isSplit(tokens[i:]); i += 2 {
		between, next := z.bytes(&tokens[i+1]), &tokens[i+2]
		if size += next.to - next.from; size > maxWordBytes || len(between) > 1 && between[0] < 0x80 || between[0] == '\'' {
			break
		}
		joined = joined.then(next.hash)
		isFiller := strings.IndexByte("-*~|^", between[0]) >= 0
		if known[joined.sum] || i == 0 && isFiller && (!known[tokens[0].hash.sum] || !known[next.hash.sum]) {
			length = i + 3
		}
	}
	return length
}
