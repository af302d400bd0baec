package corpus

import (
	"bytes"
	"iter"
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

// fields yields the name and value of each field above the first empty line.
// A folded value keeps its line breaks.
func fields(message []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for len(message) > 0 {
			end := 0
			for line := range bytes.Lines(message) {
				if end == 0 && isBlank(line) {
					return
				}
				if end > 0 && line[0] != ' ' && line[0] != '\t' {
					break
				}
				end += len(line)
			}
			if name, value, ok := cutField(message[:end]); ok && !yield(name, bytes.TrimSpace(value)) {
				return
			}
			message = message[end:]
		}
	}
}

// headerOf returns a message as far as its first empty line.
func headerOf(message []byte) []byte {
	end := 0
	for line := range bytes.Lines(message) {
		if end += len(line); isBlank(line) {
			break
		}
	}
	return message[:end]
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
