package corpus

import (
	"bytes"
	"iter"
	"strconv"
)

// whyNotMail tells a message from the other files that lie around in folders.
// It asks little: one field in the first paragraph that only mail has.
func whyNotMail(head []byte) string {
	head = bytes.TrimSpace(head)
	if len(head) == 0 {
		return skipEmpty
	}
	for name := range fields(head) {
		switch string(bytes.ToLower(name)) {
		case "from", "to", "subject", "date", "received", "return-path", "delivered-to",
			"message-id", "mime-version", "content-type":
			return ""
		}
	}
	return skipNotMail
}

// whyNotLive finds the entries of an mbox that no mail client shows. A message
// that was moved to another folder stays behind, flagged, until the mbox is
// compacted; it would be learned with the label that its owner took from it.
func whyNotLive(message []byte) string {
	if len(bytes.TrimSpace(message)) == 0 {
		return skipEmpty
	}
	const mozillaExpunged = 0x0008
	for name, value := range fields(message) {
		switch string(name) {
		case "X-IMAP":
			return skipInternal
		case "X-Status":
			if bytes.ContainsRune(value, 'D') && len(bytes.Trim(value, "ADFT")) == 0 {
				return SkipDeleted
			}
		case "X-Mozilla-Status":
			if flags, err := strconv.ParseUint(string(value), 16, 16); err == nil && flags&mozillaExpunged != 0 {
				return SkipDeleted
			}
		}
	}
	return ""
}

// fields yields the name and first line of each field above the first empty line.
func fields(message []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for line := range bytes.Lines(message) {
			if isBlank(line) {
				return
			}
			if name, value, ok := cutField(line); ok && !yield(name, bytes.TrimSpace(value)) {
				return
			}
		}
	}
}

// cutField splits a line that starts a header field (RFC 5322, 2.2).
func cutField(line []byte) (name, value []byte, ok bool) {
	for i, c := range line {
		if c == ':' {
			return line[:i], line[i+1:], i > 0
		}
		if c <= ' ' || c > '~' {
			break
		}
	}
	return nil, nil, false
}

func isBlank(line []byte) bool {
	return string(line) == "\n" || string(line) == "\r\n"
}
