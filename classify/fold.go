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

// isInvisible reports whether r takes no room of its own: zero-width and
// control characters, fillers, and the accents that are laid over a letter.
func isInvisible(r rune) bool {
	switch {
	case r >= 0x0900 && r < 0x1100: // in the scripts of South Asia, marks are vowels
		return false
	case r == 0x115F, r == 0x1160, r == 0x3164, r == 0xFFA0: // Hangul fillers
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
