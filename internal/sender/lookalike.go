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
	if known := f.spelledOut(); known != "" {
		return signals.LookAlike, domain.Unicode(known)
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

// spelledOut finds a known domain in front of the real one, as in
// harbourline.example.evil.test. Mailing services name their customers so too.
func (f *Finding) spelledOut() string {
	front := strings.TrimSuffix(f.from.host, "."+f.from.domain)
	if front == f.from.host || !strings.Contains(front, ".") || f.bulk() {
		return ""
	}
	known := domain.Registered(front)
	if (f.local(known) || f.has(knownDomain, known) || f.taught.firms[known].direct >= established) && !f.vouchedBy(known) {
		return known
	}
	return ""
}

func (f *Finding) vouchedBy(registered string) bool {
	return f.AuthservID != "" && f.proof.Vouches(registered)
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
	skeletons := lookalike.Search(suspect, has)
	for word := range strings.FieldsSeq(f.from.nameKey) { // "Tavola" <pat@tavela.example>
		if likeness, _ := lookalike.Compare(suspect, word+"."); likeness == lookalike.OneEdit && has(lookalike.Key(word)) {
			skeletons = append(skeletons, word)
		}
	}
	for _, skeleton := range skeletons {
		known = append(known, lookalike.Recover(suspect, skeleton, has, func(guess string) bool { return f.has(knownDomain, guess) })...)
	}
	return slices.Compact(known)
}

// imitates judges the likeness of the From domain to a known one. Firms own
// domains that resemble each other, and short names do so by chance, so only a
// clear case is a look-alike.
func (f *Finding) imitates(known string) signals.Name {
	likeness, word := lookalike.Compare(f.from.domain, known)
	if likeness == lookalike.None || f.vouchedBy(known) {
		return ""
	}
	const shortLabel = 5
	label, suffix := lookalike.Split(known)
	_, ownSuffix := lookalike.Split(f.from.domain)
	local, public := f.local(known), address{domain: known}.public()
	distinctive := !public && (len(label) >= lookalike.Distinctive || local && len(label) >= shortLabel)
	// Unrelated firms share a short name, each under its own suffix.
	claims := f.claims(known) || !public && brand(f.from.nameKey, known) && (likeness != lookalike.OtherSuffix || distinctive || local)

	// A domain is ownable if the firm itself might send from it, and usual if firms often do.
	var obvious, ownable, usual bool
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
		ownable, usual = !lure, lookalike.Word(word) == lookalike.Mailing
	case lookalike.OtherSuffix:
		obvious = claims || distinctive && !lookalike.Generic(label)
		ownable, usual = true, lookalike.National(ownSuffix) || lookalike.National(suffix) && ownSuffix == "com"
	case lookalike.None:
	}
	switch {
	case !obvious:
		return ""
	case posted(f.Document) && f.relayed():
		return signals.SimilarDomain
	case local:
		return signals.LookAlike
	case f.has(provenHam, f.from.domain, "1"), ownable && f.replyTo.domain == known,
		ownable && !f.repliesElsewhere() && (f.bulk() || usual && (!claims || f.notice())):
		return signals.SimilarDomain
	}
	return signals.LookAlike
}

// bulk reports whether a message is a newsletter, as from a firm's other domain it would be.
func (f *Finding) bulk() bool { return hasHeader(f.Document, "list-unsubscribe") && f.credible() }

// notice reports whether a program sent a message, as a shop's branches send the
// same receipts under the same names. A Feedback-ID is a mass sender's.
func (f *Finding) notice() bool {
	d := f.Document
	return f.credible() && (f.from.automated() || automatic(d) || hasHeader(d, "feedback-id") || strings.EqualFold(f.from.name, f.from.domain))
}

// credible reports whether the sender is proven, at a site where anybody can be.
func (f *Finding) credible() bool { return f.status == proof.Proven || f.AuthservID == "" }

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
