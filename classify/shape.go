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
	plain  bool     // one has no TLS
}

func (l *linked) note(to link.Link) {
	if to.Host == "" || len(l.labels) == maxLinks {
		return
	}
	l.plain = l.plain || to.Scheme == "http"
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
	f, from := x.family("shape"), d.Header("from")
	host, name := domain.OfAddress(x.sender), strings.Trim(from[:max(0, strings.LastIndexByte(from, '<'))], `" `)
	label := labelOf(host)
	// Neither a placeholder nor a list that writes for its member has a shape.
	if host == "" || label == "example" || strings.Contains(name, " via ") {
		return
	}
	local := x.sender[:strings.LastIndexByte(x.sender, '@')]
	if looksRandom(local) {
		x.addNamed(f, "random local part")
	}
	if strings.ContainsFunc(name+d.Subject, isOrnamental) {
		x.addNamed(f, "ornamental letters")
	}
	if to := addressDomain(d.Header("to")); strings.Contains(to, ".") && labelOf(to) != label && !domain.IsPublicProvider(to) &&
		strings.Contains(strings.ToLower(name+d.Subject), to) {
		x.addNamed(f, "name or subject has the recipient's domain")
	}
	if to := d.Header("to"); to != "" && !strings.Contains(to, "@") {
		x.addNamed(f, "recipients undisclosed")
	}
	if reply := strings.ToLower(d.Header("reply-to")); domain.IsPublicProvider(addressDomain(reply)) && !strings.Contains(reply, x.sender) {
		x.addNamed(f, "replies go to another free mailbox")
	}
	fit := nameFit(name, local, label)
	if domain.IsPublicProvider(domain.Registered(host)) {
		x.addNamed(f, "free mailbox, ", fit)
		return
	}
	x.addNamed(f, "local part ", strings.Map(withoutDigits, strings.ToValidUTF8(local[:min(len(local), maxWordBytes)], "")))
	x.addDomainShape(f, host, label)

	named := either(bytes.Contains(text, []byte(label)) || bytes.Contains(text, []byte(bare(label))), "text names the domain", "text does not name the domain")
	links := "no links"
	if len(x.linked.labels) > 0 {
		links = either(slices.Contains(x.linked.labels, label), "a link to it", "no link to it")
	}
	x.addNamed(f, fit, ", ", named, ", ", links)
	x.addLinkShape(d.Links)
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

// addLinkShape adds what differs too much between kinds of good mail for the
// starter to have a view on it.
func (x *extractor) addLinkShape(links []mime.Link) {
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
}

// nameFit tells how a display name fits its address.
func nameFit(name, local, label string) string {
	local, label = bare(local), bare(label)
	switch letters := bare(name); {
	case name == "" || strings.Contains(name, "@") && strings.HasPrefix(letters, local):
		return "no name"
	case letters == "":
		return "name in another script"
	case sharesName(letters, label), abbreviates(label, name):
		return "name fits the domain"
	case abbreviates(local, name), slices.ContainsFunc(strings.Fields(name), func(part string) bool {
		return sharesName(bare(part), local) || sharesName(bare(part), label)
	}):
		return "name fits in part"
	}
	return "name fits nothing"
}

// abbreviates reports whether a short name is made of the starts of a long
// one's words, as rah is of R. A. Hart, and duncf of Duncan Fry.
func abbreviates(short, long string) bool {
	words := 0
	for word := range strings.FieldsSeq(long) {
		word, n := bare(word), 0
		for n < min(len(word), len(short)) && word[n] == short[n] {
			n++
		}
		short, words = short[n:], words+min(n, 1)
	}
	return words >= 2 && strings.Trim(short, "0123456789") == ""
}

// sharesName reports whether two bare names are of the same party, as
// theacmeshop and acme are, or acme and acmemail.
func sharesName(a, b string) bool {
	hasStart := func(whole, of string) bool {
		return len(of) > 1 && strings.Contains(whole, of[:min(len(of), sharedLetters)])
	}
	return hasStart(a, b) || len(a) > 2 && hasStart(b, a)
}

// looksRandom reports whether a name has more consonants in a row, or more
// changes from a digit to a letter, than a person would choose.
func looksRandom(name string) bool {
	run, changed := 0, 0
	for i := range len(name) {
		c := name[i]
		isLetter := c >= 'a' && c <= 'z'
		if run++; !isLetter || strings.IndexByte("aeiouy", c) >= 0 {
			run = 0
		}
		if isLetter && i > 0 && name[i-1] >= '0' && name[i-1] <= '9' {
			changed++
		}
		if run >= randomConsonants || changed >= randomChanges {
			return true
		}
	}
	return false
}

// isOrnamental reports whether r is a mathematical or an enclosed letter, as
// spammers use to get bold type where there is no markup.
func isOrnamental(r rune) bool { return r >= 0x1D400 && r <= 0x1D7FF || r >= 0x1F110 && r < 0x1F18A }

func withoutDigits(r rune) rune {
	if r >= '0' && r <= '9' {
		return '#'
	}
	return r
}

// bare returns the ASCII letters and digits of a text, in lower case.
func bare(text string) string {
	kept := make([]byte, 0, len(text))
	for i := range len(text) {
		if c := text[i]; c < 0x80 && (asciiKinds[c] == word || asciiKinds[c] == number) {
			kept = append(kept, c|0x20)
		}
	}
	return string(kept)
}
