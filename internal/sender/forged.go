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
	if f.status == proof.Proven || f.proof.Doubtful() {
		return "", ""
	}
	sender, firm := f.lessonsOfSender(), f.taught.firms[f.from.firm()]
	local := f.local(f.from.domain) && !f.from.public()
	provenBefore := firm.proven > 0 || !f.from.public() && f.has(provenHam, f.from.domain, "1")
	alwaysProven := f.AuthservID != "" && f.taught.oftenProven(f.from.mailbox, f.verifier) && sender.unproven+sender.failed == 0

	var name signals.Name
	switch {
	case f.status == proof.Failed && sender.failed > 0: // its good mail fails too
	case f.status == proof.Failed && (local || alwaysProven),
		f.status == proof.Failed && f.proof.FailsDMARC() && (provenBefore || firm.direct >= established && firm.failed == 0),
		f.status == proof.Unproven && alwaysProven,
		alwaysProven && f.Document.Unsigned && sender.signed == sender.direct, // on which OpenDKIM says nothing
		f.status == proof.Unproven && local && sender.lessons == 0 && f.sendsThroughUs(f.from.address) && f.repliesElsewhere():
		name = signals.Forged
	case alwaysProven, // the verifier said nothing, and may be down
		f.status == proof.Failed && provenBefore,
		f.status == proof.Unproven && local && sender.lessons == sender.proven && f.sendsThroughUs(f.from.address):
		name = signals.Unproven
	}
	if name == "" || f.relayed() {
		return "", ""
	}
	return name, f.from.domain
}

// relayed reports whether a list or a forwarder passed a message on, which breaks
// its proof. Anyone can add their headers, so it must also be addressed as such
// mail is: to the list, or to somebody other than its recipient.
func (f *Finding) relayed() bool {
	d := f.Document
	shown := addressesIn(d.Header("to") + "," + d.Header("cc"))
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
