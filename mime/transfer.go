package mime

import (
	"bytes"
	"slices"
	"sync"

	"github.com/segmentio/asm/base64"

	"bayesmilter/mime/internal/textbuf"
)

// A transfer undoes a part's Content-Transfer-Encoding. Like a mail client it
// never gives up: it skips or keeps what it cannot decode. The standard library's
// readers stop at junk, inner padding and long lines.
//
// The text that its methods return is valid until the next call.
type transfer struct {
	encoding transferEncoding
	base64   base64Decoder
	uneven   bool   // its base64 could not be decoded several lines at a time
	carry    []byte // an escape cut by the end of a piece
	*transferBuffers
}

type transferBuffers struct{ digits, text []byte }

var transferPool = sync.Pool{New: func() any { return new(transferBuffers) }}

func newTransfer(encoding transferEncoding) transfer {
	return transfer{encoding: encoding, transferBuffers: transferPool.Get().(*transferBuffers)}
}

func (t *transfer) release() { transferPool.Put(t.transferBuffers) }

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

// decode decodes a line, or a piece of one.
func (t *transfer) decode(l line) []byte {
	switch t.encoding {
	case base64Encoded:
		t.text = t.base64.decode(t.text[:0], l.text)
		return t.text
	case quotedPrintable:
		text := l.withEnding()
		if len(t.carry) > 0 {
			text, t.carry = append(t.carry, text...), nil
		}
		if cut := len(text) - 2; !l.last {
			if i := bytes.IndexByte(text[cut:], '='); i >= 0 {
				text, t.carry = text[:cut+i], bytes.Clone(text[cut+i:])
			}
		}
		t.text = unquote(t.text[:0], text)
		return t.text
	}
	return l.withEnding()
}

// decodeLines decodes the whole lines that b starts with, and returns their size.
// It stops before a line that a mailbox may have quoted, and of base64 takes only
// lines of nothing but digits.
func (t *transfer) decodeLines(b []byte) (text []byte, size int) {
	if t.encoding != base64Encoded {
		lines := linesBefore(b, "From ")
		if t.encoding == quotedPrintable {
			t.text = unquote(t.text[:0], lines)
			return t.text, len(lines)
		}
		return lines, len(lines)
	}
	if t.uneven || t.base64.padded {
		return nil, 0
	}
	lines := linesBefore(b, "=")
	digits := t.digits[:0]
	for rest, width := lines, 0; len(rest) > 0; rest = rest[width+1:] {
		if width == 0 || width >= len(rest) || rest[width] != '\n' { // few differ from the one before
			width = bytes.IndexByte(rest, '\n')
		}
		digits = append(digits, rest[:width]...)
	}
	text, ok := t.base64.decodeDigits(t.text[:0], digits)
	if t.digits, t.text, t.uneven = digits, text, !ok; t.uneven {
		return nil, 0
	}
	return text, len(lines)
}

// linesBefore returns the whole lines before the first that has the mark.
func linesBefore(b []byte, mark string) []byte {
	b, _, _ = bytes.Cut(b, []byte(mark))
	return b[:bytes.LastIndexByte(b, '\n')+1]
}

// unquote appends src with each "=XX" decoded, and without soft line breaks.
func unquote(dst, src []byte) []byte {
	for at := 0; ; {
		i := bytes.IndexByte(src[at:], '=')
		if i < 0 {
			return append(dst, src[at:]...)
		}
		dst, at = append(dst, src[at:at+i+1]...), at+i+1
		if at+1 < len(src) && hexValues[src[at]]|hexValues[src[at+1]] != notDigit {
			dst[len(dst)-1], at = hexValues[src[at]]<<4|hexValues[src[at+1]], at+2
			continue
		}
		end := at
		for end < len(src) && src[end] != '\n' && textbuf.IsSpace(src[end]) {
			end++
		}
		// A line that ends in "==" is a ruler that nobody encoded.
		if end < len(src) && src[end] == '\n' && (at == 1 || src[at-2] != '=') {
			dst, at = dst[:len(dst)-1], end+1
		}
	}
}

const notDigit = 0xff

var (
	base64Values = digitValues("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
	hexValues    = digitValues("0123456789ABCDEF", "0123456789abcdef")
)

func digitValues(alphabets ...string) (values [256]byte) {
	for c := range values {
		values[c] = notDigit
	}
	for _, digits := range alphabets {
		for value, c := range digits {
			values[c] = byte(value)
		}
	}
	return values
}

// A base64Decoder skips junk, and starts afresh after padding.
type base64Decoder struct {
	bits   uint32
	count  uint8 // of the bits not yet written
	padded bool
	junk   bool // something was skipped, or followed the padding
}

// decodeDigits appends what src stands for, if it is whole groups of digits.
func (d *base64Decoder) decodeDigits(dst, src []byte) (_ []byte, ok bool) {
	if d.count != 0 || d.padded || len(src)%4 != 0 {
		return dst, false
	}
	dst = slices.Grow(dst, len(src)) // the library writes past the end of what it decodes
	if n, err := base64.StdEncoding.Decode(dst[len(dst):cap(dst)], src); err == nil && n == len(src)/4*3 {
		return dst[:len(dst)+n], true
	}
	return dst, false
}

func (d *base64Decoder) decode(dst, src []byte) []byte {
	dst, ok := d.decodeDigits(dst, src)
	if ok {
		return dst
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
