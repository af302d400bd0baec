package sender

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unique"

	"bayesmilter/internal/lookalike"
	"bayesmilter/internal/proof"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A profile is what a ham lesson says of its sender. Many lessons share one.
type profile struct {
	Mailbox, NameKey string
	Verifier         string
	Status           proof.Status
	Signed           bool
	Posted           bool // it came through a list, so its proof says nothing of its sender's
	Risky            bool // it has an attachment that would raise a signal
}

var noProfile unique.Handle[profile]

func profileOf(d *mime.Document) unique.Handle[profile] {
	from := authorOf(d)
	// The mail is good, so its topmost results are not forged.
	verifier := cmp.Or(d.AuthservID, proof.Verifier(d.AuthResults))
	return unique.Make(profile{
		Mailbox: from.mailbox, NameKey: from.nameKey, Signed: d.AuthservID != "" && !d.Unsigned, Posted: posted(d), Risky: riskyAttachment(d).Name != "",
		Verifier: strings.ToLower(verifier), Status: proof.Read(verifier, d.AuthResults).Status(from.host),
	})
}

// A tally counts ham lessons.
type tally struct {
	lessons, risky   int32
	direct           int32 // not through a list, as are those below
	proven, failed   int32
	unproven, signed int32
}

func (t tally) plus(u tally) tally {
	return tally{
		t.lessons + u.lessons, t.risky + u.risky, t.direct + u.direct,
		t.proven + u.proven, t.failed + u.failed, t.unproven + u.unproven, t.signed + u.signed,
	}
}

// tally returns the counts of n lessons.
func (p profile) tally(n int32) tally {
	when := func(condition bool) int32 {
		if condition {
			return n
		}
		return 0
	}
	direct := func(s proof.Status) int32 { return when(!p.Posted && p.Status == s) }
	return tally{n, when(p.Risky), when(!p.Posted), direct(proof.Proven), direct(proof.Failed), direct(proof.Unproven), when(!p.Posted && p.Signed)}
}

// A bearer is a mailbox that has used a name.
type bearer struct {
	mailbox, firm   string
	automated       bool
	lessons, direct int32
}

type pair struct{ mailbox, other string }

// Taught indexes the senders of ham lessons. It is the sum of the lessons that
// stand, so forgetting one leaves no trace. A user's report counts only for mail
// to that user, and never makes a sender one that others are compared with.
type Taught struct {
	mu      sync.RWMutex
	lessons map[model.Key]unique.Handle[profile]

	mailboxes map[string]tally
	firms     map[string]tally
	reported  map[pair]tally      // by mailbox and owner
	verified  map[pair]tally      // by mailbox and verifier
	names     map[string][]bearer // by the name's key
	domains   map[string][]string // of frequent senders, by each of their [lookalike.Keys]
}

// Learn adds a ham lesson of the site's. Stored lessons come through a [Follower].
func (t *Taught) Learn(d *mime.Document) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.put(model.Key{Identity: d.Identity}, profileOf(d))
}

// put sets a lesson's profile. With noProfile it removes it.
func (t *Taught) put(key model.Key, p unique.Handle[profile]) {
	if t.lessons == nil {
		t.lessons = map[model.Key]unique.Handle[profile]{}
		t.mailboxes, t.firms, t.reported, t.verified = map[string]tally{}, map[string]tally{}, map[pair]tally{}, map[pair]tally{}
		t.names, t.domains = map[string][]bearer{}, map[string][]string{}
	}
	if before, ok := t.lessons[key]; ok {
		t.count(key.Owner, before.Value(), -1)
		delete(t.lessons, key)
	}
	if p != noProfile {
		t.lessons[key] = p
		t.count(key.Owner, p.Value(), 1)
	}
}

func addTo[K comparable](tallies map[K]tally, key K, change tally) (before, after tally) {
	before = tallies[key]
	after = before.plus(change)
	if tallies[key] = after; after.lessons == 0 {
		delete(tallies, key)
	}
	return before, after
}

// edit changes a list in a map, which keeps no empty ones.
func edit[T any](lists map[string][]T, key string, change func([]T) []T) {
	if lists[key] = change(lists[key]); len(lists[key]) == 0 {
		delete(lists, key)
	}
}

func (t *Taught) count(owner string, p profile, n int32) {
	change, from := p.tally(n), readAddress(p.Mailbox)
	if owner != "" {
		addTo(t.reported, pair{p.Mailbox, owner}, change)
		return
	}
	addTo(t.mailboxes, p.Mailbox, change)
	if p.Status == proof.Proven {
		addTo(t.verified, pair{p.Mailbox, p.Verifier}, change)
	}
	before, after := addTo(t.firms, from.firm(), change)
	if frequent := after.direct >= established; frequent != (before.direct >= established) && !from.public() {
		t.setFrequent(from.domain, frequent)
	}
	if p.NameKey == "" {
		return
	}
	edit(t.names, p.NameKey, func(bearers []bearer) []bearer {
		i, found := slices.BinarySearchFunc(bearers, p.Mailbox, func(b bearer, mailbox string) int { return cmp.Compare(b.mailbox, mailbox) })
		if !found {
			bearers = slices.Insert(bearers, i, bearer{mailbox: p.Mailbox, firm: from.firm(), automated: from.automated()})
		}
		bearers[i].lessons += n
		bearers[i].direct += change.direct
		return slices.DeleteFunc(bearers, func(b bearer) bool { return b.lessons == 0 })
	})
}

func (t *Taught) setFrequent(registered string, frequent bool) {
	for _, key := range lookalike.Keys(registered) {
		edit(t.domains, key, func(domains []string) []string {
			i, found := slices.BinarySearch(domains, registered)
			switch {
			case frequent && !found:
				return slices.Insert(domains, i, registered)
			case !frequent && found:
				return slices.Delete(domains, i, i+1)
			}
			return domains
		})
	}
}

// isHam reports whether a message has itself been taught as ham.
func (t *Taught) isHam(id model.Identity, owners []string) bool {
	taught := func(owner string) bool {
		_, ok := t.lessons[model.Key{Identity: id, Owner: owner}]
		return ok
	}
	return taught("") || slices.ContainsFunc(owners, taught)
}

func (t *Taught) mailbox(mailbox string, owners []string) tally {
	sum := t.mailboxes[mailbox]
	for _, owner := range owners {
		sum = sum.plus(t.reported[pair{mailbox, owner}])
	}
	return sum
}

// oftenProven reports whether a verifier has proven a mailbox in several lessons.
func (t *Taught) oftenProven(mailbox, verifier string) bool {
	return t.verified[pair{mailbox, strings.ToLower(verifier)}].proven >= established
}

// firmsWithName counts the unrelated senders who bear a name.
func (t *Taught) firmsWithName(key string) int {
	var firms []string
	for _, b := range t.names[key] {
		if !b.automated && !slices.Contains(firms, b.firm) {
			firms = append(firms, b.firm)
		}
	}
	return len(firms)
}

// usualName reports whether a mailbox has written mostly under this bearer's name.
func (t *Taught) usualName(b bearer) bool { return 2*b.lessons > t.mailboxes[b.mailbox].lessons }
