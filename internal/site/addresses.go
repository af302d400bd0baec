package site

import (
	"context"
	"slices"
	"strings"

	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/personal"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// Dovecot names a user by a login, and Postfix by an address before aliases. A
// reported copy joins the two. But a user can upload a copy with any headers, to
// claim someone else's mail, so the proof is the verdict's ID: only a recipient
// knows it, and history has the envelope that goes with it.

// addressesPerUser bounds what a catch-all's made-up addresses can add.
const addressesPerUser = 100

func localPart(address string) string {
	local, _, _ := strings.Cut(policy.Mailbox(address), "@")
	return local
}

// deliveredToOther reports whether a copy says that it is from another user's
// mailbox, as one that was forwarded, or that lay in a shared folder, does.
func (s *Site) deliveredToOther(owner string, d mime.Delivery) bool {
	if len(d.DeliveredTo) == 0 || localPart(d.DeliveredTo[0]) == localPart(owner) {
		return false
	}
	return strings.Contains(owner, "@") || s.learner.Live().Users.Named(localPart(d.DeliveredTo[0]))
}

// provenRecipient returns the address in the envelope of a verdict by which the
// copy reached its reporter, or "" if history cannot tell.
func (s *Site) provenRecipient(ctx context.Context, report model.Key, d mime.Delivery) string {
	id, err := history.ParseID(d.VerdictID)
	if err != nil {
		return ""
	}
	r, _, err := s.history.Get(ctx, id)
	if err != nil || r.Identity != report.Identity {
		return ""
	}
	envelope := make([]string, len(r.Recipients))
	for i, recipient := range r.Recipients {
		envelope[i] = policy.Mailbox(recipient)
	}
	if envelope = slices.Compact(envelope); len(envelope) == 1 {
		return envelope[0]
	}
	// Of several, the headers may choose, unless one is plainly the reporter's.
	known := s.learner.Live().Users.Directory().Addresses(report.Owner)
	if slices.ContainsFunc(envelope, func(recipient string) bool {
		return localPart(recipient) == localPart(report.Owner) ||
			slices.ContainsFunc(known, func(a personal.Address) bool { return a.Address == recipient })
	}) {
		return ""
	}
	if claimed := claimedRecipients(d); len(claimed) > 0 && slices.Contains(envelope, claimed[0]) {
		return claimed[0]
	}
	return ""
}

// claimedRecipients returns the addresses that the last delivery wrote into a
// copy: the envelope's first, and then the mailbox's.
func claimedRecipients(d mime.Delivery) (claimed []string) {
	for _, addresses := range [][]string{d.OriginalTo, d.DeliveredTo} {
		if len(addresses) > 0 {
			claimed = append(claimed, policy.Mailbox(addresses[0]))
		}
	}
	return claimed
}

// noteAddresses records the addresses by which a reported copy reached its
// reporter. The headers alone are enough if the copy is trusted.
func (s *Site) noteAddresses(ctx context.Context, report model.Key, d mime.Delivery, trusted bool) error {
	addresses := []string{s.provenRecipient(ctx, report, d)}
	if trusted {
		addresses = append(addresses, claimedRecipients(d)...)
	}
	known := s.learner.Live().Users.Directory().Addresses(report.Owner)
	var entries []model.Entry
	for _, address := range addresses {
		if !strings.Contains(address, "@") || checkUser(address) != nil || address == policy.Mailbox(report.Owner) ||
			len(known) >= addressesPerUser || slices.ContainsFunc(known, func(a personal.Address) bool { return a.Address == address }) {
			continue
		}
		ofMailbox := localPart(address) == report.Owner || len(d.DeliveredTo) > 0 && policy.Mailbox(d.DeliveredTo[0]) == address
		entries = append(entries, personal.Address{Address: address, Owner: report.Owner, Alias: !ofMailbox}.Entry())
	}
	return s.learner.SetEntries(entries...)
}

// followReports does the same for reports that other nodes took, until ctx
// ends: the envelope is in the history of the node that scored the mail.
func (s *Site) followReports(ctx context.Context, reports <-chan model.Lesson) {
	for {
		select {
		case <-ctx.Done():
			return
		case l := <-reports:
			if err := s.noteAddresses(ctx, l.Key(), mime.Delivery{VerdictID: l.Verdict}, false); err != nil {
				s.log.Warn("a reporter's address could not be stored", "user", l.Owner, "error", err)
			}
		}
	}
}

// remoteReports returns the reports that come from other nodes with a verdict's
// ID. Those that find no room are dropped, and the user's next report tells.
func (s *Site) remoteReports() <-chan model.Lesson {
	const room = 1024
	reports := make(chan model.Lesson, room)
	s.learner.Observe(func(c learner.Change) {
		for _, l := range c.Lessons {
			if c.Remote && l.State == model.Active && l.Verdict != "" {
				select {
				case reports <- l:
				default:
				}
			}
		}
	})
	return reports
}
