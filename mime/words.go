package mime

import (
	"strings"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"

	"bayesmilter/mime/internal/textbuf"
)

// decodeHeader turns a field's value into one line of text. Unlike go-message it
// reads raw 8-bit bytes, base64 without padding, spaces inside a word, and a
// character that is split between two words, all common in Chinese mail.
func (c *charsets) decodeHeader(value string) string {
	if !strings.Contains(value, "=?") {
		return textbuf.OneLine(c.decodeRaw(value))
	}
	var (
		out     strings.Builder
		pending []byte // adjacent words in one charset
		label   string
	)
	flush := func() {
		out.WriteString(c.decode(string(pending), label))
		pending = pending[:0]
	}
	for afterWord := false; ; afterWord = true {
		before, w, rest, ok := cutWord(value)
		if !ok {
			flush()
			out.WriteString(c.decodeRaw(value))
			return textbuf.OneLine(out.String())
		}
		if afterWord && textbuf.Trim(before) == "" {
			before = ""
		}
		if before != "" || w.label != label || label == "utf-8" && utf8.Valid(pending) || c.detector != nil && strings.HasSuffix(label, "utf-7") {
			flush()
		}
		out.WriteString(c.decodeRaw(before))
		label, value = w.label, rest
		if w.base64 {
			var d base64Decoder
			pending = d.decode(pending, []byte(w.text))
		} else {
			pending = unquote(pending, []byte(strings.ReplaceAll(w.text, "_", " ")))
		}
	}
}

func (c *charsets) decodeRaw(s string) string {
	if ascii.ValidString(s) {
		if strings.Contains(s, "\x1b$") {
			return c.decode(s, "iso-2022-jp")
		}
		return s
	}
	c.defect("header-8bit")
	if utf8.ValidString(s) {
		return s
	}
	return c.decode(s, c.body)
}

type encodedWord struct {
	label, text string
	base64      bool
}

// cutWord finds the first "=?charset?encoding?text?=" in s.
func cutWord(s string) (before string, w encodedWord, rest string, ok bool) {
	for at := 0; ; {
		i := strings.Index(s[at:], "=?")
		if i < 0 {
			return "", w, "", false
		}
		at += i + 2
		label, tail, _ := strings.Cut(s[at:], "?")
		if len(label) > 40 || len(tail) < 2 || tail[1] != '?' || lower(tail[0]) != 'b' && lower(tail[0]) != 'q' {
			continue
		}
		label, _, _ = strings.Cut(label, "*") // RFC 2231 adds a language
		w = encodedWord{label: strings.ToLower(label), base64: lower(tail[0]) == 'b'}
		w.text, rest, _ = strings.Cut(tail[2:], "?=")
		return s[:at-2], w, rest, true
	}
}
