package digest

import (
	"regexp"
	"strings"
	"unicode"

	"bayesmilter/internal/plain"
)

// maxQuote is how many characters of a sender or a subject are shown.
const maxQuote = 120

var (
	decimal = regexp.MustCompile(`^[^\pL\pN./\\]*\d+\.\d{1,2}[^\pL\pN]*$`)
	phone   = regexp.MustCompile(`\d(?:[ ().-]{0,2}\d){6,}`)
	digit   = regexp.MustCompile(`\d`)
)

// defang writes a sender's text so that no mail client finds anything to link
// in it, as in "http[:]//prize[.]example" and "ann[@]example[.]org".
func defang(text string) string {
	// Invisible characters go first, or they would hide a dot's neighbors from us.
	visible := []rune(plain.Line(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, text)))
	if len(visible) > maxQuote {
		visible = append(visible[:maxQuote], '…')
	}
	words := strings.Fields(string(visible))
	for i, word := range words {
		if !decimal.MatchString(word) {
			words[i] = defangWord([]rune(word))
		}
	}
	// A zero-width non-joiner keeps a phone from offering to call the number.
	return phone.ReplaceAllStringFunc(strings.Join(words, " "), func(number string) string {
		return digit.ReplaceAllString(number, "$0\u200c")
	})
}

func defangWord(word []rune) string {
	latin := func(r rune) bool { return unicode.IsDigit(r) || unicode.Is(unicode.Latin, r) }
	var out strings.Builder
	for i, r := range word {
		before, after := ' ', ' '
		if i > 0 {
			before = word[i-1]
		}
		if i+1 < len(word) {
			after = word[i+1]
		}
		links := false
		switch r {
		case '.':
			links = after != ' ' && !unicode.IsPunct(after)
		case '。', '．', '｡', '․', '﹒': // dots in a domain too (RFC 3490), but they end Chinese sentences
			links = latin(before) && latin(after)
		case ':':
			links = after == '/' || after != ' ' && unicode.Is(unicode.Latin, before)
		case '@', '\\':
			links = after != ' '
		}
		if links {
			out.WriteString("[" + string(r) + "]")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
