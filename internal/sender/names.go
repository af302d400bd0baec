package sender

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"bayesmilter/internal/lookalike"
)

const maxName = 100 // bytes

// nameKey is the same for display names that a reader takes for the same:
// whatever their case, order, titles, remarks in brackets and look-alike letters.
// It is "" for a name that tells nobody apart, such as "Customer Service", and for
// one that admits to a go-between, such as "Ann Lee via Drive".
func nameKey(name string) string {
	if name == "" || len(name) > maxName {
		return ""
	}
	name = lookalike.Skeleton(strings.ToLower(norm.NFKC.String(name)))
	if slices.ContainsFunc(nameParts(name), func(word string) bool { return goBetweens[word] }) {
		return ""
	}
	if before, _, _ := strings.Cut(openingBrackets.Replace(name), "("); before != "" {
		name = before
	}
	// A firm or a post may stand beside the name: "Ann Lee | Northwind".
	if pieces := strings.Split(separators.Replace(name), "|"); len(pieces) > 1 {
		for _, piece := range pieces {
			if key := keyOfWords(piece); key != "" && !firstNameOnly(key) {
				return key
			}
		}
	}
	return keyOfWords(name)
}

var (
	openingBrackets = strings.NewReplacer("[", "(", "【", "(")
	separators      = strings.NewReplacer(" - ", "|", " – ", "|", " — ", "|", " / ", "|")
)

func nameParts(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func keyOfWords(name string) string {
	// A Chinese name has no spaces of its own, and may stand beside a Latin one.
	if han := strings.Map(onlyHan, name); han != "" {
		for _, title := range chineseTitles {
			han = strings.TrimPrefix(strings.TrimSuffix(han, title), title)
		}
		if !roles[han] && utf8.RuneCountInString(han) >= 2 {
			return han
		}
		name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return onlyHan(r) == r }), " ")
	}
	words := slices.DeleteFunc(nameParts(name), func(word string) bool { return titles[word] || len(word) == 1 })
	switch own := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return roles[word] }); len(own) {
	case 0:
		return ""
	case 1: // "Harbourline Support" is more than a first name
	default:
		words = own
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func onlyHan(r rune) rune {
	if unicode.Is(unicode.Han, r) {
		return r
	}
	return -1
}

// commonName reports whether strangers often bear the name with a key: a single
// word, or a frequent given name with a frequent family name.
func commonName(key string) bool {
	if first, size := utf8.DecodeRuneInString(key); unicode.Is(unicode.Han, first) {
		family, given := key[:size], key[size:]
		return familyNames[family] && givenNames[given] || family == "小" || family == "老"
	}
	a, b, _ := strings.Cut(key, " ")
	return b == "" || givenNames[a] && familyNames[b] || givenNames[b] && familyNames[a]
}

// firstNameOnly reports whether the name with a key is one word, in a script that has spaces.
func firstNameOnly(key string) bool {
	return !strings.Contains(key, " ") && strings.Map(onlyHan, key) == ""
}

// brand reports whether the name with a key is that of a domain's owner, as
// "Harbourline Bank" is of harbourline.example.
func brand(key, registered string) bool {
	label, _ := lookalike.Split(registered)
	if key == "" || lookalike.Generic(label) || strings.Contains(registered, "@") {
		return false
	}
	rest := lookalike.Skeleton(strings.ReplaceAll(label, "-", ""))
	for word := range strings.FieldsSeq(key) {
		before, after, found := strings.Cut(rest, word)
		if rest = before + after; !found && !roles[word] && !firmWords[word] {
			return false // "Ann Lee" at lee.example is a person
		}
	}
	return rest == "" || firmWords[rest]
}
