package charset

import (
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

const (
	sampleSize = 1 << 10
	leastHigh  = 12 // 8-bit bytes; fewer are too few to tell

	// The detector gives up to 0.73 to Latin-1 whenever nothing else fits.
	leastConfidence = 0.75

	// The shares of its 8-bit bytes that have to look like accents, for a text to
	// be Western.
	surely = 0.75
	likely = 0.33
)

// Detect returns the charset of 8-bit text, or nil if it cannot be told. It
// costs about half a millisecond and a megabyte.
func Detect(s string) encoding.Encoding {
	// It would take a few accents for Cyrillic.
	if isWestern(s, surely) {
		return nil
	}
	// Long runs of ASCII, such as markup, say nothing.
	sample, high, run := make([]byte, 0, sampleSize), 0, 0
	for i := 0; i < len(s) && len(sample) < sampleSize; i++ {
		if run++; s[i] >= utf8.RuneSelf {
			high, run = high+1, 0
		}
		if run <= 4 {
			sample = append(sample, s[i])
		}
	}
	if high < leastHigh {
		return nil
	}
	if found := chardet.Detect(sample); found.Confidence >= leastConfidence {
		return Lookup(strings.ToLower(found.Charset))
	}
	return nil
}

// Fallback returns the charset for text that Detect cannot tell. That is the
// site's choice, unless it takes bytes in pairs and the text's come singly.
func Fallback(s string, site encoding.Encoding) encoding.Encoding {
	if !isSingleByte(site) && isWestern(s, likely) && mayBeWestern(Decode(s, site), site) {
		return charmap.Windows1252
	}
	return site
}

// mayBeWestern reports whether lone 8-bit bytes speak against a double-byte
// charset, given the text that it made. In Big5 and Shift JIS common characters
// end in an ASCII byte, so there it takes an error as well.
func mayBeWestern(text string, e encoding.Encoding) bool {
	return e == simplifiedchinese.GB18030 || strings.ContainsRune(text, utf8.RuneError)
}

// Relabel tests a label, given the bytes and the text that it made of them. If
// they contradict it, it returns their charset or, if only Detect can tell, true.
func Relabel(s, text string, label encoding.Encoding) (_ encoding.Encoding, suspect bool) {
	switch {
	case utf8.ValidString(s):
		// A few double-byte characters can be valid UTF-8 by chance.
		if isSingleByte(label) || len(s)-utf8.RuneCountInString(s) >= leastHigh {
			return unicode.UTF8, false
		}
		return nil, false
	case isSingleByte(label):
		// It is what mailers say when they were not told.
		return nil, label == charmap.Windows1252 && !isWestern(s, likely)
	}
	if mayBeWestern(text, label) && isWestern(s, surely) {
		return charmap.Windows1252, false
	}
	const bytesPerError = 100 // a character cut in two here and there is no reason
	errors := strings.Count(text, "\uFFFD")
	return nil, errors > 1 && errors*bytesPerError > len(text)-utf8.RuneCountInString(text)
}

func isSingleByte(e encoding.Encoding) bool {
	_, ok := e.(*charmap.Charmap)
	return ok
}

// isWestern reports whether s is mostly ASCII, and at least the given share of
// its other bytes look like the accents and quotation marks of Windows-1252.
func isWestern(s string, share float64) bool {
	high, accents := 0, 0
	for start, end := 0, 0; start < len(s); start = end + 1 {
		for end = start; end < len(s) && s[end] >= utf8.RuneSelf; {
			end++
		}
		if end == start {
			continue
		}
		size := end - start - strings.Count(s[start:end], "\xa0") // no-break spaces come in runs
		if high += size; size == 1 || size == 2 && isInWord(s, start, end) {
			accents += size
		}
	}
	return float64(accents) >= share*float64(high) && high*5 <= len(s)*2
}

// isInWord tells two accents, as in "ação", from a double-byte character. The
// first byte of the latter's punctuation, as in "it’s", is no Latin letter.
func isInWord(s string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:start])
	after, _ := utf8.DecodeRuneInString(s[end:])
	small := func(r rune) bool { return r >= 'a' && r <= 'z' }
	return (s[start] < 0xa1 || s[start] >= 0xc0) && (small(before) || small(after) || small(before|0x20) && small(after|0x20))
}
