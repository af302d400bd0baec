package mime

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"
)

const gtube = "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"

// hold keeps a text part's bytes until it ends, for a style sheet may follow
// the text that it hides.
func (p *Parser) hold(text []byte, newline bool) {
	f := &p.leaf
	if f.held == nil {
		f.held = partBuffers.Get().(*[]byte)
	}
	if f.room == 0 && len(*f.held)+len(text) >= maxPlainBytes {
		if f.room = maxPlainBytes; f.mayBeMarkup() {
			f.room = maxPartBytes
		}
	}
	most := cmp.Or(f.room, maxPlainBytes)
	if len(*f.held)+len(text) >= most && len(trim(text)) > 0 && f.kind != preamble && p.budget.condensings < maxCondensings {
		p.budget.condensings++
		*f.held = condense(*f.held, f.kind == htmlText)
		f.full = len(*f.held) > most*7/8
	}
	if len(*f.held)+len(text) >= most || f.full {
		// Blank lines at the end differ between copies, and must not count.
		f.full = f.full || len(trim(text)) > 0
		return
	}
	*f.held = append(*f.held, text...)
	if newline {
		*f.held = append(*f.held, '\n')
	}
}

// mayBeMarkup reports whether the part may show far less than it holds.
func (l *leaf) mayBeMarkup() bool {
	return l.kind != plainText && (l.kind != untypedText || looksLikeHTML(l.bytes()))
}

func (p *Parser) readText(f *leaf) {
	body := f.bytes()
	if f.transfer.base64.junk || len(f.prose) > 0 {
		p.notes.defects.add("base64-junk")
	}
	if len(f.prose) > len(body) {
		body = append(f.prose, body...)
	}
	// UTF-16 may end in a byte that looks like a space.
	if extendsASCII(f.label) && len(body) > 0 && body[0] < 0xfe {
		body = trimRight(body)
	}
	if f.full { // a character that we cut in two is no defect of the mail
		body = dropCutCharacter(body)
	}
	sniffed := f.kind == untypedText && looksLikeHTML(body)
	if sniffed {
		f.kind = htmlText
	}
	if p.budget.textBytes += len(body); p.budget.textBytes > maxTextBytes {
		p.notes.limits.add(limitText)
		return
	}
	text := string(body)
	if f.kind == htmlText && lookupCharset(f.label) == nil {
		f.label = cmp.Or(metaCharset(text), f.label)
	}
	if f.label != "" {
		p.notes.structure.add("charset:" + f.label)
	}
	if p.charsets.body == "" && extendsASCII(f.label) {
		p.charsets.body = strings.Clone(f.label)
	}
	text = p.charsets.decode(text, f.label, p.notes)

	var c content
	if f.kind == htmlText {
		c = htmlContent(text, p.budget, p.notes)
		if f.full {
			p.notes.limits.add(limitMarkup)
		}
	}
	if f.kind != htmlText || sniffed && c.blank() {
		if f.unwrap {
			text = strings.NewReplacer(" \r\n", "", " \n", "").Replace(text)
		}
		c = plainContent(text)
		c.cut = c.cut || f.full
	}
	p.notes.gtube = p.notes.gtube || strings.Contains(text, gtube) || strings.Contains(c.text, gtube)
	switch {
	case f.unshown:
		p.current().add(content{hidden: c.text})
	case f.attached:
		p.attached.add(c)
	default:
		p.current().add(c)
	}
}

func dropCutCharacter(body []byte) []byte {
	for i := max(0, len(body)-utf8.UTFMax+1); i < len(body); i++ {
		if !utf8.FullRune(body[i:]) {
			return body[:i]
		}
	}
	return body
}

func looksLikeHTML(body []byte) bool {
	start := trimLeft(body)
	start = bytes.ToLower(start[:min(len(start), 16)])
	return bytes.HasPrefix(start, []byte("<html")) || bytes.HasPrefix(start, []byte("<!doctype html"))
}
