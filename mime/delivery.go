package mime

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// A topHeader collects the fields of the outermost header, less all that
// delivery adds or removes. What it leaves out never counts towards a limit.
type topHeader struct {
	prefix   string
	arriving bool

	fields   []rawField // all but Received
	received []rawField // the last few
	size     int        // of the fields that a limit applies to
	count    int
	serial   int
	subjects int
	seen     int  // Received fields in all
	hops     int  // as our verdict has it, or -1
	scored   bool // our score header has come
	own      bool // a field that only the author writes has come
	full     bool
}

type rawField struct {
	Header
	serial int
}

func (h *topHeader) empty() bool { return len(h.fields) == 0 }

// add takes a field. An essential one is kept whatever the limits.
func (h *topHeader) add(name, value []byte, essential bool) {
	if h.ours(name, value) || addedOnDelivery(name) {
		return
	}
	h.serial++
	if string(name) == "received" {
		if h.seen++; len(h.received) == maxReceived {
			h.received = slices.Delete(h.received, 0, 1)
		}
		h.received = append(h.received, rawField{Header{"received", string(value[:min(len(value), maxValue/2)])}, h.serial})
		return
	}
	if essential {
		h.own = true
	} else {
		most := maxValue
		if bytes.HasPrefix(name, []byte("x-")) {
			most /= 4 // the long ones are opaque
		}
		value = value[:min(len(value), most)]
		if h.count == maxFields || h.size+len(name)+len(value) > maxFieldBytes {
			h.full = true
			return
		}
		h.count++
		h.size += len(name) + len(value)
	}
	if h.fields == nil {
		h.fields = make([]rawField, 0, 24)
	}
	both := string(name) + string(value)
	h.fields = append(h.fields, rawField{Header{both[:len(name)], both[len(name):]}, h.serial})
}

// ours reports whether the filter writes this field. In a delivered copy ours
// were put on top, so whatever lies above them came later, and is dropped.
func (h *topHeader) ours(name, value []byte) bool {
	if len(name) < len(h.prefix) || string(name[:len(h.prefix)]) != h.prefix {
		return false
	}
	switch string(name[len(h.prefix):]) {
	case "status", "level", "flag":
	case "score":
		// Other filters write a score too: it is ours just below the verdict.
		if h.hops >= 0 && !h.scored {
			h.dropLater()
		}
		h.scored = true
	case "verdict":
		if hops, ok := verdictHops(string(value)); ok && !h.arriving && h.hops < 0 {
			h.hops = hops
			h.dropLater()
		}
	default:
		return false
	}
	return true
}

func (h *topHeader) dropLater() {
	if !h.own {
		h.fields, h.size, h.count, h.full = h.fields[:0], 0, 0, false
	}
}

func verdictHops(verdict string) (int, bool) {
	for pair := range strings.SplitSeq(verdict, ";") {
		if value, ok := strings.CutPrefix(trim(pair), "hops="); ok {
			n, err := strconv.Atoi(value)
			return n, err == nil && n >= 0
		}
	}
	return 0, false
}

// addedOnDelivery reports whether a field of this name may be in one copy of a
// message and not in another, wherever in the header it stands.
func addedOnDelivery(name []byte) bool {
	switch string(name) {
	case "return-path", "bcc", "resent-bcc", "content-length", // Postfix drops these
		"delivered-to", "x-original-to", "x-mailbox-line", "envelope-to", "delivery-date", "x-delivered-to",
		"authentication-results", "received-spf", "dkim-signature", "dkim-filter", "dmarc-filter", // other milters
		"x-spam", "x-bogosity", "x-greylist", "x-scanned-by",
		"status", "x-status", "x-keywords", "x-uid", "x-uidl", "x-imap", "x-imapbase", "lines", // mailboxes
		"x-account-key", "x-gmail-labels", "x-gm-thrid", "x-label", "x-tuid":
		return true
	}
	if name[0] != 'x' {
		return bytes.HasPrefix(name, []byte("arc-"))
	}
	for _, prefix := range [...]string{
		defaultPrefix, "x-spamd-", "x-rspamd-", "x-dspam-", "x-virus-", "x-amavis-",
		"x-envelope-", "x-sieve", "x-mozilla-", "x-evolution",
	} {
		if len(name) >= len(prefix) && string(name[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

// closeHops settles which Received fields count, once the header has ended.
func (h *topHeader) closeHops() {
	if h.hops >= 0 {
		h.seen = min(h.seen, h.hops)
		h.received = h.received[max(0, len(h.received)-h.seen):]
		h.hops, h.arriving = -1, true
	}
}

const defectNoHeader = "no-header"

// decode returns the fields that the message had on arrival, top first.
func (h *topHeader) decode(cs charsets, subjectTag string, n *notes) []Header {
	h.closeHops()
	if h.full || h.seen > maxReceived {
		n.limits.add(limitHeaders)
	}
	received := h.received
	headers := make([]Header, 0, len(h.fields)+len(received))
	for fields := h.fields; len(fields)+len(received) > 0; {
		var f Header
		if len(fields) == 0 || len(received) > 0 && received[0].serial < fields[0].serial {
			f, received = received[0].Header, received[1:]
		} else {
			f, fields = fields[0].Header, fields[1:]
		}
		f.Value = cs.decodeHeader(f.Value, n)
		if f.Name == "subject" {
			if f.Value = stripTags(f.Value, subjectTag); f.Value == "" {
				continue
			}
		}
		f.Value = clip(f.Value, maxValue)
		headers = append(headers, f)
	}
	if !h.own && len(received) == 0 {
		n.defects.add(defectNoHeader)
	}
	if len(headers) == 0 {
		return nil
	}
	return headers
}
