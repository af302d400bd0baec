// Package lookalike tells whether one registered domain can pass for another,
// and finds such domains in an index that can only answer yes or no.
package lookalike

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"bayesmilter/classify"
	"bayesmilter/internal/domain"
)

// A Likeness is how a domain resembles another.
type Likeness uint8

// The likenesses, with what passes for harbourline.example in each way.
const (
	None        Likeness = iota
	OtherSuffix          // harbourline.test
	AddedWord            // harbourline-billing.example
	OneEdit              // harborline.example, harbourlnie.example
	Confusable           // harbour1ine.example
)

const (
	minLabel = 4 // shorter ones resemble each other by chance

	// Distinctive is the length from which a label rarely occurs by chance.
	Distinctive = 8
)

// Split returns the label of a registered domain as a person sees it, and its suffix.
func Split(registered string) (label, suffix string) {
	label, suffix, _ = strings.Cut(registered, ".")
	return domain.Unicode(label), suffix
}

// confusables has single letters only, which a Replacer does far more quickly.
var confusables = strings.NewReplacer("i", "l", "1", "l", "0", "o", "3", "e", "5", "s")

// Skeleton is the same for texts in lower case that look the same, after the idea
// of Unicode's report 39.
func Skeleton(text string) string {
	if !isASCII(text) {
		text = strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.Mn, unicode.Cf) {
				return -1
			}
			return classify.Latin(classify.Simplify(r))
		}, norm.NFKD.String(text))
	}
	return confusables.Replace(strings.ReplaceAll(strings.ReplaceAll(text, "rn", "m"), "vv", "w"))
}

func isASCII(s string) bool { return len(s) == utf8.RuneCountInString(s) }

// Compare returns how a suspect domain resembles a known one, and the word that
// it adds, if any.
func Compare(suspect, known string) (_ Likeness, word string) {
	a, _ := Split(suspect)
	b, _ := Split(known)
	if suspect == known || len(b) < minLabel-1 {
		return None, ""
	}
	x, y := Skeleton(a), Skeleton(b)
	switch {
	case a == b:
		return OtherSuffix, ""
	case numbered(a, b):
		return None, ""
	case x == y:
		return Confusable, ""
	case len(b) < minLabel:
		return None, ""
	case oneEdit(a, b), oneEdit(x, y):
		return OneEdit, ""
	}
	for _, part := range parts(a) {
		if Skeleton(part) == y {
			return AddedWord, strings.Trim(strings.Replace(a, part, "", 1), "-")
		}
	}
	return None, ""
}

// numbered reports whether two labels differ only in the number that ends both,
// as hosts of one service do.
func numbered(a, b string) bool {
	x, y := strings.TrimRight(a, "0123456789"), strings.TrimRight(b, "0123456789")
	return x == y && x != a && y != b
}

// oneEdit reports whether a letter was added, dropped or changed, or two were swapped.
func oneEdit(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// parts returns what is left of a label without an added word: one beyond a
// hyphen, a common one, or any if the rest is distinctive.
func parts(label string) (found []string) {
	for i := 1; i < len(label); i++ {
		head, tail := label[:i], label[i:]
		if len(head) >= minLabel && (tail[0] == '-' || len(head) >= Distinctive && len(tail) > 1 || Word(tail) != Unlisted) {
			found = append(found, head)
		}
		if len(tail) >= minLabel && (head[i-1] == '-' || len(tail) >= Distinctive && len(head) > 1 || Word(head) != Unlisted) {
			found = append(found, tail)
		}
	}
	for word := range strings.SplitSeq(label, "-") {
		if word != label && len(word) >= minLabel {
			found = append(append(found, word), parts(word)...)
		}
	}
	return found
}
