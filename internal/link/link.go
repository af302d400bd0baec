// Package link tells where an address in a mail leads, by the rules that
// browsers follow (the WHATWG URL Standard). It never uses the network.
package link

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"bayesmilter/internal/domain"
)

// A Link is where an address leads.
type Link struct {
	Scheme string // in lower case; "" if the address has none
	Host   string // as domain.ASCII spells it; "" if it leads to none
	Target string // the host of an address inside this one, as a redirect has

	User  bool // a user name stands before the host
	Port  bool // other than the scheme's own
	Query bool
	IP    bool // the host is an IP address
}

// Parse resolves an address. Mail has no base address, so clients open "//host/"
// and a bare "www.example.com" on the web.
func Parse(address string) Link {
	l, rest := parseOrigin(Clean(address))
	if l.Host != "" {
		located, _, _ := strings.Cut(rest, "#")
		l.Query, l.Target = strings.Contains(located, "?"), target(l.Host, rest)
	}
	return l
}

// maxWritten is how many bytes of a written address are read.
const maxWritten = 1 << 10

// ParseWritten resolves the address that a plain text starts with. It ends at a
// space or punctuation, or where a script without spaces goes on after it.
func ParseWritten(text string) Link {
	text = text[:min(len(text), maxWritten)]
	// Punctuation is part of a user name, as in "http://bank.example,@evil.example".
	_, authority, rest := split(text)
	userEnd := 0
	if at := strings.IndexAny(authority, "@ \t\n"); at >= 0 && authority[at] == '@' && strings.HasSuffix(text[:len(text)-len(rest)-len(authority)], "//") {
		userEnd = len(text) - len(rest) - len(authority) + at
	}
	previous := ' '
	for i, r := range text {
		ends := r <= ' ' || r == '<' || r == '>' || r == '"' || i > userEnd && (r == '\'' || r == ')' || r == ',' || r == '|')
		if r >= utf8.RuneSelf {
			ends = !unicode.In(r, unicode.L, unicode.M) || isBase64(previous) && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
		}
		if ends {
			text = text[:i]
			break
		}
		previous = r
	}
	return Parse(strings.TrimRight(text, ".;:!?]*"))
}

// Clean drops the white space that browsers skip in an address.
func Clean(address string) string {
	if strings.IndexByte(address, '\n') >= 0 || strings.IndexByte(address, '\t') >= 0 || strings.IndexByte(address, '\r') >= 0 {
		address = skipped.Replace(address)
	}
	return strings.TrimFunc(address, func(r rune) bool { return r <= ' ' })
}

var skipped = strings.NewReplacer("\t", "", "\r", "", "\n", "")

// Shown returns the host that the text of a link displays, or "" if the text is
// no address.
func Shown(text string) string {
	word, more, _ := strings.Cut(strings.TrimLeft(text, " <[("), " ")
	word = strings.TrimRight(word, ">]),;!")
	spelledOut := strings.Contains(word, "://") || len(word) > 4 && strings.EqualFold(word[:4], "www.")
	if !strings.Contains(word, ".") || !spelledOut && (more != "" || strings.Contains(word, "@")) {
		return ""
	}
	l, _ := parseOrigin(word)
	return l.Host
}

// split cuts an address into its scheme, its authority and the rest.
func split(address string) (scheme, authority, rest string) {
	if i := endsScheme.index(address); i > 0 && address[i] == ':' {
		scheme, address = strings.ToLower(address[:i]), address[i+1:]
	}
	address = trimSlashes(address)
	if i := endsAuthority.index(address); i >= 0 {
		return scheme, address[:i], address[i:]
	}
	return scheme, address, ""
}

func trimSlashes(s string) string {
	for s != "" && (s[0] == '/' || s[0] == '\\') {
		s = s[1:]
	}
	return s
}

// A byteSet is what strings.IndexAny would build anew for each call.
type byteSet [256]bool

var (
	endsScheme    = byteSet{':': true, '/': true, '\\': true, '?': true, '#': true, '.': true, '@': true, ' ': true}
	endsAuthority = byteSet{'/': true, '\\': true, '?': true, '#': true}
)

func (set *byteSet) index(s string) int {
	for i := range len(s) {
		if set[s[i]] {
			return i
		}
	}
	return -1
}

// parseOrigin reads an address up to its path, which cannot change the host and
// is most of a tracking link.
func parseOrigin(address string) (l Link, rest string) {
	scheme, authority, rest := split(address)
	slashes := len(address) - len(trimSlashes(address))
	switch {
	case scheme == "http", scheme == "https", scheme == "ftp":
		l = resolve(scheme, authority)
	case scheme == "file" && strings.HasSuffix(strings.ReplaceAll(address[:len(address)-len(authority)-len(rest)], `\`, "/"), "://"):
		l = resolve("http", authority)
	case scheme != "", slashes == 1:
	case slashes > 1:
		l = resolve("http", authority)
	case strings.Contains(authority, ".") && !strings.ContainsAny(authority, "@ "):
		if l = resolve("http", authority); !isBareHost(l, authority) {
			l = Link{}
		}
	}
	l.Scheme = scheme
	return l, rest
}

// isBareHost tells a host that stands alone from a file name or a number.
func isBareHost(l Link, written string) bool {
	if l.IP {
		return strings.HasPrefix(written, l.Host)
	}
	reserved := []string{"example", "test", "invalid"} // RFC 2606
	return strings.Contains(l.Host, ".") && l.Host[0] != '.' &&
		(strings.HasPrefix(l.Host, "www.") || domain.HasListedSuffix(l.Host) || slices.Contains(reserved, domain.Suffix(l.Host)))
}

// maxAuthority bounds what the library is given, since Punycode takes quadratic
// time.
const maxAuthority = 4 << 10

func resolve(scheme, authority string) Link {
	if isPlainName(authority) {
		return Link{Host: strings.ToLower(authority)}
	}
	if at := strings.LastIndexByte(authority, '@'); at > 0 {
		authority = "user" + authority[at:]
	}
	if len(authority) > maxAuthority {
		return Link{}
	}
	u, err := whatwg.Parse(scheme + "://" + authority + "/")
	if err != nil || len(u.Hostname()) > domain.MaxLength+1 {
		return Link{}
	}
	host := strings.TrimRight(u.Hostname(), ".")
	return Link{Host: host, User: u.Username() != "", Port: u.Port() != "", IP: domain.IsIP(host)}
}

// isPlainName reports whether an authority is a name that resolves to itself,
// in lower case. Nearly all are, and the library takes microseconds to say so.
func isPlainName(s string) bool {
	for i := range len(s) {
		if c := s[i]; (c|0x20)-'a' >= 26 && c-'0' >= 10 && c != '.' && c != '-' && c != '_' {
			return false
		}
	}
	last := s[strings.LastIndexByte(s, '.')+1:]
	return len(s) <= domain.MaxLength && last != "" && last[0] >= 'A' && !strings.Contains(strings.ToLower(s), "xn--")
}
