package sender

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"bayesmilter/internal/hashset"
	"bayesmilter/internal/lookalike"
	"bayesmilter/mime"
)

// The facts that mail leaves behind, with their parts. The numbers are stored,
// and odd ones are brief.
const (
	sentID        hashset.Kind = 1  // Message-ID
	sentTo        hashset.Kind = 3  // Message-ID, and a recipient's [address.firm]
	published     hashset.Kind = 5  // Message-ID that anyone can get: of a list post or an automatic reply
	sendsHere     hashset.Kind = 7  // our mailbox or domain, and a count up to [established]
	sendsOutside  hashset.Kind = 9  // our mailbox or domain: some of its mail does not pass through us
	imitation     hashset.Kind = 11 // Message-ID, and the look-alike domain that it came from
	wroteTo       hashset.Kind = 2  // our mailbox, and theirs
	knownMailbox  hashset.Kind = 4  // theirs: somebody here has written to it
	knownDomain   hashset.Kind = 6  // of a correspondent or a frequent sender
	domainKey     hashset.Kind = 8  // one of that domain's [lookalike.Keys], and its scope
	colleagueName hashset.Kind = 10 // our domain, and a name's key
	brandName     hashset.Kind = 12 // a name's key
	nameOwner     hashset.Kind = 14 // a name's key, and its mailbox or the brand's domain
	provenHam     hashset.Kind = 16 // a domain, and a count of days up to [established]
)

const (
	// established is how many messages, lessons or days make a habit.
	established = 3

	// maxRecipients is how many of one message are remembered, so that a mailing
	// or a stolen password cannot crowd out the rest.
	maxRecipients = 100
)

// facts are a set as of one day.
type facts struct {
	set   *hashset.Set
	today hashset.Day
}

func (m *Memory) facts(now time.Time) facts { return facts{&m.Facts, hashset.DayOf(now)} }

func (f facts) add(kind hashset.Kind, parts ...string) { f.set.Add(f.today, kind, parts...) }

func (f facts) has(kind hashset.Kind, parts ...string) bool {
	return f.set.Has(f.today, kind, parts...)
}

// count raises a count by one, and reports whether it has reached [established].
// A daily one rises once a day.
func (f facts) count(kind hashset.Kind, subject string, daily bool) bool {
	for n := 1; n <= established; n++ {
		last, had := f.set.Last(f.today, kind, subject, strconv.Itoa(n))
		if last != f.today {
			f.add(kind, subject, strconv.Itoa(n))
		}
		if n < established && (!had || daily && last == f.today) {
			return false
		}
	}
	return true
}

func (f facts) addDomain(a address) {
	f.add(knownDomain, a.domain)
	for _, key := range lookalike.Keys(a.domain) {
		f.add(domainKey, key, a.scope(key))
	}
}

// scope narrows a vague key to one user. An edit of a short label is a look-alike
// only with the same user anyway, and so most strangers cost no search.
func (a address) scope(key string) string {
	if lookalike.Vague(key) {
		return a.user
	}
	return ""
}

// A Sent is a message that somebody here has sent. It needs only the header.
type Sent struct {
	Document *mime.Document
	Time     time.Time

	// Envelope is nil for a copy from a Sent folder. Then To and Cc name the
	// recipients, and the copy is no sign that outgoing mail passes through us.
	Envelope *Envelope

	// Account is the login, or the mailbox that has the Sent folder, if known.
	Account string
}

// NoteSent remembers an outgoing message: its Message-ID, and unless a program
// wrote it, its recipients as correspondents and its author as a colleague.
func (m *Memory) NoteSent(s Sent) {
	d, f := s.Document, m.facts(s.Time)
	from, id := authorOf(d), messageID(d)
	ours := []address{from.address, readAddress(s.Account)}
	var recipients []address
	if s.Envelope == nil {
		recipients = addressesIn(d.Header("to") + "," + d.Header("cc"))
	} else {
		recipients, ours = s.Envelope.recipients(), append(ours, readAddress(s.Envelope.Sender))
	}
	if id != "" {
		f.add(sentID, id)
	}
	if answersAutomatically(d) || s.Envelope != nil && s.Envelope.Sender == "" {
		f.add(published, id)
		return
	}
	if s.Envelope != nil && id != "" {
		sender := readAddress(s.Envelope.Sender)
		f.count(sendsHere, sender.mailbox, false)
		if !sender.public() {
			f.count(sendsHere, sender.domain, false)
		}
	}
	personal, answered := !automatic(d), cited(d)
	for _, to := range recipients {
		if id != "" {
			f.add(sentTo, id, to.firm())
			if to.listServer() {
				f.add(published, id)
			}
		}
		// One user who is taken in must not vouch for an impostor to the whole site.
		if personal && !slices.ContainsFunc(answered, func(id string) bool { return f.has(imitation, id, to.domain) }) {
			f.addCorrespondent(ours, to)
		}
	}
	if personal && from.nameKey != "" {
		f.add(colleagueName, from.domain, from.nameKey)
		f.add(nameOwner, from.nameKey, from.mailbox)
	}
	if personal && from.domain != "" && s.Account != "" { // a trusted relay may also pass on strangers' mail
		f.addDomain(from.address)
	}
}

func (f facts) addCorrespondent(ours []address, theirs address) {
	for _, a := range slices.Compact(ours) {
		if a.mailbox != "" {
			f.add(wroteTo, a.mailbox, theirs.mailbox)
		}
	}
	f.add(knownMailbox, theirs.mailbox)
	f.addDomain(theirs)
}

var automaticSubjects = []string{"auto:", "automatic reply", "auto-reply", "autoreply", "out of office", "自动回复", "自動回覆", "自动答复"}

// answersAutomatically reports whether a message is a bounce, a receipt or a
// vacation notice (RFC 3834), which goes to whoever wrote, spammers too.
func answersAutomatically(d *mime.Document) bool {
	subject := strings.ToLower(d.Subject)
	return strings.HasPrefix(strings.ToLower(d.Header("auto-submitted")), "auto-replied") ||
		strings.HasPrefix(strings.ToLower(d.Header("content-type")), "multipart/report") ||
		strings.EqualFold(d.Header("precedence"), "auto_reply") || hasHeader(d, "x-autoreply", "x-autorespond") ||
		automatic(d) && hasHeader(d, "in-reply-to") ||
		slices.ContainsFunc(automaticSubjects, func(prefix string) bool { return strings.HasPrefix(subject, prefix) })
}

// automatic reports whether a program sent a message, or passed it on.
func automatic(d *mime.Document) bool {
	submitted, precedence := strings.ToLower(d.Header("auto-submitted")), strings.ToLower(d.Header("precedence"))
	return submitted != "" && !strings.HasPrefix(submitted, "no") || precedence == "bulk" || precedence == "junk" || precedence == "list" ||
		hasHeader(d, "list-id", "list-unsubscribe")
}
