package policy

import (
	"regexp"
	"strings"
)

var (
	// A quoted name, an address in brackets, a separator, or other text.
	pastedToken = regexp.MustCompile(`"[^"\n]*"|<[^<>\n]*>|[\n\r,;，；、]|[^\s\p{Z}<\n,;，；、]+|<`)
	separators  = "\n\r,;，；、"

	// A header that is folded between the name and the address.
	foldedName = regexp.MustCompile(`\r?\n[ \t]+<`)

	// East Asian keyboards and webmail write these for < and >.
	wideBrackets = strings.NewReplacer("＜", "<", "＞", ">", "〈", "<", "〉", ">", "《", "<", "》", ">")
)

func isDomain(word string) bool {
	match, err := ParseMatch(word)
	return err == nil && strings.Contains(match, ".") && !strings.Contains(word, "@") && !strings.Contains(match, "/")
}

// SplitEntries returns the addresses, domains and networks in text as people
// paste it, unchecked. Of "Shop.example <deals@bad.example>" that is the address
// alone. Text that could be read two ways is refused, since a word taken for a
// domain would block a whole top-level domain.
func SplitEntries(text string) (entries []string, _ error) {
	var words []string
	bracketed := false // in this line, whose commas may then be part of a name
	flush := func() error {
		// Words before an address may be its name, even without the brackets.
		named := bracketed || len(words) > 1 && strings.Contains(words[len(words)-1], "@")
		for _, word := range words {
			switch word = strings.Trim(word, `"`); {
			case named && isDomain(word):
				return Object("%q may be a domain or a part of a name; put each entry on a line of its own", word)
			case bracketed && !strings.Contains(word, "@"):
				continue
			case len(words) > 1 && !strings.ContainsAny(strings.Trim(word, "."), ".@:"):
				return Object("%q is not an address or a domain; write it like ann@example.org or example.org", strings.Join(words, " "))
			}
			entries = append(entries, word)
		}
		words = nil
		return nil
	}
	text = wideBrackets.Replace(strings.TrimPrefix(text, "\ufeff"))
	for line := range strings.Lines(foldedName.ReplaceAllString(text, " <")) {
		bracketed = strings.Contains(line, "<")
		for _, token := range append(pastedToken.FindAllString(line, -1), "\n") {
			switch {
			case strings.Contains(separators, token):
				if err := flush(); err != nil {
					return nil, err
				}
			case token == "<":
				return nil, Object("%q is not one address; write it like ann@example.org, without a name", strings.TrimSpace(line))
			case token[0] == '<':
				entries, words = append(entries, token[1:len(token)-1]), nil // the words were its name
			default:
				words = append(words, token)
			}
		}
	}
	return entries, nil
}
