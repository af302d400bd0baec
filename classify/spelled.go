package classify

import (
	_ "embed"
	"slices"
	"sync"
)

//go:embed data/english.txt
var englishWords string

var english = sync.OnceValue(func() *segmenter { return newSegmenter(englishWords, nil) })

// continuesSpelling reports whether the token being closed is a lone letter
// that follows others, with one same character between them: f r e e, f.r.e.e.
func (z *tokenizer) continuesSpelling(k kind) bool {
	gap, spelling := z.gap, z.spelling
	z.gap, z.spelling = 0, -1
	if len(z.folded)-z.from != 1 {
		return false
	}
	z.spelling = 0
	switch {
	case gap < ' ', gap == '\x7f', k == number && gap != ' ': // 1.5 is no word
		return false
	case spelling == ' ' && gap != ' ' && !z.tokens[len(z.tokens)-3].spelled:
		// In "a f.r.e.e" the f belongs to what follows; in "w w w.a" no w does.
		z.tokens[len(z.tokens)-2].spelled = false
	case spelling != 0 && spelling != gap:
		return false
	}
	z.spelling = gap
	return true
}

// joinSpelled replaces each run of spelled-out letters with its words.
func (z *tokenizer) joinSpelled() {
	rest := z.tokens
	z.tokens = z.tokens[:0] // it never catches up with rest
	for len(rest) > 0 {
		// A run's first letter stands one or two tokens before one that is spelled.
		plain := 0
		for plain < len(rest) && !rest[min(plain+2, len(rest)-1)].spelled && !rest[min(plain+1, len(rest)-1)].spelled {
			plain++
		}
		if z.tokens, rest = append(z.tokens, rest[:plain]...), rest[plain:]; len(rest) == 0 {
			return
		}
		z.letters = append(z.letters[:0], rest[0])
		next := 1
		for i := 1; i < len(rest) && i <= next+1 && rest[0].kind != symbol; i++ {
			if rest[i].spelled {
				z.letters, next = append(z.letters, rest[i]), i+1
			} else if rest[i].kind != symbol {
				break
			}
		}
		rest = rest[next:]
		if len(z.letters) == 1 {
			z.tokens = append(z.tokens, z.letters[0])
		} else {
			z.addSpelled(z.letters)
		}
	}
}

// addSpelled cuts a run of letters by the dictionary, because the gaps between
// its words may be no wider than those within them.
func (z *tokenizer) addSpelled(letters []token) {
	from := len(z.folded)
	for i := range letters {
		z.folded = append(z.folded, z.bytes(&letters[i])...)
	}
	lengths := []int{len(letters)}
	if len(letters) > 3 {
		lengths = cutEnglish(z.folded[from:])
	}
	for _, n := range lengths {
		t := letters[0]
		t.from, t.to, t.end = int32(from), int32(from+min(n, maxWordBytes)), letters[n-1].end
		t.hash = hashOf(z.bytes(&t))
		for _, letter := range letters[1:n] {
			t.kind = min(t.kind, letter.kind)
			if t.capitals > 0 && letter.capitals > 0 {
				t.capitals = 2
			}
		}
		z.tokens, letters, from = append(z.tokens, t), letters[n:], from+n
	}
}

// cutEnglish returns the lengths of the words in a run of letters. Letters
// that are in no known word stay together.
func cutEnglish(text []byte) []int {
	steps := make([]step, len(text)+1)
	for i := range steps {
		steps[i].offset = int32(i)
	}
	english().cut(text, steps)
	var lengths []int
	allKnown := true
	for at := 0; at < len(text); at += lengths[len(lengths)-1] {
		n := int(steps[at].length)
		if n == 1 {
			n = slices.IndexFunc(steps[at:], func(s step) bool { return s.length != 1 })
			allKnown = allKnown && n == 1 && (text[at] == 'a' || text[at] == 'i')
		}
		lengths = append(lengths, n)
	}
	if !allKnown && len(text) <= longestRareWord {
		return []int{len(text)}
	}
	return lengths
}
