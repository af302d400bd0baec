package sender

import (
	"slices"
	"strings"

	"bayesmilter/internal/lookalike"
	"bayesmilter/internal/signals"
)

// A standing says whose a name is. A greater one is better worth borrowing.
type standing uint8

const (
	unknownName standing = iota
	frequentSender
	colleague
	firmName
)

// borrowedName finds the display name of a colleague or a frequent sender on a
// stranger's address.
func (f *Finding) borrowedName() (signals.Name, string) {
	key := f.from.nameKey
	if key == "" {
		return "", ""
	}
	whose := f.standingOf(key)
	if whose == unknownName || !f.stranger() || f.speaksFor(key) || posted(f.Document) && f.relayed() {
		return "", ""
	}
	if whose != firmName && f.innocent(key, whose) {
		return "", ""
	}
	return signals.BorrowedName, f.from.name
}

// innocent reports whether there is an everyday reason for a person's name to
// stand on a new address.
func (f *Finding) innocent(key string, whose standing) bool {
	elsewhere := f.repliesElsewhere()
	switch {
	case firstNameOnly(key):
		return true
	case !f.from.public() && (f.from.automated() || automatic(f.Document)):
		return !elsewhere || !f.replyTo.webmail() // a tracker or a calendar writes in its users' names
	case elsewhere:
		return false
	case commonName(key) || f.taught.firmsWithName(key) >= established: // a namesake
		return true
	}
	return whose == frequentSender && !f.from.webmail() && f.credible() && f.addressFits(key) // a new employer
}

// addressFits reports whether the From address was made for the bearer of a name.
func (f *Finding) addressFits(key string) bool {
	const shortest = 3
	spelled := lookalike.Skeleton(f.from.mailbox)
	return slices.ContainsFunc(strings.Fields(key), func(word string) bool { return len(word) >= shortest && strings.Contains(spelled, word) }) ||
		slices.ContainsFunc(f.taught.names[key], func(b bearer) bool { return strings.HasPrefix(b.mailbox, f.from.user+"@") })
}

func (f *Finding) standingOf(key string) (whose standing) {
	raise := func(at string, least standing) {
		if whose = max(whose, least); brand(key, at) {
			whose = firmName
		}
	}
	for _, to := range f.recipients {
		// A name may also be an address: "ann@example.org" <stranger@example.net>.
		if !to.public() && (f.has(colleagueName, to.domain, key) || readAddress(f.from.name).domain == to.domain) {
			raise(to.domain, colleague)
		}
	}
	for _, b := range f.taught.names[key] {
		switch {
		case b.automated && !brand(key, b.firm) && !f.taught.usualName(b): // a service's address, under a user's name
		case b.automated && b.direct >= established && !commonName(key):
			raise(b.firm, firmName)
		case f.local(b.firm):
			raise(b.firm, colleague)
		case b.direct >= established:
			raise(b.firm, frequentSender)
		}
	}
	if f.has(brandName, key) {
		return firmName
	}
	return whose
}

func (f *Finding) stranger() bool {
	return !f.local(f.from.firm()) && f.lessonsOfSender().lessons == 0 && !f.has(knownMailbox, f.from.mailbox)
}

// speaksFor reports whether a message has a tie to the rightful bearer of a name.
func (f *Finding) speaksFor(key string) bool {
	bears := func(a address) bool {
		return a.mailbox != "" && (f.has(nameOwner, key, a.mailbox) || f.has(nameOwner, key, a.domain) ||
			slices.ContainsFunc(f.taught.names[key], func(b bearer) bool { return b.firm == a.firm() }))
	}
	switch {
	case bears(f.from.address):
		return true
	case !f.from.webmail() && (bears(f.replyTo) || f.local(f.replyTo.domain)): // a service that sends for them
		return true
	case f.repliesElsewhere():
		return false
	case brand(key, f.from.domain): // the domain is judged by its likeness
		return true
	case len(f.recipients) == 1 && f.isNameOf(key, f.recipients[0]): // from one's private address to oneself
		return true
	}
	signed := func(b bearer) bool { return f.vouchedBy(b.firm) }
	return slices.ContainsFunc(f.taught.names[key], signed) ||
		slices.ContainsFunc(cited(f.Document), func(id string) bool { return f.sent(id) && !f.has(published, id) })
}

func (f *Finding) isNameOf(key string, a address) bool {
	return f.has(nameOwner, key, a.mailbox) || slices.ContainsFunc(f.taught.names[key], func(b bearer) bool { return b.mailbox == a.mailbox })
}
