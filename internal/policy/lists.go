package policy

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"bayesmilter/internal/domain"
	"bayesmilter/internal/proof"
)

// A List overrides the score for the senders and clients on it.
type List string

// The lists.
const (
	Allow List = "allow" // no action, whatever the score
	Block List = "block" // [Policy.Blocked], whatever the score
	VIP   List = "vip"   // allowed, and marked
)

// An Entry is one line of a list.
type Entry struct {
	List  List   `json:"list"`
	Match string `json:"match"` // an address, a domain with its subdomains, or a client network

	// Recipient is the mailbox or domain whose mail alone the entry is for.
	Recipient string `json:"recipient,omitempty"`

	// Unverified allows a sender on its word alone, although it may be forged.
	Unverified bool `json:"unverified,omitempty"`
}

func (e Entry) String() string {
	if e.Unverified {
		return fmt.Sprintf("%s %s (unverified)", e.List, e.Match)
	}
	return fmt.Sprintf("%s %s", e.List, e.Match)
}

// ParseMatch checks the address, domain or network of an entry, and returns the
// one spelling under which it is listed.
func ParseMatch(s string) (string, error) {
	s = strings.TrimSpace(s)
	if !strings.Contains(s, "@") && (strings.ContainsAny(s, ":/[") || s != "" && strings.Trim(s, "0123456789.") == "") {
		network, err := ParseNetwork(s)
		if err != nil {
			return "", err
		}
		return network.String(), nil
	}
	// An entry covers subdomains anyway, which is what these two ask for.
	for _, prefix := range []string{"*.", "."} {
		if !strings.Contains(s, "@") {
			s = strings.TrimPrefix(s, prefix)
		}
	}
	return parseMailName(s)
}

func (e Entry) network() (netip.Prefix, bool) {
	if !strings.Contains(e.Match, "/") {
		return netip.Prefix{}, false
	}
	network, err := netip.ParsePrefix(e.Match)
	return network, err == nil
}

// needsProof reports whether the entry counts only for an authenticated sender.
func (e Entry) needsProof() bool {
	_, isNetwork := e.network()
	return e.List != Block && !e.Unverified && !isNetwork
}

// An UnverifiableError reports an entry that could never match, because it asks
// for proof of the sender and no verifier is configured.
type UnverifiableError struct{ Match string }

func (e *UnverifiableError) Error() string {
	return fmt.Sprintf("anyone can forge %s as a sender: set authserv_id to the name in your DKIM or DMARC milter's "+
		"Authentication-Results, or mark the entry unverified", e.Match)
}

// CheckEntry returns the entry in its one spelling, or why it cannot be listed.
func (p *Policy) CheckEntry(e Entry) (Entry, error) {
	if e.List != Allow && e.List != Block && e.List != VIP {
		return Entry{}, fmt.Errorf("unknown list %q: use allow, block or vip", e.List)
	}
	var err error
	if e.Match, err = ParseMatch(e.Match); err != nil {
		return Entry{}, err
	}
	if _, isNetwork := e.network(); isNetwork || e.List == Block {
		e.Unverified = false // there is nothing to verify
		return e, nil
	}
	if domain.Suffix(e.Match) == e.Match && domain.HasListedSuffix(e.Match) {
		return Entry{}, fmt.Errorf("anyone can get a domain under %s: list the sender's own domain", e.Match)
	}
	if e.needsProof() && p.AuthservID == "" {
		return Entry{}, &UnverifiableError{e.Match}
	}
	return e, nil
}

// Lists are entries indexed for lookup, at a cost that does not grow with their
// number. They are immutable, and the zero value is empty.
type Lists struct {
	entries  []Entry
	senders  map[string]Entry // by address or domain
	networks map[netip.Prefix]Entry
	lengths  []int // of the networks' prefixes, longest first
}

// NewLists indexes entries that passed [Policy.CheckEntry]. Of several with the
// same Match, the first counts.
func NewLists(entries []Entry) Lists {
	if len(entries) == 0 {
		return Lists{}
	}
	l := Lists{entries: make([]Entry, 0, len(entries)), senders: make(map[string]Entry, len(entries)), networks: map[netip.Prefix]Entry{}}
	for _, e := range entries {
		if _, listed := l.Find(e.Match); listed {
			continue
		}
		l.entries = append(l.entries, e)
		if network, ok := e.network(); ok {
			l.networks[network] = e
			l.lengths = append(l.lengths, network.Bits())
		} else {
			l.senders[e.Match] = e
		}
	}
	slices.SortFunc(l.lengths, func(a, b int) int { return b - a })
	l.lengths = slices.Compact(l.lengths)
	return l
}

// Len returns the number of entries.
func (l Lists) Len() int { return len(l.entries) }

// Entries returns a copy of the entries, in the order given.
func (l Lists) Entries() []Entry { return slices.Clone(l.entries) }

// Find returns the entry with exactly this Match.
func (l Lists) Find(match string) (e Entry, ok bool) {
	if network, isNetwork := (Entry{Match: match}).network(); isNetwork {
		e, ok = l.networks[network]
	} else {
		e, ok = l.senders[match]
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

// listed returns the most specific entry that the message matches: an address,
// then the longest domain, then the smallest network.
func (p *Policy) listed(in *Input) (Entry, bool) {
	if len(p.Lists.senders) > 0 {
		from, sender := readAddress(in.From), readAddress(in.Sender)
		a, okA := p.Lists.sender(from, func() bool {
			// A second From can be put above the signed one, RFC 6376 section 8.15.
			return !in.SeveralFrom && proof.Read(p.AuthservID, in.AuthResults).Author(from.domain)
		})
		b, okB := p.Lists.sender(sender, func() bool { return proof.Read(p.AuthservID, in.AuthResults).Envelope(sender.domain) })
		if okB && (!okA || b.outranks(a)) {
			return b, true
		}
		if okA {
			return a, true
		}
	}
	return p.Lists.client(in.Client)
}

// outranks settles a message whose From and envelope sender match different
// entries. Between equally specific ones the milder wins.
func (e Entry) outranks(other Entry) bool {
	specificity := func(e Entry) int {
		if strings.Contains(e.Match, "@") {
			return domain.MaxLength
		}
		return strings.Count(e.Match, ".")
	}
	if a, b := specificity(e), specificity(other); a != b {
		return a > b
	}
	mildness := []List{Block, Allow, VIP}
	return slices.Index(mildness, e.List) > slices.Index(mildness, other.List)
}

func (l Lists) sender(a address, proven func() bool) (Entry, bool) {
	if a.domain == "" || len(a.domain) > domain.MaxLength {
		return Entry{}, false
	}
	find := func(name string) (Entry, bool) {
		e, ok := l.senders[name]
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

func (l Lists) client(addr netip.Addr) (Entry, bool) {
	for _, bits := range l.lengths {
		network, err := addr.Unmap().Prefix(bits)
		if e, ok := l.networks[network]; ok && err == nil {
			return e, true
		}
	}
	return Entry{}, false
}
