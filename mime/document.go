// Package mime reads a mail, however broken, into a [Document]: what a mail
// client would show, and the evidence that lies around it.
//
// The bytes pass once through these stages, and only text is held:
//
//   - a lineMender undoes what transport did to the lines;
//   - headerRepair and multipartRepair make them fit for go-message, which reads
//     the headers and walks the parts;
//   - the walker decodes each part, and opens the containers among them;
//   - a heldText keeps a text part until it ends, and package htmltext or a
//     charset turns it into content.
//
// Beside that, an identity hashes the message and a budget counts the work.
package mime

import (
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-message/mail"
)

// A Document is what was read from one message. All its strings are valid
// UTF-8, and its size is capped, whatever the size of the message.
type Document struct {
	// Identity is the same for every copy of the message, delivered or not.
	Identity [16]byte

	// Headers are decoded and unfolded, top first. Those that delivery adds
	// are left out, so a delivered copy reads as the message did on arrival.
	Headers []Header

	// AuthResults are the Authentication-Results values that the message
	// arrived with, top first, unfolded but not decoded. Anyone may have
	// written them.
	AuthResults []string
	AuthservID  string // the verifier that was believed where the message was read
	Unsigned    bool   // there is such a verifier, but no DKIM signature for it to check

	Subject string // without a spam tag
	Text    string // what a person sees, as far as the first 16 KB
	Hidden  string // text that markup keeps out of sight

	// Tail continues Text. Of a text too long to keep whole, it has passages
	// from the middle, and the end.
	Tail string

	// ReturnedID is the Message-ID, without brackets, of the first message or
	// header that this one encloses, as a bounce does.
	ReturnedID string

	Links       []Link
	Attachments []Attachment

	// Structure names, once each, what the message is built of, such as
	// "type:text/html", "charset:gb2312", "encoding:base64" or "tag:font".
	Structure []string

	Defects []string // how the message breaks the rules, such as "base64-junk"
	Limits  []string // the limits that cut the reading short, such as "text"

	GTUBE bool // the message holds the standard test string

	// Delivery is not encoded, and is no part of what is scored.
	Delivery Delivery
}

// A Delivery is what a copy from a mailbox says about how it got there. Its
// owner could have written any of it. It is empty for arriving mail.
type Delivery struct {
	DeliveredTo []string // the Delivered-To addresses in lower case, top first
	OriginalTo  []string // those of X-Original-To
	VerdictID   string   // from our verdict header
}

// A Header is one header field. Name is in lower case.
type Header struct {
	Name, Value string
}

// A Link is an address that markup points to.
type Link struct {
	URL   string
	Text  string // what the reader sees in its place
	Image bool   // the source of a picture rather than something to click
}

// An Attachment is a file that comes with the message, or any other part that
// is not the message's own text.
type Attachment struct {
	// Name is decoded but not folded, so it keeps its case and any
	// right-to-left override. A long one loses its middle.
	Name string
	Type string // media type, in lower case; "" for a file inside another

	Archived     bool // it lies inside a zip file
	PasswordForm bool // it is a page that asks for a password
}

// WholeText returns Text and Tail, so an offset into Text holds for it too.
func (d *Document) WholeText() string { return d.Text + d.Tail }

// Header returns the value of the first field with the given lower-case name,
// or "" if there is none.
func (d *Document) Header(name string) string {
	for _, h := range d.Headers {
		if h.Name == name {
			return h.Value
		}
	}
	return ""
}

// Date returns when the message says it was written, or the zero time.
func (d *Document) Date() time.Time {
	value := d.Header("date")
	var h mail.Header
	h.Set("Date", value)
	if t, err := h.Date(); err == nil {
		return t
	}
	// Some mailers leave out the zone or make one up. Hours matter little.
	if _, rest, ok := strings.Cut(value, ","); ok {
		value = rest
	}
	words := strings.Fields(value)
	for _, layout := range []string{"2 Jan 2006 15:4:5", "2 Jan 06 15:4:5", "2 Jan 2006 15:4", "Mon Jan 2 15:4:5 2006", "2006-1-2 15:4:5"} {
		n := min(len(words), strings.Count(layout, " ")+1)
		if t, err := time.Parse(layout, strings.Join(words[:n], " ")); err == nil {
			return t
		}
	}
	return time.Time{}
}

// Sender returns the From address in lower case, or "" if there is none. An
// address in the display name does not count.
func (d *Document) Sender() string {
	from := d.Header("from")
	// Decoding may have put anything into the name, but the address follows it.
	address, bracketed := from, false
	if i := strings.LastIndexByte(from, '<'); i >= 0 {
		address, _, _ = strings.Cut(from[i+1:], ">")
		bracketed = len(from) == i+len(address)+len("<>")
	}
	const separators = ` ,;"()`
	if !bracketed || strings.ContainsAny(address, separators) { // there may be comments or quotes
		if a, err := mail.ParseAddress(from); err == nil {
			return strings.ToLower(a.Address)
		}
	} else if at := strings.IndexByte(address, '@'); at > 0 && at < len(address)-1 {
		return strings.ToLower(address)
	}
	for word := range strings.FieldsFuncSeq(address, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if at := strings.IndexByte(word, '@'); at > 0 && at < len(word)-1 {
			return strings.ToLower(word)
		}
	}
	return ""
}

// SenderName returns the display name in From, or "" if there is none.
func (d *Document) SenderName() string {
	from := d.Header("from")
	if i := strings.LastIndexByte(from, '<'); i >= 0 {
		return strings.Trim(from[:i], ` "`)
	}
	// The old form: ann@example.org (Ann).
	_, comment, _ := strings.Cut(from, "(")
	return strings.TrimRight(comment, ") ")
}

// Empty reports whether what was read is not a mail at all: it has none of a
// mail's usual headers or, coming from FromText, no text.
func (d *Document) Empty() bool {
	return slices.Contains(d.Defects, defectNoHeader) || len(d.Headers) == 0 && d.Text == ""
}
