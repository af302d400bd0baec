package mime

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

// A transfer undoes a part's Content-Transfer-Encoding, a line at a time. Like
// a mail client it never gives up: it skips or keeps what it cannot decode.
// The standard library's readers stop at junk, inner padding and long lines.
type transfer struct {
	encoding transferEncoding
	base64   base64Decoder
	carry    []byte // an escape cut by the end of a piece
	buf      []byte
}

type transferEncoding uint8

const (
	unencoded transferEncoding = iota
	quotedPrintable
	base64Encoded
)

func encodingOf(name string) transferEncoding {
	switch name {
	case "quoted-printable":
		return quotedPrintable
	case "base64":
		return base64Encoded
	}
	return unencoded
}

// decode returns the line's bytes, valid until the next call, and whether a
// line break follows them.
func (t *transfer) decode(l line) (text []byte, newline bool) {
	switch t.encoding {
	case base64Encoded:
		t.buf = t.base64.decode(t.buf[:0], l.text)
		return t.buf, false
	case quotedPrintable:
		return t.decodeQuoted(l)
	}
	return l.text, l.last
}

func (t *transfer) decodeQuoted(l line) (text []byte, newline bool) {
	text, newline = l.text, l.last
	if len(t.carry) > 0 {
		text, t.carry = append(t.carry, text...), nil
	}
	if l.last {
		// A line that ends in "==" is a ruler that nobody encoded.
		end := textbuf.TrimRight(text)
		if n := len(end); n > 0 && end[n-1] == '=' && (n == 1 || end[n-2] != '=') {
			text, newline = end[:n-1], false
		}
	} else if i := bytes.IndexByte(text[len(text)-2:], '='); i >= 0 {
		cut := len(text) - 2 + i
		text, t.carry = text[:cut], bytes.Clone(text[cut:])
	}
	if bytes.IndexByte(text, '=') < 0 {
		return text, newline
	}
	t.buf = unquote(t.buf[:0], text)
	return t.buf, newline
}

// unquote appends src with each "=XX" decoded.
func unquote(dst, src []byte) []byte {
	for {
		i := bytes.IndexByte(src, '=')
		if i < 0 || i+2 >= len(src) {
			return append(dst, src...)
		}
		dst, src = append(dst, src[:i+1]...), src[i+1:]
		if _, err := hex.Decode(dst[len(dst)-1:], src[:2]); err == nil { // over the "="
			src = src[2:]
		}
	}
}

const notDigit = 0xff

var base64Values = func() (values [256]byte) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for c := range values {
		values[c] = byte(strings.IndexByte(digits, byte(c))) // notDigit is -1
	}
	return values
}()

// A base64Decoder skips junk, and starts afresh after padding.
type base64Decoder struct {
	bits   uint32
	count  uint8 // of the bits not yet written
	padded bool
	junk   bool // something was skipped, or followed the padding
}

func (d *base64Decoder) decode(dst, src []byte) []byte {
	if d.count == 0 && !d.padded && len(src)%4 == 0 && len(src) > 0 && src[len(src)-1] != '=' {
		// With room to spare, the library takes its quick way to the end of the line.
		dst = slices.Grow(dst, len(src))
		if n, err := base64.StdEncoding.Decode(dst[len(dst):cap(dst)], src); err == nil && n == len(src)/4*3 {
			return dst[:len(dst)+n]
		}
	}
	for _, c := range src {
		switch value := base64Values[c]; {
		case value != notDigit:
			d.junk = d.junk || d.padded
			d.padded = false
			d.bits = d.bits<<6 | uint32(value)
			if d.count += 6; d.count >= 8 {
				d.count -= 8
				dst = append(dst, byte(d.bits>>d.count))
			}
		case c == '=':
			d.count, d.padded = 0, true
		case !textbuf.IsSpace(c):
			d.junk = true
		}
	}
	return dst
}

// isProse reports whether a line of a base64 part was never encoded, such as a
// mailing list's footer. Decoding it would garble the lines that follow.
func isProse(text []byte) bool {
	text = textbuf.Trim(text)
	if bytes.IndexByte(text, ' ') < 0 && bytes.IndexByte(text, ':') < 0 && (len(text) == 0 || text[0] < 0x80) {
		return false
	}
	// Base64 with junk in it still has long runs of digits, or even groups.
	run, longest, even := 0, 0, true
	for _, c := range text {
		if base64Values[c] != notDigit || c == '=' {
			run++
			longest = max(longest, run)
		} else {
			run, even = 0, even && run%4 == 0
		}
	}
	if longest >= 24 && !bytes.Contains(text, []byte("://")) {
		return false
	}
	if longest == 0 || !even || run%4 != 0 {
		// Junk between uneven groups: it is text only if it decodes to text.
		var d base64Decoder
		decoded := d.decode(nil, text)
		return len(decoded) < 6 || bytes.ContainsFunc(decoded, func(r rune) bool { return r == 0xfffd || r < '\t' || r > '\r' && r < ' ' })
	}
	return false
}
