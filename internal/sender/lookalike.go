package sender

import (
	"slices"
	"strings"

	"bayesmilter/internal/domain"
	"bayesmilter/internal/lookalike"
	"bayesmilter/internal/proof"
	"bayesmilter/internal/signals"
)

// lookAlike finds a stranger's domain that resembles a known one.
func (f *Finding) lookAlike() (name signals.Name, arg string) {
	suspect := f.from.domain
	if f.from.public() || f.local(suspect) || f.taught.firms[suspect].lessons > 0 || f.lessonsOfSender().lessons > 0 ||
		f.has(knownDomain, suspect) || domain.IsIP(suspect) || reserved(suspect) {
		return "", ""
	}
	for _, known := range f.resembled(suspect) {
		switch f.imitates(known) {
		case signals.LookAlike:
			return signals.LookAlike, domain.Unicode(known)
		case signals.SimilarDomain:
			name, arg = signals.SimilarDomain, domain.Unicode(known)
		default:
		}
	}
	return name, arg
}

// reserved reports whether a domain is for examples (RFC 2606), and so nobody's to imitate with.
func reserved(registered string) bool {
	label, suffix := lookalike.Split(registered)
	return label == "example" && slices.Contains([]string{"com", "net", "org", "edu", "test", "invalid"}, suffix)
}

// resembled returns the known domains that one may imitate, the site's own first.
func (f *Finding) resembled(suspect string) (known []string) {
	for _, to := range f.recipients {
		known = append(known, to.domain)
	}
	for _, b := range f.taught.names[f.from.nameKey] { // which finds labels too short for an index
		if b.direct >= established && b.firm != b.mailbox {
			known = append(known, b.firm)
		}
	}
	for _, skeleton := range lookalike.Search(suspect, func(key string) bool { return len(f.taught.domains[key]) > 0 }) {
		known = append(known, f.taught.domains[lookalike.Key(skeleton)]...)
	}
	has := func(key string) bool { return f.has(domainKey, key, f.from.scope(key)) }
	for _, skeleton := range lookalike.Search(suspect, has) {
		known = append(known, lookalike.Recover(suspect, skeleton, has, func(guess string) bool { return f.has(knownDomain, guess) })...)
	}
	return slices.Compact(known)
}

// imitates judges the likeness of the From domain to a known one. Firms own
// domains that resemble each other, and short names do so by chance, so only a
// clear case is a look-alike.
func (f *Finding) imitates(known string) signals.Name {
	likeness, word := lookalike.Compare(f.from.domain, known)
	if likeness == lookalike.None || f.AuthservID != "" && f.proof.Vouches(known) {
		return ""
	}
	const shortLabel = 5
	label, suffix := lookalike.Split(known)
	_, ownSuffix := lookalike.Split(f.from.domain)
	local, claims := f.local(known), f.claims(known)
	public := address{domain: known}.public()
	distinctive := !public && (len(label) >= lookalike.Distinctive || local && len(label) >= shortLabel)

	var obvious bool
	switch likeness {
	case lookalike.Confusable:
		if claims || local || len(label) >= shortLabel {
			return signals.LookAlike
		}
	case lookalike.OneEdit:
		obvious = claims || distinctive && (suffix == ownSuffix || !lookalike.National(ownSuffix))
	case lookalike.AddedWord:
		lure := lookalike.Word(word) == lookalike.Lure
		apart := strings.Contains(f.from.domain, "-") || lookalike.Word(word) != lookalike.Unlisted
		obvious = claims || !lookalike.Generic(label) && distinctive && apart || lure && !public && (local || len(label) >= shortLabel && !lookalike.Generic(label))
		if obvious && !lure && !local && (lookalike.Word(word) == lookalike.Mailing || f.newsletter()) && !f.repliesElsewhere() {
			return signals.SimilarDomain
		}
	case lookalike.OtherSuffix:
		obvious = claims || distinctive && !lookalike.Generic(label)
		branch := lookalike.National(ownSuffix) || lookalike.National(suffix) && ownSuffix == "com"
		if obvious && (branch || !local && f.newsletter()) && !f.repliesElsewhere() {
			return signals.SimilarDomain
		}
	case lookalike.None:
	}
	switch {
	case !obvious:
		return ""
	case f.replyTo.domain == known && !local, f.has(provenHam, f.from.domain, "1") && !local, posted(f.Document) && f.relayed():
		return signals.SimilarDomain
	}
	return signals.LookAlike
}

// newsletter reports whether a message is sent in bulk, as from a firm's other domain it would be.
func (f *Finding) newsletter() bool {
	return hasHeader(f.Document, "list-unsubscribe") && (f.status == proof.Proven || f.AuthservID == "")
}

// claims reports whether a message has more of a known domain than its looks: a
// name or a mailbox from there, or a place in a conversation with it.
func (f *Finding) claims(known string) bool {
	twin := f.from.user + "@" + known
	if !roles[lookalike.Skeleton(f.from.user)] && !f.from.automated() && (f.has(knownMailbox, twin) || f.taught.mailboxes[twin].lessons > 0) {
		return true
	}
	if key := f.from.nameKey; key != "" && (f.has(colleagueName, known, key) || f.has(nameOwner, key, known) ||
		slices.ContainsFunc(f.taught.names[key], func(b bearer) bool { return b.firm == known })) {
		return true
	}
	return slices.ContainsFunc(cited(f.Document), func(id string) bool { return f.has(sentTo, id, known) })
}
