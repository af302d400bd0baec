package classify

import (
	"strings"

	"bayesmilter/internal/domain"
	"bayesmilter/internal/link"
	"bayesmilter/mime"
)

// addLinks adds where the markup points.
func (x *extractor) addLinks(links []mime.Link) {
	anchor, image := x.family("link"), x.family("image")
	for _, l := range links[:min(len(links), maxLinks)] {
		to := link.Parse(l.URL)
		if l.Image {
			x.addLink(image, to)
			continue
		}
		x.addLink(anchor, to)
		x.linked.note(to)
		if shown := link.Shown(l.Text); to.Host != "" && shown != "" && domain.Registered(shown) != domain.Registered(to.Host) {
			x.addNamed(anchor, "shows another address")
		}
	}
}

// addWrittenLinks adds the addresses that are written out in a text.
func (x *extractor) addWrittenLinks(f family, text string, tokens []token) {
	for i := 1; i < len(tokens); i++ {
		if tokens[i].kind == symbol && string(x.bytes(&tokens[i])) == "://" {
			to := link.ParseWritten(text[tokens[i-1].start:])
			x.addLink(f, to)
			x.linked.note(to)
		}
	}
}

// addLink adds the class of a link, its host, and the host that it redirects to.
func (x *extractor) addLink(f family, l link.Link) {
	if l.Host == "" {
		if l.Scheme != "" && len(l.Scheme) <= len("javascript") {
			x.addNamed(f, l.Scheme, ":")
		}
		return
	}
	if l.User {
		x.addNamed(f, "has a user name")
	}
	if l.Port {
		x.addNamed(f, "has a port")
	}
	if l.Query {
		x.addNamed(f, "has a query")
	}
	x.addHost(f, l.Host)
	if l.Target != "" && domain.Registered(l.Target) != domain.Registered(l.Host) {
		x.addNamed(f, "redirects")
		x.addHost(f, l.Target)
	}
}

func (x *extractor) addHost(f family, host string) {
	x.addNamed(f, host[max(0, len(host)-maxHostBytes):])
	if domain.IsIP(host) {
		x.addNamed(f, "is a number")
		return
	}
	x.addNamed(f, domain.Registered(host))
	x.addNamed(f, host[max(0, strings.LastIndexByte(host, '.')):])
}
