package mime

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"bayesmilter/mime/htmltext"
	"bayesmilter/mime/internal/charset"
)

const byteOrderMark = "\uFEFF"

// extendsASCII reports whether 7-bit bytes mean themselves under the label.
func extendsASCII(label string) bool {
	if label == "" || label == "utf-8" {
		return true
	}
	for _, mark := range [...]string{"2022", "utf-16", "ucs", "unicode", "hz"} {
		if strings.Contains(label, mark) {
			return false
		}
	}
	return true
}

// charsets turns a message's bytes into text. Labels are in lower case.
type charsets struct {
	fallback encoding.Encoding
	body     string // the first text part's label, which raw headers share
	notes    *notes
	detector *detector // nil for the identity
}

// forIdentity returns the decoding that identities are made with. It knows only
// the standard labels and the fallback, so a better detector changes no identity.
func (c *charsets) forIdentity() *charsets {
	return &charsets{fallback: c.fallback, body: c.body}
}

func (c *charsets) defect(name string) {
	if c.notes != nil {
		c.notes.defects.add(name)
	}
}

func (c *charsets) decode(s, label string) string {
	lookup := charset.LookupStandard
	if c.detector != nil {
		if text, ok := charset.DecodeSevenBit(s, label); ok {
			return text
		}
		lookup = charset.Lookup
	}
	var e encoding.Encoding
	switch {
	case strings.HasPrefix(s, byteOrderMark):
		s, e = s[len(byteOrderMark):], unicode.UTF8
	case strings.HasPrefix(s, "\xff\xfe"), strings.HasPrefix(s, "\xfe\xff"):
		e = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case extendsASCII(label) && isASCII(s):
		return s
	default:
		e = lookup(label)
	}
	if e == nil || e == unicode.UTF8 {
		if utf8.ValidString(s) {
			return s
		}
		if e == nil {
			c.defect("charset-missing")
		} else {
			c.defect("charset-wrong")
		}
		if e = unicode.UTF8; !damagedUTF8(s) {
			e = c.detector.guess(s, c.fallback)
		}
	}
	return charset.Decode(s, e)
}

// A detector guesses charsets for one mail.
type detector struct {
	tries int
	found encoding.Encoding // the latest, which also serves for what is too short to tell
}

func (d *detector) guess(s string, fallback encoding.Encoding) encoding.Encoding {
	if d == nil {
		return fallback
	}
	if d.tries++; d.tries <= maxDetections {
		if e := charset.Detect(s); e != nil {
			d.found = e
			return e
		}
	}
	if d.found != nil {
		fallback = d.found
	}
	return charset.Fallback(s, fallback)
}

// damagedUTF8 reports whether s is UTF-8 but for a few bytes, such as a
// character cut in two or a footer in another charset.
func damagedUTF8(s string) bool {
	good, bad := 0, 0
	for _, r := range s {
		if r == utf8.RuneError {
			bad++
		} else if r >= utf8.RuneSelf {
			good++
		}
	}
	return good > 2*bad
}

func isASCII(s string) bool {
	for ; len(s) >= 8; s = s[8:] {
		if s[0]|s[1]|s[2]|s[3]|s[4]|s[5]|s[6]|s[7] >= utf8.RuneSelf {
			return false
		}
	}
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// metaCharset returns the label in a page's meta element, or "".
// charset.DetermineEncoding would give a guess that cannot be told from a label.
func metaCharset(markup string) string {
	for label := range htmltext.Charsets(markup) {
		// Markup that could be read this far is not in UTF-16.
		if charset.Lookup(label) != nil && !strings.Contains(label, "utf-16") {
			return label
		}
	}
	return ""
}
