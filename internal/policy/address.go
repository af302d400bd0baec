package policy

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"bayesmilter/internal/domain"
)

// An address is a mail address in the one spelling that rules and lists are
// keyed by: lower case, unquoted, its domain in ASCII.
type address struct {
	full   string
	local  string
	domain string // "" in <> and <postmaster>
}

// readAddress accepts whatever an SMTP client or a From header may give.
func readAddress(s string) address {
	s = strings.TrimSpace(s)
	s = strings.TrimSuffix(strings.TrimPrefix(s, "<"), ">")
	if strings.HasPrefix(s, "@") { // a source route, RFC 5321 section 4.1.2
		_, s, _ = strings.Cut(s, ":")
	}
	s = strings.ToLower(s)
	at := strings.LastIndexByte(s, '@')
	if at < 0 {
		return address{full: s, local: s}
	}
	a := address{full: s, local: strings.Trim(s[:at], `"`), domain: domain.ASCII(s[at+1:])}
	if a.local != s[:at] || a.domain != s[at+1:] {
		a.full = a.local + "@" + a.domain
	}
	return a
}

// user returns the local part without its +extension.
func (a address) user() string {
	if i := strings.IndexByte(a.local, '+'); i > 0 {
		return a.local[:i]
	}
	return a.local
}

// mailbox returns the address without its +extension.
func (a address) mailbox() string {
	if user := a.user(); user != a.local {
		return user + a.full[len(a.local):]
	}
	return a.full
}

const maxAddress = 64 + 1 + domain.MaxLength

// parseMailName checks an address or a domain that an operator wrote, and
// returns its one spelling.
func parseMailName(written string) (string, error) {
	s := strings.TrimSpace(written)
	// Other filters spell "the whole domain" in these ways.
	if local, domain, _ := strings.Cut(s, "@"); (local == "" || local == "*") && domain != "" && !strings.Contains(domain, "@") {
		s = domain
	}
	if strings.Contains(s, "*") {
		return "", Object("%q: wildcards are not supported; write the domain alone, like example.org", written)
	}
	if !strings.Contains(s, "@") {
		if name := domain.ASCII(s); validDomain(name) {
			return name, nil
		}
		return "", Object("%q is not an address or a domain; write it like ann@example.org or example.org", written)
	}
	a := readAddress(s)
	odd := func(r rune) bool {
		return !unicode.IsGraphic(r) || unicode.IsSpace(r) || strings.ContainsRune(`<>@,;"`, r)
	}
	if strings.Count(s, "@") > 1 || a.local == "" || strings.ContainsFunc(a.local, odd) ||
		len(a.full) > maxAddress || !utf8.ValidString(s) || !validDomain(a.domain) {
		return "", Object("%q is not one address; write it like ann@example.org, without a name", written)
	}
	return a.full, nil
}

func validDomain(s string) bool {
	odd := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '_' }
	var last string
	for label := range strings.SplitSeq(s, ".") {
		if label == "" || strings.ContainsFunc(label, odd) {
			return false
		}
		last = label
	}
	return len(s) <= domain.MaxLength && strings.Trim(last, "0123456789") != ""
}

// ParseRecipient checks the address or domain that a [Rule] is for, and returns
// its key in [Policy.Recipients].
func ParseRecipient(s string) (string, error) {
	name, err := parseMailName(s)
	if err != nil {
		return "", err
	}
	if mailbox := readAddress(name).mailbox(); mailbox != name {
		return "", Object("%q: a mailbox has one rule for all its +extensions; write %s", s, mailbox)
	}
	return name, nil
}

// ParseNetwork reads an IP address or a network in CIDR form. Like Postfix, it
// takes brackets around the address and refuses bits beyond the prefix length.
func ParseNetwork(written string) (netip.Prefix, error) {
	s := strings.Replace(strings.TrimPrefix(strings.TrimSpace(written), "["), "]", "", 1)
	network, err := netip.ParsePrefix(s)
	if addr, addrErr := netip.ParseAddr(s); addrErr == nil {
		network, err = addr.Prefix(addr.BitLen())
	}
	if err != nil {
		return netip.Prefix{}, Object("%q is not a network; write it like 192.0.2.7, 192.0.2.0/24 or 2001:db8::/32", written)
	}
	if masked := network.Masked(); masked != network {
		return netip.Prefix{}, Object("%q has bits set beyond /%s; write %s for the network or %s for the host",
			written, strconv.Itoa(network.Bits()), masked.String(), network.Addr().String())
	}
	if network.Addr().Is4In6() {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
	}
	if network.Bits() == 0 {
		return netip.Prefix{}, Object("%s is every client there is; name a smaller network", network.String())
	}
	return network, nil
}
