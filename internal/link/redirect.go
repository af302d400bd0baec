package link

import (
	"encoding/base64"
	"net/url"
	"strings"
)

// maxRedirects is how many addresses inside each other are followed.
const maxRedirects = 3

// target returns the host of the innermost address that a path and query carry.
func target(rest string) (host string) {
	for range maxRedirects {
		at := findInner(rest)
		if at < 0 {
			break
		}
		var l Link
		if l, rest = parseOrigin(decodeInner(rest[at:])); l.Host == "" {
			break
		}
		host = l.Host
	}
	return host
}

// innerStarts are the ways in which an address starts inside another: as it is,
// percent-encoded once or twice, or in base64.
var innerStarts = []string{"http:", "https:", "http%3a", "https%3a", "http%253a", "https%253a", "www.", "//", "%2f%2f", "ahr0c"}

// findInner returns where an address starts in a path and query, or -1.
func findInner(rest string) int {
	for i := 1; i < len(rest)-len("a.bc"); i++ {
		before := rest[i-1]
		if before != '=' && before != '/' && before != '?' {
			continue
		}
		for _, start := range innerStarts {
			if rest[i]|0x20 == start[0]|0x20 && len(rest)-i > len(start) && strings.EqualFold(rest[i:i+len(start)], start) &&
				(before == '=' || start[0] == 'h' || start[0] == 'a') {
				return i
			}
		}
	}
	return -1
}

func decodeInner(s string) string {
	s, _, _ = strings.Cut(s, "&")
	if strings.HasPrefix(s, "aHR0c") {
		decoded, _ := base64.RawURLEncoding.DecodeString(s[:len(s)-len(strings.TrimLeftFunc(s, isBase64))])
		return string(decoded)
	}
	for range 2 {
		if scheme, _, _ := split(s); scheme != "" && !strings.Contains(scheme, "%") && !strings.HasPrefix(s[len(scheme):], ":%") {
			break
		}
		// An address that was shortened may end in half an escape.
		if half := strings.LastIndexByte(s, '%'); half >= 0 && half > len(s)-len("%2f") {
			s = s[:half]
		}
		if decoded, err := url.PathUnescape(s); err == nil {
			s = decoded
		}
	}
	return s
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
		address = origin + "/?...=" + rest[at:min(len(rest), at+n)]
	}
	return strings.ToValidUTF8(address[:min(len(address), n)], "")
}
