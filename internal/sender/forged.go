package sender

import (
	"slices"
	"strings"

	"bayesmilter/internal/proof"
	"bayesmilter/internal/signals"
)

// impostor looks for the three ways to pass for somebody: their address, a domain
// like theirs, or their name.
func (f *Finding) impostor() {
	name, arg := f.forgery()
	if name == "" {
		name, arg = f.lookAlike()
	}
	if name == "" {
		name, arg = f.borrowedName()
	}
	if name == "" {
		return
	}
	f.suspect = name != signals.SimilarDomain
	if f.raise(name, arg) && f.suspect && f.repliesElsewhere() {
		f.raise(signals.ReplyElsewhere, f.replyTo.mailbox)
	}
}

func (f *Finding) repliesElsewhere() bool {
	return f.replyTo.mailbox != "" && f.replyTo.firm() != f.from.firm() && !f.local(f.replyTo.domain)
}

// forgery finds a From address that is known to the site and lacks its proof.
func (f *Finding) forgery() (signals.Name, string) {
	if f.status == proof.Proven || f.proof.Doubtful(f.from.host) || f.status != proof.Failed && f.answersUs() {
		return "", ""
	}
	name := f.lackOfProof()
	switch {
	case name == "":
		return "", ""
	case f.repliesElsewhere() && f.replyTo.webmail() && !slices.Contains(f.shownRecipients(), f.replyTo): // no list asks for that
	case f.relayed():
		return "", ""
	case f.handledByAnother():
		name = signals.Unproven
	}
	return name, f.from.domain
}

// lackOfProof judges a From address that is not proven by how its good mail has fared.
func (f *Finding) lackOfProof() signals.Name {
	sender, firm := f.lessonsOfSender(), f.taught.firms[f.from.firm()]
	local := f.local(f.from.domain) && !f.from.public()
	provenBefore := firm.proven > 0 || !f.from.public() && f.has(provenHam, f.from.domain, "1")
	alwaysProven := f.AuthservID != "" && f.taught.oftenProven(f.from.mailbox, f.verifier) && sender.unproven+sender.failed == 0

	switch f.status {
	case proof.Failed:
		switch {
		case sender.failed > 0: // its good mail fails too
		case local, alwaysProven, provenBefore && (firm.failed == 0 || f.proof.FailsDMARC()),
			f.proof.FailsDMARC() && firm.direct >= established && firm.failed == 0:
			return signals.Forged
		case provenBefore:
			return signals.Unproven
		}
	case proof.Unproven:
		colleague := local && sender.lessons == sender.proven && f.sendsThroughUs(f.from.mailbox)
		switch {
		case alwaysProven, colleague && sender.lessons == 0 && f.repliesElsewhere(),
			f.proof.SoftFails(f.from.host) && (local || provenBefore) && sender.lessons == sender.proven && firm.unproven+firm.failed == 0:
			return signals.Forged
		case colleague:
			return signals.Unproven
		}
	default:
		switch {
		case alwaysProven && f.Document.Unsigned && sender.signed == sender.direct: // on which OpenDKIM says nothing
			return signals.Forged
		case alwaysProven: // the verifier may be down
			return signals.Unproven
		}
	}
	return ""
}

func (f *Finding) shownRecipients() []address {
	return addressesIn(f.Document.Header("to") + "," + f.Document.Header("cc"))
}

// handledByAnother reports whether the envelope or the verifier bears out that a
// list or a forwarder had a message, however it is addressed.
func (f *Finding) handledByAnother() bool {
	if f.proof.Forwarded() || proof.IsSRS(f.Sender) {
		return true
	}
	d, envelope := f.Document, readAddress(f.Sender)
	named := addressesIn(d.Header("list-post") + "," + d.Header("resent-from"))
	if id := d.Header("list-id"); id != "" {
		named = append(named, readAddress("list@"+id[strings.LastIndexByte(id, '<')+1:]))
	}
	return slices.ContainsFunc(named, func(a address) bool {
		return a.domain != "" && a.domain != f.from.domain && (a.domain == envelope.domain || f.proof.Vouches(a.host))
	})
}

// relayed reports whether a list or a forwarder passed a message on, which breaks
// its proof. Anyone can add their headers, so it must also be addressed as such
// mail is: to the list, or to somebody other than its recipient.
func (f *Finding) relayed() bool {
	d := f.Document
	shown := f.shownRecipients()
	others := slices.DeleteFunc(slices.Clone(shown), func(a address) bool { return slices.Contains(f.recipients, a) })
	if len(others) == 0 {
		return false
	}
	if len(f.recipients) == 0 || len(others) < len(shown) {
		lists := d.Header("list-post") + d.Header("list-id") + d.Header("mailing-list") + d.Header("x-mailing-list") + d.Header("x-beenthere")
		if slices.ContainsFunc(others, func(a address) bool { return strings.Contains(strings.ToLower(lists), a.domain) }) {
			return true
		}
		if len(f.recipients) > 0 {
			return false
		}
	}
	return posted(d) || hasHeader(d, "list-id", "resent-from", "resent-to", "x-forwarded-to", "x-forwarded-for") ||
		f.proof.Forwarded() || proof.IsSRS(f.Sender) || len(f.recipients) > 0 && f.receivedFor(others)
}

// receivedFor reports whether an earlier server took the message for one of the addresses.
func (f *Finding) receivedFor(addresses []address) bool {
	for _, h := range f.Document.Headers {
		if _, rest, ok := strings.Cut(h.Value, "for <"); ok && h.Name == "received" {
			if to, _, _ := strings.Cut(rest, ">"); slices.Contains(addresses, readAddress(to)) {
				return true
			}
		}
	}
	return false
}
