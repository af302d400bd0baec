// Package sender tells who is writing: somebody whom the site has written to, or
// an impostor of somebody that it knows. It finds the [signals] in a message,
// from memory alone.
//
// It knows senders from two sources. Mail that passes leaves keyed hashes, in a
// [hashset.Set]. Ham lessons give addresses and names, for as long as they stand.
package sender

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"bayesmilter/internal/hashset"
	"bayesmilter/internal/proof"
	"bayesmilter/internal/signals"
	"bayesmilter/mime"
)

// A Memory is what a site knows of senders. The zero value knows none. It is safe
// for concurrent use.
type Memory struct {
	Facts  hashset.Set
	Taught Taught
}

// An Envelope is what SMTP says of a message. Outside SMTP, only the recipients
// may be known.
type Envelope struct {
	Sender     string
	Recipients []string
}

func (e *Envelope) recipients() (all []address) {
	for _, recipient := range e.Recipients[:min(len(e.Recipients), maxRecipients)] {
		if a := readAddress(recipient); a.mailbox != "" {
			all = append(all, a)
		}
	}
	return all
}

// An Arrival is a message from outside.
type Arrival struct {
	Document *mime.Document
	Time     time.Time
	Envelope
	Owners []string // under which the recipients' own lessons are kept

	AuthservID string
	Weights    signals.Weights
}

// A Finding is what was found out about a message's sender.
type Finding struct {
	Signals []signals.Signal

	Arrival
	facts
	taught *Taught

	from       author
	recipients []address
	replyTo    address
	proof      proof.Proof
	status     proof.Status
	verifier   string
	suspect    bool // it earns no credit: there is a sign of an impostor, even one that is turned off, or of malware
}

// Examine finds the signals in a message. It changes nothing.
func (m *Memory) Examine(a Arrival) *Finding {
	d := a.Document
	f := &Finding{Arrival: a, facts: m.facts(a.Time), taught: &m.Taught, from: authorOf(d), recipients: a.recipients()}
	f.replyTo = cmp.Or(addressesIn(d.Header("reply-to"))...)
	// Without authserv_id, anyone may have written the results. Then a failure
	// still counts, as no forger gains by claiming one, but a pass does not.
	if f.verifier = a.AuthservID; f.verifier == "" {
		f.verifier = proof.Verifier(d.AuthResults)
	}
	f.proof = proof.Read(f.verifier, d.AuthResults)
	f.status = f.proof.Status(f.from.host)
	if a.AuthservID == "" && f.status != proof.Failed || f.status == proof.Proven && SeveralAuthors(d) {
		f.status = proof.Unchecked
	}

	m.Taught.mu.RLock()
	defer m.Taught.mu.RUnlock()
	bounce := isReport(d) || d.ReturnedID != "" && (f.from.daemon() || f.from.automated())
	taught := m.Taught.isHam(d.Identity, a.Owners)
	// A mail server's own notices are seldom signed.
	if !taught && f.from.domain != "" && (!bounce || !f.from.daemon()) {
		f.impostor()
	}
	if !f.suspect && (bounce || f.from.daemon()) && f.ownBounce() {
		return f
	}
	if !taught && !f.suspect && bounce && (isReport(d) || f.from.daemon()) {
		f.backscatter()
	}
	if !taught {
		f.attachments()
	}
	if !f.suspect && f.from.domain != "" {
		f.correspondent()
	}
	return f
}

// raise adds a signal, and reports whether it is turned on.
func (f *Finding) raise(name signals.Name, arg string) bool {
	weight := f.Weights[name]
	if weight != 0 {
		f.Signals = append(f.Signals, signals.Signal{Name: name, Arg: visible(arg), Weight: weight})
	}
	return weight != 0
}

func (f *Finding) attachments() {
	if s := riskyAttachment(f.Document); s.Name != "" && (f.suspect || f.status == proof.Failed || f.lessonsOfSender().risky == 0) {
		// Malware spreads from a correspondent's mailbox, as an answer to real mail.
		f.suspect = f.raise(s.Name, s.Arg) && s.Name == signals.Program && hasBareProgram(f.Document) || f.suspect
	}
}

// lessonsOfSender counts the ham lessons from the From address that hold for the recipients.
func (f *Finding) lessonsOfSender() tally { return f.taught.mailbox(f.from.mailbox, f.Owners) }

// local reports whether a domain is that of a recipient.
func (f *Finding) local(registered string) bool {
	return slices.ContainsFunc(f.recipients, func(a address) bool { return a.domain == registered })
}

// Remember keeps what a message from outside says about later ones. Its score is
// the one before signals.
func (f *Finding) Remember(score float64) {
	d := f.Document
	id := messageID(d)
	if posted(d) {
		if f.has(sentID, id) {
			f.add(published, id)
		}
		return
	}
	if id != "" && slices.ContainsFunc(f.Signals, func(s signals.Signal) bool { return s.Name == signals.LookAlike }) {
		f.add(imitation, id, f.from.domain)
	}
	if score >= 0 || f.suspect || slices.ContainsFunc(f.Signals, func(s signals.Signal) bool { return s.Weight > 0 && s.Name != signals.SimilarDomain }) {
		return
	}
	f.noteOtherWayOut(id)
	if f.status == proof.Proven && f.count(provenHam, f.from.domain, true) {
		f.addDomain(f.from.address)
		if brand(f.from.nameKey, f.from.domain) {
			f.add(brandName, f.from.nameKey)
			f.add(nameOwner, f.from.nameKey, f.from.domain)
		}
	}
}

// noteOtherWayOut looks in good mail for signs that a mailbox also sends through
// another server: mail from it, or an answer to it, that we have not seen leave.
func (f *Finding) noteOtherWayOut(id string) {
	note := func(a address) {
		if f.has(sendsHere, a.domain, "1") {
			f.add(sendsOutside, a.mailbox)
			f.add(sendsOutside, a.domain)
		}
	}
	if f.status == proof.Proven && !f.sent(id) {
		note(f.from.address)
	}
	d := f.Document
	if len(f.recipients) != 1 || !hasHeader(d, "in-reply-to") || hasHeader(d, "cc") || automatic(d) || f.from.daemon() {
		return
	}
	if !slices.ContainsFunc(cited(d), f.sent) {
		note(f.recipients[0])
	}
}

func (f facts) sent(id string) bool { return f.has(sentID, id) }

func (f facts) sendsThroughUs(mailboxOrDomain string) bool {
	return f.has(sendsHere, mailboxOrDomain, strconv.Itoa(established))
}
