package classify

import (
	"slices"
	"strings"
)

const fitsDomain = "name fits the domain"

// nameFit tells how a display name fits its address.
func nameFit(name, local, label string) string {
	local, label = bare(local), bare(label)
	switch letters := bare(name); {
	case name == "" || strings.Contains(name, "@") && strings.HasPrefix(letters, local):
		return "no name"
	case letters == "":
		return "name in another script"
	case sharesName(letters, label), abbreviates(label, name):
		return fitsDomain
	case abbreviates(local, name), slices.ContainsFunc(strings.Fields(name), func(part string) bool {
		return sharesName(bare(part), local) || sharesName(bare(part), label)
	}):
		return "name fits in part"
	}
	return "name fits nothing"
}

// abbreviates reports whether a short name is made of the starts of a long
// one's words, as rah is of R. A. Hart, and duncf of Duncan Fry.
func abbreviates(short, long string) bool {
	words := 0
	for word := range strings.FieldsSeq(long) {
		word, n := bare(word), 0
		for n < min(len(word), len(short)) && word[n] == short[n] {
			n++
		}
		short, words = short[n:], words+min(n, 1)
	}
	return words >= 2 && strings.Trim(short, "0123456789") == ""
}

// sharesName reports whether two bare names are of the same party, as
// theacmeshop and acme are, or acme and acmemail.
func sharesName(a, b string) bool {
	hasStart := func(whole, of string) bool {
		return len(of) > 1 && strings.Contains(whole, of[:min(len(of), sharedLetters)])
	}
	return hasStart(a, b) || len(a) > 2 && hasStart(b, a)
}

// looksRandom reports whether a name has more consonants in a row, or more
// changes from a digit to a letter, than a person would choose.
func looksRandom(name string) bool {
	run, changed := 0, 0
	for i := range len(name) {
		c := name[i]
		isLetter := c >= 'a' && c <= 'z'
		if run++; !isLetter || strings.IndexByte("aeiouy", c) >= 0 {
			run = 0
		}
		if isLetter && i > 0 && name[i-1] >= '0' && name[i-1] <= '9' {
			changed++
		}
		if run >= randomConsonants || changed >= randomChanges {
			return true
		}
	}
	return false
}

// bare returns the ASCII letters and digits of a text, in lower case.
func bare(text string) string {
	kept := make([]byte, 0, len(text))
	for i := range len(text) {
		if c := text[i]; c < 0x80 && (asciiKinds[c] == word || asciiKinds[c] == number) {
			kept = append(kept, c|0x20)
		}
	}
	return string(kept)
}
