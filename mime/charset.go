package mime

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"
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

// isUTF16 tells by the byte order mark.
func isUTF16[T string | []byte](s T) bool {
	return len(s) >= 2 && (string(s[:2]) == "\xff\xfe" || string(s[:2]) == "\xfe\xff")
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
	case isUTF16(s):
		e = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case extendsASCII(label) && ascii.ValidString(s):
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

// decodeBody is decode for text that is long enough to show its label false.
func (c *charsets) decodeBody(s, label string) string {
	text := c.decode(s, label)
	if text == s || !extendsASCII(label) || ascii.ValidString(s) || strings.HasPrefix(s, byteOrderMark) || isUTF16(s) {
		return text
	}
	stated := charset.Lookup(label)
	if stated == nil || stated == unicode.UTF8 {
		return text
	}
	actual, suspect := charset.Relabel(s, text, stated)
	if suspect {
		actual = c.detector.detect(s)
	}
	if actual == nil || actual == stated {
		return text
	}
	c.defect("charset-wrong")
	return charset.Decode(s, actual)
}

// A detector guesses charsets for one mail.
type detector struct {
	tries int
	found encoding.Encoding // the latest, which also serves for what is too short to tell
}

// detect returns nil if it cannot tell, or has been asked too often.
func (d *detector) detect(s string) encoding.Encoding {
	if d.tries++; d.tries > maxDetections {
		return nil
	}
	e := charset.Detect(s)
	d.found = cmp.Or(e, d.found)
	return e
}

func (d *detector) guess(s string, fallback encoding.Encoding) encoding.Encoding {
	if d == nil {
		return fallback
	}
	if e := d.detect(s); e != nil {
		return e
	}
	return charset.Fallback(s, cmp.Or(d.found, fallback))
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
