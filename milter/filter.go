// Package milter lets a [Filter] see the mail that passes through Postfix and
// mark, hold or refuse it. It knows the protocol and a connection's life, and
// nothing about spam.
//
// A message is streamed to the filter and never held in memory. If the filter
// fails or panics, the message is accepted and the failure is logged.
package milter

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"regexp"
	"strings"
)

// MaxRemovals is how many copies of one field are removed from a message.
// Postfix reads the header anew for each, so without a limit one mail could
// keep it busy for hours. If copies remain, added fields go above them.
const MaxRemovals = 5000

// A Filter is what a [Server] does with mail. It is called once the envelope
// of a message is known, from many goroutines at once. Nothing of it is tied
// to a connection, so new settings can take effect from the next message.
type Filter func(*Message) Scan

// A Scan is a filter's work on one message. The scan of an aborted message is
// dropped without notice.
type Scan struct {
	// Remove names the header fields that the sender must not supply. Every
	// copy up to [MaxRemovals] is removed, even if the scan then fails.
	Remove []string

	// Content receives the message in RFC 5322 form, piece by piece as it
	// arrives, or from a file if many large ones do. If it is nil, the content is discarded.
	Content io.Writer

	// Respond is called at the end of the message.
	Respond func() (Response, error)
}

// A Message is what is known about a mail apart from its content. The filter
// may keep it.
type Message struct {
	Client     netip.Addr // the zero Addr if the mail server does not know it
	Helo       string
	Login      string // the SASL name of an authenticated sender
	Sender     string // empty for a bounce
	Recipients []string

	// The other fields are complete only when [Scan.Respond] is called.

	QueueID     string
	Hops        int      // how many Received fields the message came with
	AuthCount   int      // and how many Authentication-Results
	AuthResults []string // the first Authentication-Results values, unfolded, top first
	Size        int64    // bytes of content
}

// A Response says what becomes of a message. The zero Response accepts it
// without the fields that [Scan.Remove] names.
type Response struct {
	Add        []Header // appended to the header
	SubjectTag string   // put before the subject, unless it is there already
	Quarantine bool     // put the message in the hold queue

	// Discard has the mail server accept the message and drop it.
	Discard bool

	// Reject, if not empty, is the SMTP reply that refuses the message, such
	// as "550 5.7.1 Refused as spam".
	Reject string
}

// A Header is a field to add. Both parts are printable ASCII.
type Header struct {
	Name, Value string
}

// Postfix turns a reply whose two codes disagree into a 451.
var replySyntax = regexp.MustCompile(`^(4\d\d 4|5\d\d 5)\.\d{1,3}\.\d{1,3}( [ -~]*)?$|^[45]\d\d [ -/:-~][ -~]*$`)

// check refuses a response that would damage the message or defer it by
// accident.
func (d *Response) check() error {
	if d.Reject != "" && !replySyntax.MatchString(d.Reject) {
		return fmt.Errorf("%q is not an SMTP reply that refuses mail", d.Reject)
	}
	for _, h := range d.Add {
		if h.Name == "" || strings.ContainsAny(h.Name, ": ") || !printable(h.Name) {
			return fmt.Errorf("%q is not a header name", h.Name)
		}
		if !printable(h.Value) {
			return errors.New("the value of " + h.Name + " is not printable ASCII")
		}
	}
	return nil
}

func printable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
}
