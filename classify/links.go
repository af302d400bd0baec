package classify

import (
	"cmp"
	"strings"

	"bayesmilter/mime"
)

const (
	maxLinks     = 24
	maxHostBytes = 64
)

// addLinks adds where the markup points.
func (x *extractor) addLinks(links []mime.Link) {
	link, image := x.family("link"), x.family("image")
	for _, l := range links[:min(len(links), maxLinks)] {
		if l.Image {
			x.addAddress(image, l.URL)
			continue
		}
		host := x.addAddress(link, l.URL)
		if shown, _ := splitAddress(l.Text); host != "" && shown != "" && domain(shown) != domain(host) {
			x.addNamed(link, "shows another address")
		}
	}
}

// addWrittenLinks adds the addresses that are written out in a text.
func (x *extractor) addWrittenLinks(f family, text string, tokens []token) {
	for i := 1; i < len(tokens); i++ {
		if tokens[i].kind == symbol && string(x.bytes(&tokens[i])) == "://" {
			address := text[tokens[i-1].start:]
			address = address[:min(len(address), 200)]
			if end := strings.IndexAny(address, " \n<>\"')"); end >= 0 {
				address = address[:end]
			}
			x.addAddress(f, address)
		}
	}
}

// addAddress adds the host and the class of an address, and returns the host.
func (x *extractor) addAddress(f family, address string) string {
	host, rest := splitAddress(address)
	if host == "" {
		if scheme, _, ok := strings.Cut(address, ":"); ok && len(scheme) <= len("javascript") {
			x.addNamed(f, strings.ToLower(scheme), ":")
		}
		return ""
	}
	if _, after, ok := strings.Cut(host, "@"); ok {
		x.addNamed(f, "has a user name")
		host = after
	}
	if strings.HasPrefix(rest, ":") {
		x.addNamed(f, "has a port")
	}
	if strings.Contains(rest, "?") {
		x.addNamed(f, "has a query")
	}
	x.addNamed(f, host)
	if strings.Trim(host, "0123456789.") == "" {
		x.addNamed(f, "is a number")
	} else {
		x.addNamed(f, domain(host))
		x.addNamed(f, host[max(0, strings.LastIndexByte(host, '.')):])
	}
	return host
}

// splitAddress returns the host of a web address, in lower case, or "" if it is
// none. net/url refuses the addresses that spammers write and browsers accept.
func splitAddress(address string) (host, rest string) {
	scheme, after, ok := strings.Cut(address, "://")
	switch {
	case ok && !strings.Contains(scheme, " "):
		address = after
	case !strings.HasPrefix(address, "www."):
		return "", ""
	}
	end := strings.IndexFunc(address, func(r rune) bool { return r > '~' || strings.ContainsRune(`/\?#:, `, r) })
	if end < 0 {
		end = len(address)
	}
	return strings.ToLower(strings.TrimRight(address[max(0, end-maxHostBytes):end], ".")), address[end:]
}

// domain returns the part of a host's name that was registered, near enough:
// two labels, or three under the likes of co.uk and com.cn.
func domain(host string) string {
	rest, top := cutLast(host)
	rest, second := cutLast(rest)
	if len(top) == 2 && len(second) <= 3 {
		rest, _ = cutLast(rest)
	}
	return cmp.Or(strings.TrimPrefix(host[len(rest):], "."), host)
}

func cutLast(host string) (rest, label string) {
	dot := strings.LastIndexByte(host, '.')
	return host[:max(dot, 0)], host[dot+1:]
}
