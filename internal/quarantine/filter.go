package quarantine

import (
	"maps"
	"slices"
	"strings"
)

// A Filter picks held mail. Letter case does not matter, and an empty field
// picks all.
type Filter struct {
	// Text is words that must each be in the From name or address, the envelope,
	// the subject or one of the IDs.
	Text string

	// Recipient is a mailbox, an alias that led to one, or the domain of either.
	Recipient string
}

// Matches reports whether the filter picks m.
func (f Filter) Matches(m Mail) bool {
	recipients := slices.AppendSeq(slices.Clone(m.Recipients), maps.Keys(m.Mailboxes))
	for _, aliases := range m.Mailboxes {
		recipients = append(recipients, aliases...)
	}
	wanted := strings.TrimPrefix(strings.Trim(f.Recipient, "<> "), "@")
	isWanted := func(address string) bool {
		return strings.EqualFold(address, wanted) || strings.EqualFold(address[strings.LastIndexByte(address, '@')+1:], wanted)
	}
	if wanted != "" && !slices.ContainsFunc(recipients, isWanted) {
		return false
	}
	text := strings.ToLower(strings.Join(append(recipients, m.ID, m.VerdictID, m.Sender, m.From, m.Subject), "\n"))
	for word := range strings.FieldsSeq(strings.ToLower(f.Text)) {
		if !strings.Contains(text, strings.Trim(word, `<>"`)) {
			return false
		}
	}
	return true
}

// Apply removes from mails those that the filter does not pick.
func (f Filter) Apply(mails []Mail) []Mail {
	return slices.DeleteFunc(mails, func(m Mail) bool { return !f.Matches(m) })
}
