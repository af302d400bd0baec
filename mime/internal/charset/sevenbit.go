package charset

import (
	"encoding/base64"
	"strings"

	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"
)

// DecodeSevenBit decodes the charsets that hide in ASCII and that Lookup has no
// decoder for: UTF-7 and ISO-2022-KR, and ISO-2022-JP without its label.
func DecodeSevenBit(s, label string) (text string, ok bool) {
	switch {
	case strings.HasSuffix(label, "utf-7"), strings.HasSuffix(label, "utf7"), strings.HasSuffix(label, "65000"):
		return decodeUTF7(s), true
	case strings.HasSuffix(label, "2022-kr"), strings.HasSuffix(label, "2022kr"), strings.HasSuffix(label, "50225"):
		return decodeISO2022KR(s), true
	case (label == "" || label == "us-ascii" || strings.Contains(label, "5022")) && strings.Contains(s, "\x1b$B"):
		return Decode(s, japanese.ISO2022JP), true
	}
	return "", false
}

// decodeUTF7 follows RFC 2152: base64 of UTF-16 runs from a plus sign to the
// first other character, which is dropped if it is a minus.
func decodeUTF7(s string) string {
	var out strings.Builder
	for {
		direct, shifted, found := strings.Cut(s, "+")
		if out.WriteString(direct); !found {
			return strings.ToValidUTF8(out.String(), "\uFFFD")
		}
		s = strings.TrimLeft(shifted, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
		digits := shifted[:len(shifted)-len(s)]
		if s = strings.TrimPrefix(s, "-"); digits == "" {
			out.WriteByte('+')
			continue
		}
		units, _ := base64.RawStdEncoding.DecodeString(digits) // an odd digit at the end is lost
		out.WriteString(Decode(string(units[:len(units)&^1]), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)))
	}
}

// decodeISO2022KR follows RFC 1557: between shift-out and shift-in is EUC-KR
// without its high bits.
func decodeISO2022KR(s string) string {
	const shiftOut, shiftIn = 0x0e, 0x0f
	var high byte
	euc := make([]byte, 0, len(s))
	for _, c := range []byte(strings.ReplaceAll(s, "\x1b$)C", "")) {
		switch {
		case c == shiftOut:
			high = 0x80
		case c == shiftIn:
			high = 0
		case c == '\n':
			high, euc = 0, append(euc, c)
		case c <= ' ':
			euc = append(euc, c)
		default:
			euc = append(euc, c|high)
		}
	}
	return Decode(string(euc), korean.EUCKR)
}
