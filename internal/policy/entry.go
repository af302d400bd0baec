package policy

import (
	"fmt"
	"net/netip"
	"strings"

	"bayesmilter/internal/domain"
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
	s := string(e.List) + " " + e.Match
	if e.Recipient != "" {
		s += " for " + e.Recipient
	}
	if e.Unverified {
		s += " (unverified)"
	}
	return s
}

// ParseMatch checks the address, domain or network of an entry, and returns the
// one spelling under which it is listed.
func ParseMatch(s string) (string, error) {
	s = strings.TrimSpace(s)
	if scheme, rest, _ := strings.Cut(s, ":"); strings.EqualFold(scheme, "mailto") {
		s, _, _ = strings.Cut(rest, "?")
	}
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

// An Objection says why an entry is refused or needs a second thought. It is a
// format and its arguments, so that it can be put into another language.
type Objection struct {
	Format string
	Args   []string
}

// Object returns an [Objection].
func Object(format string, args ...string) *Objection { return &Objection{format, args} }

func (o *Objection) Error() string {
	args := make([]any, len(o.Args))
	for i, arg := range o.Args {
		args[i] = arg
	}
	return fmt.Sprintf(o.Format, args...)
}

// Unverifiable is the format of the objection to an entry that could never
// match, because it asks for proof of the sender and no verifier is configured.
const Unverifiable = "anyone can forge %s as a sender: set authserv_id to the name in your DKIM or DMARC milter's Authentication-Results, or mark the entry unverified"

// CheckEntry returns the entry in its one spelling, or why it cannot be listed.
func (p *Policy) CheckEntry(e Entry) (Entry, error) {
	if e.List != Allow && e.List != Block && e.List != VIP {
		return Entry{}, Object("unknown list %q: use allow, block or vip", string(e.List))
	}
	var err error
	if e.Match, err = ParseMatch(e.Match); err != nil {
		return Entry{}, err
	}
	if e.Recipient != "" {
		if e.Recipient, err = ParseRecipient(e.Recipient); err != nil {
			return Entry{}, err
		}
	}
	if _, isNetwork := e.network(); isNetwork || e.List == Block {
		e.Unverified = false // there is nothing to verify
		return e, nil
	}
	if domain.Suffix(e.Match) == e.Match && domain.HasListedSuffix(e.Match) {
		return Entry{}, Object("anyone can get a domain under %s: list the sender's own domain", e.Match)
	}
	if e.needsProof() && p.AuthservID == "" {
		return Entry{}, Object(Unverifiable, e.Match)
	}
	return e, nil
}
