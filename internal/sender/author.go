package sender

import (
	"cmp"
	"slices"
	"strings"

	"bayesmilter/internal/domain"
	"bayesmilter/mime"
)

// An address is a mailbox in the one spelling that facts are kept under: in lower
// case, without its +extension, its host in ASCII. The zero value is none.
type address struct {
	mailbox string
	user    string
	host    string
	domain  string // the registered one
}

func readAddress(s string) address {
	s = strings.Trim(s, "<> \t")
	host := domain.OfAddress(s)
	if host == "" || len(host) > domain.MaxLength {
		return address{}
	}
	user := strings.ToLower(strings.Trim(s[:strings.LastIndexByte(s, '@')], `"`))
	if i := strings.IndexByte(user, '+'); i > 0 {
		user = user[:i]
	}
	return address{user + "@" + host, user, host, domain.Registered(host)}
}

// addressesIn returns the addresses in a header or a text, however it is written.
func addressesIn(text string) (found []address) {
	const most = 100
	apart := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`<>,;:"()[]?`, r) }
	for word := range strings.FieldsFuncSeq(text, apart) {
		if a := readAddress(strings.Trim(word, "'.")); a.user != "" && len(found) < most {
			found = append(found, a)
		}
	}
	return found
}

// firm returns what an address shares with its colleagues: its domain, unless
// anyone can have an address there.
func (a address) firm() string {
	if a.public() {
		return a.mailbox
	}
	return a.domain
}

func (a address) public() bool {
	return domain.IsPublicProvider(a.domain)
}

// webmail also takes in the many small providers, by their names.
func (a address) webmail() bool {
	label, _, _ := strings.Cut(a.domain, ".")
	return a.public() || strings.HasSuffix(label, "mail") || strings.HasSuffix(label, "box")
}

var withoutPunctuation = strings.NewReplacer("-", "", "_", "", ".", "")

// automated reports whether an address is by its name a program's.
func (a address) automated() bool {
	user := withoutPunctuation.Replace(a.user)
	return slices.ContainsFunc(automatedUsers, func(word string) bool { return strings.Contains(user, word) })
}

// listServer reports whether an address is by its host that of a discussion list.
func (a address) listServer() bool {
	first, _, _ := strings.Cut(a.host, ".")
	return listHosts[first] && !a.public()
}

// An author is who a message says that it is from.
type author struct {
	address
	name    string // as it is shown
	nameKey string // see [nameKey]
}

func authorOf(d *mime.Document) author {
	name := strings.Trim(d.SenderName(), "' ")
	return author{readAddress(d.Sender()), name, nameKey(name)}
}

// SeveralAuthors reports whether a message has a second From header, which can be
// put above a signed one (RFC 6376, section 8.15).
func SeveralAuthors(d *mime.Document) bool {
	first := slices.IndexFunc(d.Headers, isFrom)
	return first >= 0 && slices.ContainsFunc(d.Headers[first+1:], isFrom)
}

func isFrom(h mime.Header) bool { return h.Name == "from" }

func hasHeader(d *mime.Document, names ...string) bool {
	return slices.ContainsFunc(d.Headers, func(h mime.Header) bool { return slices.Contains(names, h.Name) })
}

// posted reports whether a message says that it came through a discussion list.
// A newsletter may have a List-Id too, but takes no posts.
func posted(d *mime.Document) bool {
	return hasHeader(d, "list-post", "mailing-list", "x-mailing-list", "x-beenthere", "x-mailman-version") ||
		hasHeader(d, "list-id") && (strings.EqualFold(d.Header("precedence"), "list") || !hasHeader(d, "list-unsubscribe"))
}

// messageIDs returns the IDs in a header's value, without their brackets.
func messageIDs(value string) (ids []string) {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r <= ' ' || r == '<' || r == '>' || r == ',' }) {
		if strings.Contains(word, "@") || strings.Contains(value, "<"+word+">") {
			ids = append(ids, word)
		}
	}
	return ids
}

func messageID(d *mime.Document) string { return cmp.Or(messageIDs(d.Header("message-id"))...) }

// cited returns the IDs of the messages that one answers, the nearest first.
func cited(d *mime.Document) []string {
	const most = 8
	ids := messageIDs(d.Header("references") + " " + d.Header("in-reply-to"))
	slices.Reverse(ids)
	ids = slices.Compact(ids)
	return ids[:min(len(ids), most)]
}

// isReport reports whether a message is built as a bounce, RFC 3464.
func isReport(d *mime.Document) bool {
	kind := strings.ToLower(d.Header("content-type"))
	return strings.HasPrefix(kind, "multipart/report") && strings.Contains(kind, "delivery-status")
}

// daemon reports whether an address is one that bounces come from.
func (a address) daemon() bool {
	return a.user == "" || a.user == "postmaster" || strings.Contains(a.user, "daemon")
}
