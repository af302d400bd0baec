package classify

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

//go:embed data/simplified.txt
var simplifiedPairs string

// The block of common Han characters, with Extension A.
const firstHan, lastHan = 0x3400, 0x9FFF

// simplified maps each character of that block to its Simplified form.
var simplified = sync.OnceValue(func() *[lastHan - firstHan + 1]uint16 {
	table := new([lastHan - firstHan + 1]uint16)
	for i := range table {
		table[i] = uint16(firstHan + i)
	}
	for line := range strings.Lines(simplifiedPairs) {
		from, size := utf8.DecodeRuneInString(line)
		to, _ := utf8.DecodeRuneInString(line[size:])
		table[from-firstHan] = uint16(to)
	}
	return table
})

// Simplify returns the Simplified form of a Traditional Chinese character, which
// is how features hold it, and any other character as it is.
func Simplify(r rune) rune {
	if r < firstHan || r > lastHan {
		return r
	}
	return rune(simplified()[r-firstHan])
}

func isHan(r rune) bool {
	return r >= firstHan && (r <= lastHan || r >= 0x20000 && r <= 0x3FFFF)
}

// isKana reports whether r is Japanese kana which, like Han, has no spaces
// between its words.
func isKana(r rune) bool { return r >= 0x3041 && r <= 0x30FF && r != '・' }

// isUnspaced reports whether r is of another script that has no spaces between
// its words: Thai, Lao, Tibetan, Myanmar or Khmer.
func isUnspaced(r rune) bool { return r >= 0x0E00 && r < 0x10A0 || r >= 0x1780 && r < 0x1800 }

// enclosedLetter returns the letter in a circle, a square or brackets that r
// is, or 0. Unicode's compatibility forms miss the black ones.
func enclosedLetter(r rune) rune {
	if r >= '⒜' && r <= '⒵' {
		return 'a' + r - '⒜'
	}
	if r >= 0x1F110 && r < 0x1F190 && (r-0x1F110)%32 < 26 { // four alphabets
		return 'A' + (r-0x1F110)%32
	}
	if r >= 0x1F1E6 && r <= 0x1F1FF { // regional indicators
		return 'A' + r - 0x1F1E6
	}
	return 0
}

const rightToLeftOverride = '\u202E'

// overridden returns the start of a text that a right-to-left override before
// it turns round. That is nothing if it is written from right to left anyway.
func overridden(text string) string {
	for i, r := range text {
		switch {
		case r == '\n', r >= '\u202A' && r <= rightToLeftOverride, r == '\u2069':
			return text[:i]
		case r >= 0x0590 && r < 0x0900 && unicode.IsLetter(r):
			return ""
		}
	}
	return text
}

// isInvisible reports whether r takes no room of its own: zero-width and
// control characters, fillers, and the accents that are laid over a letter.
func isInvisible(r rune) bool {
	switch {
	case r >= 0x0900 && r < 0x1100, isUnspaced(r): // in the scripts of South and Southeast Asia, marks are vowels
		return false
	case r == 0x115F, r == 0x1160, r == 0x3164, r == 0xFFA0: // Hangul fillers
		return true
	case r == 0x0640: // the tatweel, which stretches an Arabic word
		return true
	}
	return unicode.In(r, unicode.Cf, unicode.Mn, unicode.Me, unicode.Cc)
}

// lookAlikes lists, for each letter from a to z, the letters of other alphabets
// that pass for it and that Unicode's compatibility forms do not cover.
var lookAlikes = [26]string{
	"аАαΑɑᴀᎪꓮ", "ВвЬьΒβʙƅᏴꓐ", "сСϲϹςᴄᏟꓚ", "ԁᴅđĐᎠꓓ", "еЕєΕεᴇҽᎬꓰ", "ϜꜰƒꓝҒ", "ɡɢԍԌցᏀꓖ", "һҺНнΗʜհħᎻꓧ",
	"іІιΙıɩɪӀꓲ", "јЈϳͿȷᴊᎫꓙ", "кКκΚᴋᏦꓗ", "ӏʟłŁǀᏞꓡ", "мМΜᴍᎷꓟ", "пηΝɴոꓠ", "оОοΟσօՕᴏøØꓳ", "рРρΡᴘᏢꓑ",
	"ԛԚզ", "гʀᎡꓣ", "ѕЅꜱՏᏚꓢ", "тТτΤᴛᎢꓔ", "υμսՍᴜꓴ", "νѵѴᴠᏙꓦ", "ԝԜѡωᴡᎳꓪ", "хХχΧꓫ", "уУүҮγΥʏꓬ", "ΖᴢᏃꓜ",
}

var latinFor = sync.OnceValue(func() map[rune]byte {
	latin := map[rune]byte{}
	for i, letters := range lookAlikes {
		for _, r := range letters {
			latin[r] = byte('a' + i)
		}
	}
	return latin
})

// foldWord rewrites, in place, a word that is not all ASCII. It becomes Latin
// if every letter passes for a Latin one, and lower case otherwise, so that
// real Russian and Greek words keep their own letters.
func foldWord(word []byte) []byte {
	text, latin := string(word), latinFor()
	word = word[:0]
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
			word = append(word, byte(r))
		case latin[r] != 0:
			word = append(word, latin[r])
		default:
			return append(word[:0], strings.ToLower(text)...)
		}
	}
	return word
}
