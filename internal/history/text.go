package history

import (
	"strings"
	"unicode"
)

// SQLite folds the case of ASCII letters only, and one pattern on one short row
// is quicker than five on five columns. So each verdict has a line of folded
// text to be searched, in which a control character ends each field:
//
//	queue ID \x01 client \x02 subject \x03 senders \x04 recipients \x05
func (e *Record) searchText() string {
	senders := []string{e.FromName, e.From}
	if e.Sender != e.From {
		senders = append(senders, e.Sender)
	}
	return fold(e.QueueID) + "\x01" + e.Client + "\x02" + fold(e.Subject) + "\x03" + fold(senders...) + "\x04" + fold(e.Recipients...) + "\x05"
}

// A field is named by the character that ends it.
type field rune

const (
	subjectField field = iota + 3
	sendersField
	recipientsField
)

// pattern returns a GLOB pattern for text anywhere in the field.
func (f field) pattern(text string) string {
	return "*" + string(f-1) + "*" + literal(text) + "*" + string(f) + "*"
}

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// literal returns a GLOB pattern for the folded text itself.
func literal(text string) string { return globEscaper.Replace(fold(text)) }

// fold puts values in lower case with every kind of space made plain, and a tab
// between them, so that a search never matches across two.
func fold(values ...string) string {
	folded := make([]string, len(values))
	for i, value := range values {
		folded[i] = strings.Map(func(r rune) rune {
			if r < ' ' || unicode.IsSpace(r) {
				return ' '
			}
			return unicode.ToLower(r)
		}, value)
	}
	return strings.Join(folded, "\t")
}
