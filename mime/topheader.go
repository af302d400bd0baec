package mime

import (
	"cmp"
	"slices"
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

const defectNoHeader = "no-header"

// A topHeader collects the fields of the outermost header, less all that
// delivery adds or removes. Delivery adds on top, so what lies among the
// Received fields is limited from the bottom up, and the author's fields have
// their own limit: an added field never displaces one that was there.
type topHeader struct {
	prefix   string
	arriving bool

	received []rawField // the last few
	trace    []rawField // the last few others above a Received field
	fields   []rawField // the rest
	size     int        // of those in fields that a limit applies to
	count    int

	auth     authResults
	delivery Delivery

	serial   int
	lost     int  // the serial of the last field that a limit kept out
	subjects int  // that were tested for being a mere tag
	hops     int  // as our verdict has it, or -1
	own      bool // a field that only the author writes has come
	closed   bool // our verdict has come below the author's fields
}

type rawField struct {
	Header
	serial int
}

func (h *topHeader) empty() bool { return len(h.fields) == 0 }

// needs returns how many bytes of a field to parse. Signatures and the like are
// most of a header today, and none of them is kept.
func (h *topHeader) needs(name []byte) int {
	var buf [32]byte
	n := copy(buf[:], name)
	for i, c := range buf[:n] {
		buf[i] = lower(c)
	}
	switch start := string(buf[:n]); {
	case start == "authentication-results", start == "delivered-to", start == "x-original-to",
		len(name) == len(h.prefix)+len("verdict") && strings.EqualFold(string(name), h.prefix+"verdict"):
		return maxRawField
	case start == "dkim-signature":
		return len("dkim-signature: v=1") // it matters only that there is one
	case addedOnDelivery(start):
		return 0
	default:
		return min(len(name)+len(": ")+valueLimit(start), maxRawField)
	}
}

func valueLimit(name string) int {
	switch {
	case name == "received":
		return maxValue / 2
	case strings.HasPrefix(name, "x-"):
		return maxValue / 4 // the long ones are opaque
	}
	return maxValue
}

// add takes a field. An essential one is kept whatever the limits.
func (h *topHeader) add(name, value string, essential bool) {
	if h.ours(name, value) || addedOnDelivery(name) {
		h.noteDelivery(name, value)
		return
	}
	h.serial++
	switch {
	case name == "received":
		h.addReceived(value)
		return
	case essential:
		h.own = true
	case h.closed:
		return
	default:
		value = value[:min(len(value), valueLimit(name))]
		if h.count == maxFields || h.size+len(name)+len(value) > maxFieldBytes {
			h.lost = h.serial
			return
		}
		h.count++
		h.size += len(name) + len(value)
	}
	h.fields = append(h.fields, rawField{Header{name, value}, h.serial})
}

func (h *topHeader) addReceived(value string) {
	// One more than is kept, to know where the kept ones start.
	if len(h.received) > maxReceived {
		h.received = slices.Delete(h.received, 0, 1)
	}
	h.received = append(h.received, rawField{Header{"received", value[:min(len(value), valueLimit("received"))]}, h.serial})
	if h.own || h.empty() {
		return
	}
	h.trace = append(h.trace, h.fields...)
	h.fields, h.size, h.count = h.fields[:0], 0, 0
	for i, size := len(h.trace)-1, 0; i >= 0; i-- {
		if size += len(h.trace[i].Name) + len(h.trace[i].Value); size > maxFieldBytes/2 || len(h.trace)-i > maxFields/4 {
			h.lost = max(h.lost, h.trace[i].serial)
			h.trace = slices.Delete(h.trace, 0, i+1)
			return
		}
	}
}

// settle drops the Received fields that do not count, and what lies above
// them, once the header has ended.
func (h *topHeader) settle(n *notes) {
	keep := len(h.received)
	if h.hops >= 0 {
		keep = min(keep, h.hops)
		h.hops, h.arriving = -1, true
	}
	if keep > maxReceived {
		keep = maxReceived
		n.limits.add(limitHeaders)
	}
	if surplus := len(h.received) - keep; surplus > 0 {
		start := h.received[surplus-1].serial
		h.received = h.received[surplus:]
		h.trace = slices.DeleteFunc(h.trace, func(f rawField) bool { return f.serial < start })
		if h.lost < start && (h.empty() || h.lost < h.fields[0].serial) {
			h.lost = 0
		}
	}
}

// decode returns the fields that the message had on arrival, top first.
func (h *topHeader) decode(cs charsets, subjectTag string, n *notes) ([]Header, identifying) {
	if h.settle(n); h.lost > 0 {
		n.limits.add(limitHeaders)
	}
	if !h.own && len(h.received) == 0 {
		n.defects.add(defectNoHeader)
	}
	all := slices.Concat(h.received, h.trace, h.fields)
	slices.SortFunc(all, func(a, b rawField) int { return cmp.Compare(a.serial, b.serial) })
	headers := slices.Grow([]Header(nil), len(all))
	decode := func(cs *charsets, f rawField) string {
		value := cs.decodeHeader(f.Value)
		if f.Name == "subject" {
			value = stripTags(value, subjectTag)
		}
		return textbuf.Clip(value, maxValue)
	}
	for _, f := range all {
		headers = append(headers, Header{f.Name, decode(&cs, f)})
	}
	var fields identifying
	for i, name := range identifyingNames {
		if at := slices.IndexFunc(all, func(f rawField) bool { return f.Name == name }); at >= 0 {
			fields[i] = decode(cs.forIdentity(), all[at])
		}
	}
	return headers, fields
}
