package policy

import (
	"net/netip"
	"slices"
	"strings"

	"bayesmilter/internal/domain"
	"bayesmilter/internal/proof"
)

// Lists are entries indexed for lookup, at a cost that does not grow with their
// number. They are immutable, and the zero value is empty.
type Lists struct {
	entries []Entry
	scopes  map[string]*scope // by [Entry.Recipient]
	blocks  bool
}

// A scope holds the entries of one mailbox, of one domain, or of the whole site.
type scope struct {
	senders  map[string]Entry // by address or domain
	networks map[netip.Prefix]Entry
	lengths  []int // of the networks' prefixes, longest first
	mildest  Entry // of the allowed senders, the one that outranks the rest
}

// NewLists indexes entries that passed [Policy.CheckEntry]. Of several with the
// same Match and Recipient, the first counts.
func NewLists(entries []Entry) Lists {
	if len(entries) == 0 {
		return Lists{}
	}
	l := Lists{entries: make([]Entry, 0, len(entries)), scopes: map[string]*scope{}}
	for _, e := range entries {
		if _, listed := l.Find(e); listed {
			continue
		}
		if l.scopes[e.Recipient] == nil {
			l.scopes[e.Recipient] = &scope{senders: map[string]Entry{}, networks: map[netip.Prefix]Entry{}}
		}
		l.scopes[e.Recipient].add(e)
		l.entries, l.blocks = append(l.entries, e), l.blocks || e.List == Block
	}
	return l
}

func (s *scope) add(e Entry) {
	if network, ok := e.network(); ok {
		s.networks[network] = e
		if i, found := slices.BinarySearchFunc(s.lengths, network.Bits(), func(a, b int) int { return b - a }); !found {
			s.lengths = slices.Insert(s.lengths, i, network.Bits())
		}
		return
	}
	s.senders[e.Match] = e
	if e.List != Block && e.outranks(s.mildest) {
		s.mildest = e
	}
}

// Len returns the number of entries.
func (l Lists) Len() int { return len(l.entries) }

// Blocks reports whether the block list has any entry.
func (l Lists) Blocks() bool { return l.blocks }

// Entries returns a copy of the entries, in the order given.
func (l Lists) Entries() []Entry { return slices.Clone(l.entries) }

// EntriesFor is [Lists.Entries] with one [Entry.Recipient].
func (l Lists) EntriesFor(recipient string) []Entry {
	if l.scopes[recipient] == nil {
		return nil
	}
	return slices.DeleteFunc(l.Entries(), func(e Entry) bool { return e.Recipient != recipient })
}

// Find returns the entry with the same Match and Recipient as like.
func (l Lists) Find(like Entry) (e Entry, ok bool) {
	s := l.scopes[like.Recipient]
	if s == nil {
		return e, false
	}
	if network, isNetwork := like.network(); isNetwork {
		e, ok = s.networks[network]
	} else {
		e, ok = s.senders[like.Match]
	}
	return e, ok
}

// WithEntries returns a copy of the policy whose lists hold more entries. Where
// both name the same sender or network, the policy's own entry counts.
func (p *Policy) WithEntries(more []Entry) *Policy {
	merged := *p
	merged.Lists = NewLists(slices.Concat(p.Lists.entries, more))
	return &merged
}

// scopesOf returns a recipient's entries in the order in which they count: the
// mailbox's, the domain's and the site's.
func (l Lists) scopesOf(recipient address) []*scope {
	names := slices.Compact([]string{recipient.mailbox(), recipient.domain, ""})
	scopes := make([]*scope, 0, len(names))
	for _, name := range names {
		if s := l.scopes[name]; s != nil {
			scopes = append(scopes, s)
		}
	}
	return scopes
}

// listed returns the mildest of the entries that a message matches for its
// recipients, and whether it matches one for each of them.
func (p *Policy) listed(in *Input) (mildest Entry, everyone bool) {
	if p.Lists.Len() == 0 {
		return Entry{}, false
	}
	recipients := in.Recipients
	if len(recipients) == 0 {
		recipients = []string{""}
	}
	everyone = true
	matches := map[*scope]Entry{}
	for _, recipient := range recipients {
		var e Entry
		for _, s := range p.Lists.scopesOf(readAddress(recipient)) {
			if _, tried := matches[s]; !tried {
				matches[s] = s.match(p.AuthservID, in)
			}
			if e = matches[s]; e.List != "" {
				break
			}
		}
		everyone = everyone && e.List != ""
		// The names only make the choice independent of the recipients' order.
		if order := e.List.mildness() - mildest.List.mildness(); order > 0 || order == 0 && e.String() > mildest.String() {
			mildest = e
		}
	}
	return mildest, everyone
}

// match returns the most specific entry that the message matches: an address,
// then the longest domain, then the smallest network.
func (s *scope) match(authservID string, in *Input) Entry {
	from, sender := readAddress(in.From), readAddress(in.Sender)
	a, okA := s.sender(from, func() bool {
		// A second From can be put above the signed one, RFC 6376 section 8.15.
		return !in.SeveralFrom && proof.Read(authservID, in.AuthResults).Author(from.domain)
	})
	b, okB := s.sender(sender, func() bool { return proof.Read(authservID, in.AuthResults).Envelope(sender.domain) })
	switch {
	case okB && (!okA || b.outranks(a)):
		return b
	case okA:
		return a
	}
	return s.client(in.Client)
}

func (l List) mildness() int { return slices.Index([]List{Block, Allow, VIP}, l) }

// outranks settles a message whose From and envelope sender match different
// entries. Between equally specific ones the milder wins.
func (e Entry) outranks(other Entry) bool {
	specificity := func(e Entry) int {
		if _, isNetwork := e.network(); isNetwork {
			return -1
		}
		if strings.Contains(e.Match, "@") {
			return domain.MaxLength
		}
		return strings.Count(e.Match, ".")
	}
	if a, b := specificity(e), specificity(other); a != b {
		return a > b
	}
	return e.List.mildness() > other.List.mildness()
}

func (s *scope) sender(a address, proven func() bool) (Entry, bool) {
	if a.domain == "" || len(a.domain) > domain.MaxLength {
		return Entry{}, false
	}
	find := func(name string) (Entry, bool) {
		e, ok := s.senders[name]
		return e, ok && (!e.needsProof() || proven())
	}
	if e, ok := find(a.full); ok {
		return e, true
	}
	if mailbox := a.mailbox(); mailbox != a.full {
		if e, ok := find(mailbox); ok {
			return e, true
		}
	}
	for name := a.domain; name != ""; _, name, _ = strings.Cut(name, ".") {
		if e, ok := find(name); ok {
			return e, true
		}
	}
	return Entry{}, false
}

func (s *scope) client(addr netip.Addr) Entry {
	for _, bits := range s.lengths {
		network, err := addr.Unmap().Prefix(bits)
		if e, ok := s.networks[network]; ok && err == nil {
			return e
		}
	}
	return Entry{}
}
