package classify

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type kind uint8

const (
	blank  kind = iota
	word        // letters, perhaps with digits
	number      // digits alone
	symbol      // a run of punctuation
	glyph       // one character of a script without spaces
)

// A token is a word, a number, a run of symbols or one Han character, folded.
type token struct {
	hash       hash
	start, end int32 // in the source
	from, to   int32 // in tokenizer.folded
	kind       kind
	capitals   uint8 // 0: it does not start with one; 1: it does; 2: it has another too
	startsLine bool
	inStopWord bool // a Han character of a longer stop word
	spelled    bool // a lone letter that goes on from the one before
}

// A tokenizer cuts text into tokens. It undoes the disguises that leave a word
// readable to a person: case, width, accents, look-alike letters, invisible
// characters, Traditional forms and s p a c i n g.
type tokenizer struct {
	tokens  []token
	folded  []byte
	letters []token

	open    kind // of the token being read
	from    int  // where it starts in folded
	start   int  // and in the source
	end     int
	foreign bool // it has letters beyond ASCII
	upper   uint8

	words    int  // tokens so far that are not symbols
	lineOpen bool // the line has a token already

	anySpelled bool
	gap        rune // the one character since the last word; -1 if more
	spelling   rune // the gap in the last word, if it was spelled out; 0 after one letter; else -1
}

var asciiKinds = func() (kinds [utf8.RuneSelf]kind) {
	for c := '!'; c <= '~'; c++ {
		switch {
		case c >= '0' && c <= '9':
			kinds[c] = number
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			kinds[c] = word
		default:
			kinds[c] = symbol
		}
	}
	return kinds
}()

func (z *tokenizer) bytes(t *token) []byte { return z.folded[t.from:t.to] }

// cut returns the tokens of text[i:], which are good until the next call, and
// where it stopped. Symbols do not count towards limit, or a spammer could use
// it up with separators.
func (z *tokenizer) cut(text string, i, limit int) ([]token, int) {
	*z = tokenizer{tokens: z.tokens[:0], folded: z.folded[:0], letters: z.letters, spelling: -1}
	for i < len(text) && z.words < limit {
		c := text[i]
		if !z.lineOpen && z.open == blank && (i == 0 || text[i-1] == '\n') {
			if n := armorLength(text[i:]); n > 0 {
				z.addArmor(i, i+n)
				i += n
				continue
			}
		}
		if c >= utf8.RuneSelf {
			i += z.readWide(text, i)
			continue
		}
		if asciiKinds[c] == word && (z.open == blank || z.open == symbol) {
			z.close()
			if end := z.readPlainWords(text, i, limit); end > i {
				i = end
				continue
			}
		}
		z.read(rune(c), asciiKinds[c], i, i+1)
		i++
		if z.open == word {
			from := i
			for i < len(text) && text[i]-'a' < 26 {
				i++
			}
			z.folded, z.end = append(z.folded, text[from:i]...), i
		}
	}
	if z.words >= limit && z.open != blank {
		i = z.start
	} else {
		z.close()
	}
	if z.anySpelled {
		z.joinSpelled()
	}
	return z.tokens, i
}

// readPlainWords is the short way for most of a text: words of two or more ASCII
// letters, small but for the first, with a space between them. It stops before
// the last word that the limit allows, and returns where.
func (z *tokenizer) readPlainWords(text string, i, limit int) int {
	for z.words+1 < limit && i < len(text) && (text[i]|0x20)-'a' < 26 {
		from := len(z.folded)
		z.folded = slices.Grow(z.folded, maxWordBytes)
		letters, rest := (*[maxWordBytes]byte)(z.folded[from:from+maxWordBytes]), text[i:]
		letters[0] = rest[0] | 0x20
		h, n := hash{scale: 1}.thenByte(letters[0]), 1
		for ; n < len(rest) && n < maxWordBytes && rest[n]-'a' < 26; n++ {
			letters[n], h = rest[n], h.thenByte(rest[n])
		}
		if n == 1 || n == len(rest) || rest[n] >= utf8.RuneSelf || asciiKinds[rest[n]] == word || asciiKinds[rest[n]] == number {
			break
		}
		z.folded, z.tokens = z.folded[:from+n], append(z.tokens, token{})
		t := &z.tokens[len(z.tokens)-1]
		t.hash, t.start, t.end, t.from, t.to = h, int32(i), int32(i+n), int32(from), int32(from+n)
		t.kind, t.capitals, t.startsLine = word, (letters[0]-rest[0])/0x20, !z.lineOpen
		z.words, z.lineOpen, z.gap, z.spelling = z.words+1, true, 0, -1
		if i += n; text[i] == ' ' {
			i, z.gap = i+1, ' '
		}
	}
	return i
}

// readWide reads the character beyond ASCII at text[i], and returns its size.
func (z *tokenizer) readWide(text string, i int) int {
	r, size := utf8.DecodeRuneInString(text[i:])
	if r == rightToLeftOverride {
		return size + z.readBackwards(text, i+size)
	}
	z.readCharacter(r, text[i:], i, i+size)
	return size
}

// readBackwards reads the characters that an override shows from right to left,
// and returns their size. They all share one span.
func (z *tokenizer) readBackwards(text string, start int) int {
	run := overridden(text[start:])
	for rest := run; rest != ""; {
		r, size := utf8.DecodeLastRuneInString(rest)
		z.readCharacter(r, rest[len(rest)-size:], start, start+len(run))
		rest = rest[:len(rest)-size]
	}
	return len(run)
}

// readCharacter reads r, which text starts with, in its plain form.
func (z *tokenizer) readCharacter(r rune, text string, start, end int) {
	if letter := enclosedLetter(r); letter != 0 {
		z.read(letter, word, start, end)
		return
	}
	isHangul := r >= 0xAC00 && r <= 0xD7A3
	if !isHan(r) && !isKana(r) && !isHangul {
		if plain := norm.NFKD.PropertiesString(text).Decomposition(); plain != nil {
			for _, r := range string(plain) {
				z.readRune(r, start, end)
			}
			return
		}
	}
	z.readRune(r, start, end)
}

func (z *tokenizer) readRune(r rune, start, end int) {
	switch {
	case r < utf8.RuneSelf:
		z.read(r, asciiKinds[r], start, end)
	case r >= firstHan && r <= lastHan:
		z.read(Simplify(r), glyph, start, end)
	case isInvisible(r):
	case isHan(r) || isKana(r):
		z.read(r, glyph, start, end)
	case isUnspaced(r) && unicode.IsMark(r) && z.open == glyph: // a vowel or tone of the letter before
		z.folded, z.end = utf8.AppendRune(z.folded, r), end
	case isUnspaced(r) && unicode.IsLetter(r):
		z.read(r, glyph, start, end)
	case unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r):
		z.read(r, word, start, end)
		z.foreign = true
		if unicode.IsUpper(r) {
			z.noteCapital(start)
		}
	case unicode.IsSpace(r):
		z.read(' ', blank, start, end)
	default:
		z.read(r, symbol, start, end)
	}
}

// read takes one folded character.
func (z *tokenizer) read(r rune, k kind, start, end int) {
	switch {
	case k == word && z.open == number:
		z.open = word
	case k == number && z.open == word:
	case k != z.open || k == glyph:
		z.close()
		z.open, z.start, z.from, z.upper = k, start, len(z.folded), 0
	}
	z.end = end
	if k == blank || k == symbol {
		z.noteGap(r)
		if k == blank || len(z.folded)-z.from >= maxSymbolBytes {
			return
		}
	}
	if r >= 'A' && r <= 'Z' {
		r |= 0x20
		z.noteCapital(start)
	}
	z.folded = utf8.AppendRune(z.folded, r)
}

func (z *tokenizer) noteGap(r rune) {
	if z.gap != 0 {
		z.gap = -1
	} else {
		z.gap = r
	}
	if r == '\n' {
		z.lineOpen = false
	}
}

func (z *tokenizer) noteCapital(at int) {
	if at == z.start || z.upper > 0 {
		z.upper = min(z.upper+1, 2)
	}
}

// close ends the token being read.
func (z *tokenizer) close() {
	k := z.open
	if k == blank {
		return
	}
	z.open = blank
	if z.foreign {
		z.folded = append(z.folded[:z.from], foldWord(z.folded[z.from:])...)
		z.foreign = false
	}
	if len(z.folded)-z.from > maxWordBytes {
		end := z.from + maxWordBytes
		for !utf8.RuneStart(z.folded[end]) {
			end--
		}
		z.folded = z.folded[:end]
	}
	spelled := k != symbol && z.continuesSpelling(k)
	z.tokens = append(z.tokens, token{
		hash:  hashOf(z.folded[z.from:]),
		start: int32(z.start), end: int32(z.end),
		from: int32(z.from), to: int32(len(z.folded)),
		kind: k, capitals: z.upper, startsLine: !z.lineOpen, spelled: spelled,
	})
	z.lineOpen = true
	z.anySpelled = z.anySpelled || spelled
	if k != symbol && !spelled {
		z.words++
	}
}
