package link

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"bayesmilter/internal/domain"
)

// maxInner is how many addresses inside an address are looked at.
const maxInner = 4

// target returns the host of the innermost address that the rest of a link
// carries. One in the link's own domain, such as a referrer, gives way to the next.
func target(outer, rest string) (host string) {
	after := "" // the parameters behind the address that is being followed
	for range maxInner {
		at := findInner(rest)
		if at < 0 && after != "" && (host == "" || domain.Registered(host) == domain.Registered(outer)) {
			rest, after = after, ""
			at = findInner(rest)
		}
		if at < 0 {
			break
		}
		inner, more, found := strings.Cut(rest[at:], "&")
		if found {
			after = more
		}
		var l Link
		if l, rest = parseOrigin(decodeInner(inner)); l.Host != "" {
			host = l.Host
		}
	}
	return host
}

// findInner returns where an address starts in the rest of a link, or -1.
func findInner(rest string) int {
	for i := 1; i < len(rest)-len("a.bc"); i++ {
		if before := rest[i-1]; opensValue[before] && startsAddress(rest[:i], rest[i:]) {
			return i
		}
	}
	return -1
}

var opensValue = byteSet{'=': true, '/': true, '?': true, '#': true, '*': true, '+': true, '_': true}

// The ways in which redirectors write "http": in base64, and so behind Bing's mark.
const (
	httpInBase64 = "aHR0c"
	bingMark     = "a1"
)

// startsAddress reports whether a value is an address, given what is before it.
func startsAddress(before, value string) bool {
	starts := func(prefix string) bool {
		return len(value) > len(prefix) && value[0]|0x20 == prefix[0]|0x20 && strings.EqualFold(value[:len(prefix)], prefix)
	}
	switch {
	case starts("http"):
		value = strings.TrimLeft(value[len("http"):], "sS")
		return starts(":") || starts("%3a") || starts("%253a") || starts("-3a")
	case starts(httpInBase64), starts(bingMark + httpInBase64), strings.HasSuffix(before, "/amp/s/"):
		return true
	}
	return strings.HasSuffix(before, "=") && (starts("www.") || starts("//") || starts("%2f%2f") || starts("%68") ||
		strings.HasSuffix(before, "url=") && !starts("/") && !starts("%2f"))
}

// proofpoint undoes the spelling of "https-3A__example.org_path".
var proofpoint = strings.NewReplacer("-", "%", "_", "/")

func decodeInner(s string) string {
	if digits := strings.TrimPrefix(s, bingMark); strings.HasPrefix(digits, httpInBase64) {
		decoded, _ := base64.RawURLEncoding.DecodeString(digits[:len(digits)-len(strings.TrimLeftFunc(digits, isBase64))])
		return string(decoded)
	}
	if strings.HasPrefix(s, "http-") || strings.HasPrefix(s, "https-") {
		s = proofpoint.Replace(s)
	}
	for range 2 {
		if _, _, rest := split(s); strings.Contains(s[:len(s)-len(rest)], "%") {
			s = unescape(s)
		}
	}
	return s
}

// unescape is url.PathUnescape, except that it keeps a bad escape, as servers do.
func unescape(s string) string {
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) {
			if decoded, err := hex.AppendDecode(out, []byte(s[i+1:i+3])); err == nil {
				out, i = decoded, i+2
				continue
			}
		}
		out = append(out, s[i])
	}
	return string(out)
}

func isBase64(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' || r == '_'
}

// Shorten cuts an address to at most n bytes, and keeps where it leads: a long
// user name or a long path before a redirect's target goes first.
func Shorten(address string, n int) string {
	if len(address) <= n {
		return address
	}
	scheme, authority, rest := split(address)
	origin := address[:len(address)-len(rest)]
	if at := strings.LastIndexByte(authority, '@'); len(origin) > n/2 && at >= 0 && scheme != "mailto" {
		origin = origin[:min(len(origin)-len(authority), len("https://"))] + "..." + authority[at:]
		address = origin + rest
	}
	if at := findInner(rest); at >= 0 && len(origin)+at > n/2 {
		address = origin + "/?...url=" + rest[at:min(len(rest), at+n)]
	}
	return strings.ToValidUTF8(address[:min(len(address), n)], "")
}
