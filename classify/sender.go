package classify

import (
	"strings"

	"bayesmilter/internal/domain"
	"bayesmilter/internal/proof"
	"bayesmilter/mime"
)

// addSender adds who the From header names.
func (x *extractor) addSender(d *mime.Document) {
	if address := x.sender; address != "" {
		f := x.family("sender")
		x.addNamed(f, address)
		x.addNamed(f, "@", addressDomain(address))
		x.addNamed(f, ".", domain.Suffix(domain.OfAddress(address)))
		local := address[:strings.LastIndexByte(address, '@')+1]
		x.addNamed(f, strings.Map(withoutDigits, strings.ToValidUTF8(local[max(0, len(local)-maxWordBytes):], "")))
		for _, name := range proof.Read(d.AuthservID, d.AuthResults).Features(domain.OfAddress(address)) {
			x.addNamed(x.family("proof"), name)
		}
	}
}

// addList adds the identifier in a List-Id header, without its description.
func (x *extractor) addList(value string) {
	if id := strings.Trim(value[max(0, strings.LastIndexByte(value, '<')):], "<> "); id != "" {
		x.addNamed(x.family("list-id"), strings.ToLower(id))
	}
}

func withoutDigits(r rune) rune {
	if r >= '0' && r <= '9' {
		return '#'
	}
	return r
}
