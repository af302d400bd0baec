// Package domain spells host names in one way, and tells which part of one was
// registered, by the Public Suffix List.
package domain

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// MaxLength is how many bytes of a name the DNS can hold.
const MaxLength = 253

// ASCII returns a host's name as the DNS has it: in lower case, in Punycode and
// without a final dot. A name that IDNA refuses keeps its other characters.
// The other functions take names in this form.
func ASCII(host string) string {
	host = strings.ToLower(host)
	if len(host) <= utf8.UTFMax*MaxLength && strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		if ascii, err := idna.Lookup.ToASCII(host); err == nil {
			host = ascii
		}
	}
	return strings.TrimSuffix(host, ".")
}

// Unicode returns a host's name as a person sees it, or the name itself if its
// Punycode is not valid.
func Unicode(host string) string {
	if len(host) <= MaxLength && strings.Contains(host, "xn--") {
		if shown, err := idna.Lookup.ToUnicode(host); err == nil {
			return shown
		}
	}
	return host
}

// OfAddress returns the host of a mail address, or "" if it has none.
func OfAddress(address string) string {
	at := strings.LastIndexByte(address, '@')
	if at < 0 {
		return ""
	}
	return ASCII(address[at+1:])
}

// Registered returns the domain that a host belongs to: gmx.de for www.gmx.de,
// and shop.github.io for itself. A public suffix or an IP address is returned
// as it is.
func Registered(host string) string {
	place := &recent[maphash.String(seed, host)%uint64(len(recent))]
	if known := place.Load(); known != nil && known.host == host {
		return host[known.start:]
	}
	registered, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil || IsIP(host) {
		registered = host
	}
	if len(host) <= MaxLength {
		place.Store(&lookup{strings.Clone(host), len(host) - len(registered)})
	}
	return registered
}

// A lookup says where in a host its registered domain starts.
type lookup struct {
	host  string
	start int
}

// recent is a cache for [Registered]. A message names the same few hosts again
// and again, and a search of the list takes a microsecond.
var (
	recent [128]atomic.Pointer[lookup]
	seed   = maphash.MakeSeed()
)

// Suffix returns the public suffix that a host stands under, such as co.uk. If
// the list has none, that is its last label. An IP address has none.
func Suffix(host string) string {
	if IsIP(host) {
		return ""
	}
	suffix, _ := publicsuffix.PublicSuffix(host)
	return suffix
}

// HasListedSuffix reports whether a host is, or stands under, a suffix on the
// list. That tells shop.fr from a file name such as logo.png.
func HasListedSuffix(host string) bool {
	suffix, icann := publicsuffix.PublicSuffix(host)
	return !IsIP(host) && (icann || strings.Contains(suffix, "."))
}

// IsIP reports whether a host is an IP address: it is in brackets, or ends in a
// number, as no name does.
func IsIP(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	return strings.HasPrefix(host, "[") || last != "" && !strings.ContainsFunc(last, func(r rune) bool { return r < '0' || r > '9' })
}
