package mime

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bayesmilter/mime/htmltext"
)

const byteOrderMark = "\uFEFF"

// lookupCharset returns nil for a label that says nothing about 8-bit bytes.
func lookupCharset(label string) encoding.Encoding {
	switch label = strings.ToLower(label); label {
	case "", "us-ascii", "ascii", "ansi_x3.4-1968":
		return nil
	case "utf-8", "utf8":
		return unicode.UTF8
	case "euc-cn", "cp936", "ms936", "windows-936", "gb2312_charset":
		return simplifiedchinese.GB18030
	case "hz-gb-2312":
		return simplifiedchinese.HZGB2312
	}
	e, err := htmlindex.Get(label)
	if err != nil {
		e, _ = ianaindex.MIME.Encoding(label)
	}
	switch e {
	case simplifiedchinese.GBK: // mail labelled so has four-byte characters too
		return simplifiedchinese.GB18030
	case encoding.Replacement:
		return nil
	}
	return e
}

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
}

func (c charsets) decode(s, label string, n *notes) string {
	var e encoding.Encoding
	switch {
	case strings.HasPrefix(s, byteOrderMark):
		s, e = s[len(byteOrderMark):], unicode.UTF8
	case strings.HasPrefix(s, "\xff\xfe"), strings.HasPrefix(s, "\xfe\xff"):
		e = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case extendsASCII(label) && isASCII(s):
		return s
	default:
		e = lookupCharset(label)
	}
	if e == nil || e == unicode.UTF8 {
		if utf8.ValidString(s) {
			return s
		}
		if e == nil {
			n.defects.add("charset-missing")
		} else {
			n.defects.add("charset-wrong")
		}
		if e = unicode.UTF8; !damagedUTF8(s) {
			e = c.fallback
		}
	}
	// These decoders replace what they cannot read, and fail only at a cut end.
	text, _, _ := transform.Append(e.NewDecoder(), make([]byte, 0, len(s)*3/2+utf8.UTFMax), []byte(s))
	return string(text)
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
		if lookupCharset(label) != nil && !strings.Contains(label, "utf-16") {
			return label
		}
	}
	return ""
}
