package lookalike

import (
	"slices"
	"strings"
)

// A Use says who adds a word to a firm's name in a domain.
type Use uint8

// The uses.
const (
	Unlisted Use = iota
	Mailing      // the firm itself, for its newsletters and notices
	Lure         // mostly impostors
)

var uses = func() map[string]Use {
	all := map[string]Use{}
	for use, words := range map[Use]string{
		Mailing: `mail mails email emails mailer mailing mailings em news newsletter newsletters marketing mktg info offers deals
			promo rewards events communication communications comms notifications updates status content usercontent cdn
			dev labs foundation community app apps cloud shop store online`,
		Lure: `secure security login signin verify verification account accounts billing invoice invoices pay payment payments
			payroll finance support helpdesk service services alert alerts admin portal bank banking hr inc llc ltd corp group`,
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] = use
		}
	}
	return all
}()

// Word returns the use of an added word, or the worst of several with hyphens between.
func Word(added string) (use Use) {
	for word := range strings.SplitSeq(added, "-") {
		use = max(use, uses[word])
	}
	return use
}

// Generic reports whether a label is a word that unrelated domains share.
func Generic(label string) bool {
	return uses[label] != Unlisted || slices.Contains([]string{"example", "test", "localhost", "domain", "company", "internet", "software", "business"}, label)
}

// openCountries sell their suffix to anyone, as a stand-in for .com or for nothing.
var openCountries = strings.Fields("cc cf cm co ga gq ml om pw su tk ws")

// National reports whether a suffix is that of a country, under which a firm's
// branch there would register.
func National(suffix string) bool {
	top := suffix[strings.LastIndexByte(suffix, '.')+1:]
	return len(top) == 2 && !slices.Contains(openCountries, suffix)
}
