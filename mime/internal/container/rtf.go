package container

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"

	"bayesmilter/mime/internal/charset"
)

// rtfDictionary is what [MS-OXRTFCP] section 2.1.2.1 fills the window with.
const rtfDictionary = `{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor ` +
	`MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0` + "\r\n" + `\par \pard\plain\f0\fs20\b\i\u\tab\tx`

// unpackRTF undoes the compression of [MS-OXRTFCP], up to about most bytes.
func unpackRTF(packed []byte, most int) []byte {
	const header, window = 16, 4096
	if len(packed) < header {
		return nil
	}
	if string(packed[8:12]) != "LZFu" {
		return packed[header:]
	}
	out, packed := []byte(rtfDictionary), packed[header:]
	for flags := 1; len(packed) > 1 && len(out) < most; flags >>= 1 {
		if flags == 1 { // eight flags, above which a bit marks their end
			flags, packed = int(packed[0])|0x100, packed[1:]
		}
		if flags&1 == 0 {
			out, packed = append(out, packed[0]), packed[1:]
			continue
		}
		if len(packed) < 2 {
			break
		}
		offset, length := int(packed[0])<<4|int(packed[1]>>4), int(packed[1]&0xf)+2
		back := (len(out) - offset) & (window - 1)
		if packed = packed[2:]; back == 0 || back > len(out) {
			break
		}
		for range length {
			out = append(out, out[len(out)-back])
		}
	}
	return out[len(rtfDictionary):]
}

// An rtfReader collects the text of an RTF document, with the targets of its links.
type rtfReader struct {
	text    strings.Builder
	pending []byte // in the code page
	label   string

	depth    int
	hiddenAt int // the depth of the group that is not shown, or 0
	standIns int // how many characters follow \u, for readers that lack it
	toSkip   int
}

func rtfText(rtf []byte) string {
	r := rtfReader{label: "cp1252", standIns: 1}
	for len(rtf) > 0 {
		c := rtf[0]
		switch rtf = rtf[1:]; c {
		case '{':
			r.depth++
		case '}':
			if r.depth--; r.depth < r.hiddenAt {
				r.hiddenAt = 0
			}
		case '\\':
			rtf = r.control(rtf)
		case '\r', '\n':
		default:
			r.put(c)
		}
	}
	r.flush()
	return strings.NewReplacer(`HYPERLINK "`, " ", `"`, `" `).Replace(r.text.String())
}

// control handles what follows a backslash, and returns the rest.
func (r *rtfReader) control(rtf []byte) []byte {
	rest := bytes.TrimLeft(rtf, "abcdefghijklmnopqrstuvwxyz")
	word := string(rtf[:len(rtf)-len(rest)])
	switch {
	case len(rtf) == 0:
		return nil
	case rtf[0] == '\'' && len(rtf) >= 3:
		var c [1]byte
		if _, err := hex.Decode(c[:], rtf[1:3]); err == nil {
			r.put(c[0])
		}
		return rtf[3:]
	case rtf[0] == '*' && !bytes.HasPrefix(rtf, []byte(`*\fldinst`)):
		r.hide()
	case rtf[0] == '~':
		r.put(' ')
	case rtf[0] == '\\', rtf[0] == '{', rtf[0] == '}':
		r.put(rtf[0])
	}
	if word == "" {
		return rtf[1:]
	}
	rtf = bytes.TrimLeft(bytes.TrimPrefix(rest, []byte("-")), "0123456789")
	number, _ := strconv.Atoi(string(rest[:len(rest)-len(rtf)]))
	switch word {
	case "fonttbl", "colortbl", "stylesheet", "info", "pict", "object":
		r.hide()
	case "par", "line", "row":
		r.put('\n')
	case "tab", "cell":
		r.put(' ')
	case "ansicpg":
		r.label = "cp" + strconv.Itoa(number)
	case "uc":
		r.standIns = number
	case "u":
		if r.hiddenAt == 0 {
			r.flush()
			r.text.WriteRune(rune(uint16(number)))
			r.toSkip = r.standIns
		}
	}
	return bytes.TrimPrefix(rtf, []byte(" "))
}

func (r *rtfReader) hide() {
	if r.hiddenAt == 0 {
		r.hiddenAt = r.depth
	}
}

func (r *rtfReader) put(c byte) {
	if r.toSkip > 0 {
		r.toSkip--
	} else if r.hiddenAt == 0 {
		r.pending = append(r.pending, c)
	}
}

func (r *rtfReader) flush() {
	if len(r.pending) > 0 {
		r.text.WriteString(charset.Decode(string(r.pending), charset.Lookup(r.label)))
		r.pending = r.pending[:0]
	}
}
