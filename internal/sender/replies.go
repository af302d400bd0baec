package sender

import (
	"slices"

	"bayesmilter/internal/proof"
	"bayesmilter/internal/signals"
)

// bounceDays is how long after a message its bounce may come. Postfix gives up after 5.
const bounceDays = 7

// answersUs reports whether a message cites one of ours that went to its sender's firm.
func (f *Finding) answersUs() bool {
	return slices.ContainsFunc(cited(f.Document), func(id string) bool {
		// A list's archive shows the ID and the parties to everybody.
		return f.sent(id) && (f.status == proof.Proven || !f.has(published, id)) && f.has(sentTo, id, f.from.firm())
	})
}

// correspondent gives credit to a reply, or else to somebody whom a recipient has written to.
func (f *Finding) correspondent() {
	believable := f.status != proof.Failed || f.relayed()
	if believable && f.answersUs() && f.raise(signals.Reply, "") {
		return
	}
	written := slices.ContainsFunc(f.recipients, func(to address) bool { return f.has(wroteTo, to.mailbox, f.from.mailbox) })
	switch {
	case written && f.status == proof.Proven:
		f.raise(signals.Correspondent, "")
	case written && believable && !f.local(f.from.domain): // spam often claims to be from a colleague
		f.raise(signals.UnprovenCorrespondent, "")
	case slices.ContainsFunc(cited(f.Document), f.sent):
		f.raise(signals.Thread, "")
	}
}

// ownBounce reports whether a bounce returns a message of ours, and gives it credit.
func (f *Finding) ownBounce() bool {
	ids := append(cited(f.Document), f.Document.ReturnedID)
	if !slices.ContainsFunc(ids, func(id string) bool { return f.sent(id) && !f.has(published, id) }) {
		return false
	}
	f.raise(signals.OwnBounce, "")
	// The Message-ID may be all that is ours.
	if s := riskyAttachment(f.Document); s.Name != "" && s.Name != signals.Program {
		f.raise(s.Name, s.Arg)
	}
	return true
}

// backscatter finds a bounce of mail that its recipients never sent. That can be
// told only of mailboxes whose mail all passes through us.
func (f *Finding) backscatter() {
	d := f.Document
	if d.ReturnedID == "" || f.sent(d.ReturnedID) || len(f.recipients) == 0 || f.set.Crowded(f.today-bounceDays) {
		return
	}
	named := addressesIn(d.Header("x-failed-recipients") + " " + d.Text)
	for _, to := range f.recipients {
		// A relay may have replaced the Message-ID of a message that did go to one of those.
		wrote := func(a address) bool {
			last, ok := f.set.Last(f.today, wroteTo, to.mailbox, a.mailbox)
			return ok && last+bounceDays >= f.today && a != to
		}
		if !f.seesAllMailOf(to) || slices.ContainsFunc(named, wrote) {
			return
		}
	}
	f.raise(signals.Backscatter, "")
}

// seesAllMailOf reports whether all that a mailbox sends seems to pass through us.
// One that sends little is judged by its domain, unless it is a program's: those
// often send through a service.
func (f facts) seesAllMailOf(a address) bool {
	only := func(subject string) bool { return f.sendsThroughUs(subject) && !f.has(sendsOutside, subject) }
	return only(a.mailbox) || only(a.domain) && !a.automated()
}
