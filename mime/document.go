// Package mime reads a mail, however broken, into a [Document]: what a mail
// client would show, and the evidence that lies around it.
package mime

import (
	"net/mail"
	"strings"
	"time"
)

// A Document is what was read from one message. All its strings are valid
// UTF-8, and its size is capped, whatever the size of the message.
type Document struct {
	// Identity is the same for every copy of the message, delivered or not.
	Identity [16]byte

	// Headers are decoded and unfolded, top first. Those that delivery adds
	// are left out, so a delivered copy reads as the message did on arrival.
	Headers []Header

	Subject string // without a spam tag
	Text    string // what a person sees
	Hidden  string // text that markup keeps out of sight

	Links       []Link
	Attachments []Attachment

	// Structure names, once each, what the message is built of, such as
	// "type:text/html", "charset:gb2312", "encoding:base64" or "tag:font".
	Structure []string

	Defects []string // how the message breaks the rules, such as "base64-junk"
	Limits  []string // the limits that cut the reading short, such as "text"

	GTUBE bool // the message holds the standard test string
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

// An Attachment is a part that was not read as text.
type Attachment struct {
	Name string
	Type string // media type, in lower case
}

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
	t, _ := mail.ParseDate(d.Header("date"))
	return t
}

// Sender returns the From address in lower case, or "" if there is none.
func (d *Document) Sender() string {
	a, err := mail.ParseAddress(d.Header("from"))
	if err != nil {
		return ""
	}
	return strings.ToLower(a.Address)
}

// Empty reports whether what was read is not a mail at all.
func (d *Document) Empty() bool {
	return len(d.Headers) == 0 && d.Text == "" && len(d.Links) == 0
}
