package classify

import (
	"strings"
	"sync"
	"unicode"
)

// functionWords are common words that few other languages have.
var functionWords = [][2]string{
	{"en", "the and you your for with this that"},
	{"de", "und sie der die das ihre nicht ist"},
	{"fr", "vous les votre des pour est une vos"},
	{"es", "los las el y con su usted del"},
	{"pt", "você não seu sua uma com em ao"},
	{"it", "il di che per non della tuo è"},
	{"nl", "het een van uw je niet voor wij"},
	{"pl", "się nie że jest w z oraz dla"},
	{"tr", "ve bir için bu ile olarak"},
	{"vi", "và của bạn các cho được"},
	{"id", "yang dan anda untuk dengan kami"},
	{"cs", "jsme pro váš vaše že se"},
	{"sv", "och att är för og til"},
}

var languageOfWord = sync.OnceValue(func() map[string]int {
	languages := map[string]int{}
	for i, language := range functionWords {
		for word := range strings.FieldsSeq(language[1]) {
			languages[word] = i
		}
	}
	return languages
})

// languageOf guesses a text's language, well enough to balance the starter's
// mail: by its script or, if that is Latin, by its function words.
func languageOf(text string) string {
	text = text[:min(len(text), 3000)]
	for _, script := range []string{"Hiragana", "Hangul", "Han", "Cyrillic", "Arabic", "Thai", "Greek", "Hebrew", "Devanagari"} {
		size := 0
		for _, r := range text {
			if r >= 0x370 && unicode.Is(unicode.Scripts[script], r) {
				size += 3
			}
		}
		if size > len(text)/12 {
			return script
		}
	}
	found, best := make([]int, len(functionWords)), 0
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if i, ok := languageOfWord()[word]; ok {
			if found[i]++; found[i] > found[best] {
				best = i
			}
		}
	}
	return functionWords[best][0]
}
