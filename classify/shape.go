package classify

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"bayesmilter/internal/domain"
	"bayesmilter/internal/link"
	"bayesmilter/mime"
)

// The sender's shape tells a brand from its impostor even if neither has written
// before: whether the address fits the name, the text and the links.

// oldSuffixes are the top-level domains, other than countries', from before the
// cheap new ones.
var oldSuffixes = strings.Fields("com net org edu gov mil int example test")

// linked sums up where a message's links lead.
type linked struct {
	labels []string // of the registered domains
	last   string   // host, as most links repeat it

	plain, secure bool // one has no TLS; one has
}

func (l *linked) note(to link.Link) {
	if to.Host == "" || len(l.labels) == maxLinks {
		return
	}
	l.plain, l.secure = l.plain || to.Scheme == "http", l.secure || to.Scheme == "https"
	if to.Host == l.last {
		return
	}
	l.last = to.Host
	if label := labelOf(to.Host); !slices.Contains(l.labels, label) {
		l.labels = append(l.labels, label)
	}
}

// labelOf returns the name that was registered: acme for mail.acme.co.uk.
func labelOf(host string) string {
	label, _, _ := strings.Cut(domain.Registered(host), ".")
	return label
}

// addShape adds the shape of a sender whose message has the given text, folded
// and without its spaces.
func (x *extractor) addShape(d *mime.Document, text []byte) {
	f, name := x.family("shape"), d.SenderName()
	x.addLinkShape(f, d.Links)
	host := domain.OfAddress(x.sender)
	label := labelOf(host)
	if len(d.Headers) == 0 || label == "example" { // a bare text, or one under a placeholder
		return
	}
	x.addManner(f, d, name)
	// A list that writes for its member hides the member's address.
	if host == "" || strings.Contains(name, " via ") {
		return
	}
	local := x.sender[:strings.LastIndexByte(x.sender, '@')]
	if looksRandom(local) {
		x.addNamed(f, "random local part")
	}
	if shown := link.Shown(name); strings.Contains(shown, ".") && domain.HasListedSuffix(shown) && labelOf(shown) != label {
		x.addNamed(f, "name is another domain")
	}
	fit := nameFit(name, local, label)
	if fit != fitsDomain { // a service that writes in its own name may do so for a customer
		x.addWayBack(f, d)
	}
	if domain.IsPublicProvider(domain.Registered(host)) {
		x.addNamed(f, "free mailbox, ", fit)
		return
	}
	x.addDomainShape(f, host, label)

	inText := bytes.Contains(text, []byte(label)) || bytes.Contains(text, []byte(bare(label)))
	links, linksToIt := "no links", slices.Contains(x.linked.labels, label)
	if len(x.linked.labels) > 0 {
		links = either(linksToIt, "a link to it", "no link to it")
	}
	x.addNamed(f, fit)
	x.addNamed(f, either(inText, "text names the domain", "text does not name the domain"), ", ", links)
	if fit == fitsDomain && linksToIt {
		x.addNamed(f, "name and links agree with the domain")
	}
	// A firm that sends a page signs it with its name.
	if len(d.Links) > 0 && !inText && fit != fitsDomain {
		x.addNamed(f, "a page that never names its domain")
	}
}

func (x *extractor) addDomainShape(f family, host, label string) {
	if top := host[strings.LastIndexByte(host, '.')+1:]; len(top) > 2 && !slices.Contains(oldSuffixes, top) {
		x.addNamed(f, "new suffix")
	}
	x.addNamed(f, either(host == domain.Registered(host), "no", "a"), " subdomain")
	x.addNamed(f, "domain of ", rough(len(label)), " letters", either(strings.ContainsFunc(label, unicode.IsDigit), " and digits", ""))
	if looksRandom(host) {
		x.addNamed(f, "random host name")
	}
}

// addLinkShape adds how many places a message leads to, and how.
func (x *extractor) addLinkShape(shape family, links []mime.Link) {
	f := x.family("links")
	if n := len(x.linked.labels); n > 0 {
		x.addNamed(f, rough(n), " domains")
		x.addNamed(f, either(x.linked.plain, "one", "none"), " without TLS")
	}
	pictures := 0
	for _, l := range links {
		if l.Image {
			pictures++
		}
	}
	if pictures > 0 {
		x.addNamed(f, rough(pictures), " pictures")
	}
	if len(links) > pictures && x.linked.plain && !x.linked.secure {
		x.addNamed(shape, "a page without a secure link")
	}
}
