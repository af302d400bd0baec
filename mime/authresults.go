package mime

import (
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

const (
	maxAuthResults     = 16
	maxAuthResult      = 2 << 10 // bytes of one
	maxAuthResultBytes = 6 << 10 // of all
	maxLaterResults    = 16      // that filters after us may add
	maxDeliveries      = 8       // addresses of each kind
)

// authResults collects Authentication-Results fields. Verifiers add theirs on
// top, and our verdict says how many there were when the milter saw the
// message, so those of a delivered copy are counted from the bottom.
type authResults struct {
	top     []string // the first few
	count   int
	arrived int  // as our verdict has it
	stamped bool // our verdict has come
	signed  bool // there is a DKIM-Signature
}

func (a *authResults) add(value string) {
	if a.count++; a.count <= maxAuthResults+maxLaterResults {
		a.top = append(a.top, strings.Clone(textbuf.Clip(strings.ToValidUTF8(value, "\uFFFD"), maxAuthResult)))
	}
}

// onArrival returns the topmost of the values that the message arrived with.
func (a *authResults) onArrival() (values []string) {
	later, size := 0, 0
	if a.stamped {
		later = min(max(a.count-a.arrived, 0), len(a.top))
	}
	for _, value := range a.top[later:] {
		if size += len(value); size > maxAuthResultBytes || len(values) == maxAuthResults {
			break
		}
		values = append(values, value)
	}
	return values
}

// noteDelivery keeps what is needed of the fields that Headers leaves out.
func (h *topHeader) noteDelivery(name, value string) {
	switch {
	case name == "authentication-results" && !h.closed:
		h.auth.add(value)
	case name == "dkim-signature":
		h.auth.signed = true
	case h.arriving:
	case name == "delivered-to":
		h.delivery.DeliveredTo = appendAddress(h.delivery.DeliveredTo, value)
	case name == "x-original-to":
		h.delivery.OriginalTo = appendAddress(h.delivery.OriginalTo, value)
	}
}

func appendAddress(addresses []string, value string) []string {
	if len(addresses) == maxDeliveries || value == "" || len(value) > maxValue {
		return addresses
	}
	return append(addresses, strings.ToLower(strings.ToValidUTF8(strings.Trim(value, "<>"), "\uFFFD")))
}
