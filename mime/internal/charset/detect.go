package charset

import (
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

const (
	sampleSize = 1 << 10
	leastHigh  = 12 // 8-bit bytes; fewer are too few to tell

	// The detector gives up to 0.73 to Latin-1 whenever nothing else fits.
	leastConfidence = 0.75
)

// Detect returns the charset of 8-bit text, or nil if it cannot be told. It
// costs about half a millisecond and a megabyte.
func Detect(s string) encoding.Encoding {
	// It would take a few accents for Cyrillic.
	if isWestern(s, 0.75) {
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
	if _, singleByte := site.(*charmap.Charmap); !singleByte && isWestern(s, 0.33) {
		return charmap.Windows1252
	}
	return site
}

// isWestern reports whether s is mostly ASCII, and at least the given share of
// its other bytes stand alone, as accents and quotation marks do.
func isWestern(s string, share float64) bool {
	high, alone := 0, 0
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			if high++; (i == 0 || s[i-1] < utf8.RuneSelf) && (i+1 == len(s) || s[i+1] < utf8.RuneSelf) {
				alone++
			}
		}
	}
	return float64(alone) >= share*float64(high) && high*3 <= len(s)
}
