package classify

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed data/stopwords.txt
var generalStopWords string

// A vocabulary is the part of the settings that decides which features a
// document has, in the form that extraction needs.
type vocabulary struct {
	segmenter func() *segmenter // loaded on the first Chinese text
	stop      map[uint64]bool
	ignored   map[uint64]bool // by hash: features, and families with their colon
}

func newVocabulary(s Settings) (*vocabulary, error) {
	v := &vocabulary{stop: map[uint64]bool{}, ignored: map[uint64]bool{}}
	var z tokenizer
	fold := func(text string) string {
		z.cut(text, 0, len(text))
		return string(z.folded)
	}
	stopWords := s.StopWords
	if s.GeneralStopWords {
		general, err := ParseStopWords(strings.NewReader(generalStopWords))
		if err != nil {
			return nil, err
		}
		stopWords = slices.Concat(stopWords, general)
	}
	var words []Word
	for _, word := range s.Dictionary {
		words = append(words, Word{fold(word.Text), cmp.Or(word.Frequency, defaultFrequency)})
	}
	for _, word := range stopWords {
		word = fold(word)
		v.stop[hashOf(word).sum] = true
		if strings.ContainsFunc(word, isHan) { // it can only be left out if it is cut out
			words = append(words, Word{word, defaultFrequency})
		}
	}
	// The first entry of a word counts, and the order of the list must not.
	slices.SortFunc(words, func(a, b Word) int { return cmp.Compare(b.Frequency, a.Frequency) })
	v.segmenter = sync.OnceValue(func() *segmenter { return newSegmenter(chineseWords, words) })

	for _, name := range s.Ignore {
		name = strings.TrimSpace(name)
		if strings.HasSuffix(name, ":*") {
			name = strings.TrimSuffix(name, "*")
		}
		v.ignored[hashOf(name).sum] = true
		v.ignored[hashOf(strings.ToLower(name)).sum] = true
	}
	return v, nil
}
