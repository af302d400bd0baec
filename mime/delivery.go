package mime

import (
	"strings"

	"bayesmilter/internal/verdictheader"
)

// addedOnDelivery reports whether a field of this name may be in one copy of a
// message and not in another, wherever in the header it stands.
func addedOnDelivery(name string) bool {
	switch name {
	case "return-path", "bcc", "resent-bcc", "content-length", // Postfix drops these
		"delivered-to", "x-original-to", "x-mailbox-line", "envelope-to", "delivery-date", "x-delivered-to",
		"authentication-results", "received-spf", "dkim-signature", "dkim-filter", "dmarc-filter", // other milters
		"x-spam", "x-bogosity", "x-greylist", "x-scanned-by",
		"status", "x-status", "x-keywords", "x-uid", "x-uidl", "x-imap", "x-imapbase", "lines", // mailboxes
		"x-account-key", "x-gmail-labels", "x-label", "x-tuid", "x-gm-thrid": //nolint:misspell // Gmail's spelling
		return true
	}
	if name[0] != 'x' {
		return strings.HasPrefix(name, "arc-")
	}
	for _, prefix := range [...]string{
		defaultPrefix, "x-spamd-", "x-rspamd-", "x-dspam-", "x-virus-", "x-amavis-",
		"x-envelope-", "x-sieve", "x-mozilla-", "x-evolution",
	} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// ours reports whether the filter writes this field, and learns from a
// delivered copy's verdict which fields came after the filter had seen it.
func (h *topHeader) ours(name, value string) bool {
	name, ok := strings.CutPrefix(name, h.prefix)
	if !ok {
		return false
	}
	switch name {
	case "status", "level", "flag", "score":
	case "verdict":
		verdict, err := verdictheader.Parse(value)
		if err != nil || h.arriving || h.hops >= 0 {
			break
		}
		h.auth.stamped, h.auth.arrived, h.delivery.VerdictID = true, verdict.Auth, strings.ToValidUTF8(verdict.ID, "")
		// Ours go at one end of the header, so all beyond them came later.
		if h.hops, h.closed = verdict.Hops, h.own; !h.own {
			h.fields, h.trace, h.size, h.count, h.lost = h.fields[:0], nil, 0, 0, 0
		}
	default:
		return false
	}
	return true
}
