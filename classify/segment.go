package classify

import (
	_ "embed"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-ego/gse"
	"github.com/vcaesar/cedar"
)

//go:embed data/dictionary.txt
var chineseWords string

// defaultFrequency makes a site's word beat any cut into built-in words but
// the very commonest.
const defaultFrequency = 100_000

// A segmenter finds the words in text without spaces, with gse's dictionary and gse's rule, the
// likeliest cut, without its HMM. The search is done here because gse's own
// allocates for every character, which would triple the cost of a message.
type segmenter struct {
	dictionary *gse.Dictionary
	costs      []int32 // of each word: log2 of its rarity, in fixed point
	loneCost   int32   // of a character on its own

	// A bit for the first two characters of each word. Most pairs start no
	// word, and this says so without the dictionary's cache misses.
	starts [1 << 13]uint64
}

// newSegmenter takes "word frequency" lines and the site's words, all folded.
func newSegmenter(builtIn string, own []Word) *segmenter {
	cutter := gse.Segmenter{Dict: gse.NewDict(), NotLoadHMM: true}
	s := &segmenter{dictionary: cutter.Dict}
	add := func(text string, frequency int) {
		_, first := utf8.DecodeRuneInString(text)
		_, second := utf8.DecodeRuneInString(text[first:])
		bits, mask := s.startBit(hashOf(text[:first+second]))
		*bits |= mask
		// This fails only for an empty word, and skips a known one.
		_ = cutter.Dict.AddToken(cutter.ToToken(text, float64(frequency)))
	}
	for _, word := range own {
		add(word.Text, word.Frequency)
	}
	for line := range strings.Lines(builtIn) {
		text, count, _ := strings.Cut(strings.TrimSpace(line), " ")
		frequency, _ := strconv.Atoi(count)
		add(text, frequency)
	}
	total := log2(uint64(cutter.Dict.TotalFreq()))
	s.loneCost = total - log2(2)
	for i := range cutter.Dict.Tokens {
		s.costs = append(s.costs, total-log2(uint64(cutter.Dict.Tokens[i].Freq())))
	}
	cutter.Dict.Tokens = nil // the search needs only the trie, and these were half of the collector's work
	return s
}

func (s *segmenter) startBit(h hash) (bits *uint64, mask uint64) {
	top := h.sum * hashBase >> 45
	return &s.starts[top/64], 1 << (top % 64)
}

// A step is the start of the best cut from some character onwards.
type step struct {
	cost   int64
	length int32 // of its first word, in characters
	offset int32 // of the character in the text
	token  *token
}

// cut fills in steps, which holds the offset of each character of text and
// then that of its end.
func (s *segmenter) cut(text []byte, steps []step) {
	last := len(steps) - 1
	for i := last - 1; i >= 0; i-- {
		best := &steps[i]
		best.cost, best.length = steps[i+1].cost+int64(s.loneCost), 1
		if bits, mask := s.startBit(hashOf(text[best.offset:steps[min(i+2, last)].offset])); *bits&mask == 0 {
			continue
		}
		for j := i + 2; j <= last; j++ {
			word, _, err := s.dictionary.Value(text[best.offset:steps[j].offset])
			if err == nil {
				if cost := steps[j].cost + int64(s.costs[word]); cost <= best.cost {
					best.cost, best.length = cost, int32(j-i)
				}
			} else if !errors.Is(err, cedar.ErrNoVal) {
				break
			}
		}
	}
}
