package milter

import (
	"io"
	"mime"
	"strings"
)

const (
	maxLine        = 998 // RFC 5322, section 2.1.1
	maxEncodedLine = 76  // RFC 2047, section 2
)

// tagSubject puts tag before a Subject value, whose own bytes stay as they are.
// It reports false if the subject begins with the tag already.
func tagSubject(subject, tag string) (string, bool) {
	tag = strings.TrimSpace(tag)
	subject = strings.TrimLeft(subject, " \t\r\n")
	encoded := mime.BEncoding.Encode("utf-8", tag)
	if tag == "" || hasTag(subject, tag, encoded) {
		return "", false
	}
	if subject == "" {
		return encoded, true
	}

	limit := maxLine
	if strings.HasPrefix(subject, "=?") {
		limit = maxEncodedLine
		if encoded != tag {
			// Readers drop the space between two encoded words.
			encoded += " =?utf-8?q?_?="
		}
	}
	firstLine, _, _ := strings.Cut(subject, "\n")
	if len("Subject: ")+len(encoded)+len(" ")+len(firstLine) > limit {
		return encoded + "\n " + subject, true
	}
	return encoded + " " + subject, true
}

func hasTag(subject, tag, encoded string) bool {
	if strings.HasPrefix(subject, encoded) {
		return true
	}
	// An ASCII tag reads the same in every charset that mail uses.
	decoder := mime.WordDecoder{CharsetReader: undecoded}
	decoded, err := decoder.DecodeHeader(unfold(subject))
	return err == nil && strings.HasPrefix(decoded, tag)
}

func undecoded(_ string, text io.Reader) (io.Reader, error) { return text, nil }
