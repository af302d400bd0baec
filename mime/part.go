package mime

import (
	"bytes"
	"cmp"
	"strings"
	"sync"
)

const gtube = "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"

// A leaf is a body that has no parts of its own.
type leaf struct {
	kind     leafKind
	transfer transfer
	label    string
	unwrap   bool // format=flowed with delsp=yes (RFC 3676)
	unshown  bool // it accompanies a page, and is not shown itself

	held  *[]byte // from partBuffers
	full  bool
	prose []byte // unencoded lines among base64
	inner *Parser
}

type leafKind uint8

const (
	skipped leafKind = iota // hashed, but not held
	innerMessage
	preamble
	untypedText
	plainText
	htmlText
)

var partBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (l *leaf) bytes() []byte {
	if l.held == nil {
		return nil
	}
	return *l.held
}

// startBody decides from the header just read what to do with the body.
func (p *Parser) startBody() {
	e := p.entity
	p.entity, p.state = entity{}, inBody
	if e.top {
		p.budget.lines = 0 // a delivered copy has more header lines
	}
	if e.inner {
		p.current().add(plainContent(p.charsets.decodeHeader(e.values[keySubject], p.notes)))
	}
	t := parseMediaType(e.values[keyType])
	if t.malformed {
		p.notes.defects.add("content-type-malformed")
	}
	var parent frame
	if len(p.frames) > 0 {
		parent = p.frames[len(p.frames)-1]
	}
	typed := strings.Contains(t.name, "/")
	if t.name = token(t.name); !typed {
		if t.name = "text/plain"; parent.subtype == "digest" && !e.inner {
			t.name = "message/rfc822"
		}
	}
	p.notes.structure.add("type:" + t.name)
	encoding := token(e.values[keyEncoding])
	if encoding != "" {
		p.notes.structure.add("encoding:" + encoding)
	}
	label, _ := t.param("charset")
	p.leaf = leaf{label: token(label), transfer: transfer{buf: p.leaf.transfer.buf}}
	if strings.HasPrefix(t.name, "multipart/") {
		p.openMultipart(t)
		return
	}
	p.leaf.transfer.encoding = encodingOf(encoding)

	disposition := parseMediaType(e.values[keyDisposition])
	name := cmp.Or(p.fileName(disposition, "filename"), p.fileName(t, "name"))
	isMessage := t.name == "message/rfc822" || t.name == "message/global"
	switch {
	case p.forwarded != nil && (isMessage || strings.HasSuffix(strings.ToLower(name), ".eml")):
		p.startForwarded()
	case isMessage:
		p.startInner()
	case t.name == "text/html" || t.name == "application/xhtml+xml":
		p.leaf.kind = htmlText
	case !typed:
		p.leaf.kind = untypedText
	case readsAsText(t.name):
		p.leaf.kind = plainText
		p.leaf.unwrap = strings.EqualFold(t.params["format"], "flowed") && strings.EqualFold(t.params["delsp"], "yes")
	}
	p.leaf.unshown = parent.subtype == "related" && parent.parts > 1 && !p.current().blank()
	if p.leaf.kind == skipped && !isMessage || name != "" || disposition.name == "attachment" {
		p.identity.addField(name)
		p.attach(Attachment{Name: name, Type: t.name})
	}
}

func readsAsText(mediaType string) bool {
	switch mediaType {
	case "text/calendar", "text/css", "text/rtf", "text/vcard", "text/x-vcard", "text/x-amp-html", "text/watch-html":
		return false
	}
	return strings.HasPrefix(mediaType, "text/") || mediaType == "message/delivery-status"
}

func (p *Parser) fileName(t mediaType, param string) string {
	name, label := t.param(param)
	name = name[:min(len(name), maxValue)]
	if label != "" {
		name = oneLine(p.charsets.decode(name, label, p.notes))
	} else {
		name = p.charsets.decodeHeader(name, p.notes)
	}
	if len(name) > maxLabel { // the extension says the most
		name = clip(name, maxLabel-16) + strings.ToValidUTF8(name[len(name)-16:], "")
	}
	return strings.Clone(name)
}

func (p *Parser) attach(a Attachment) {
	if len(p.attachments) == maxAttachments {
		p.notes.limits.add(limitAttachments)
		return
	}
	p.attachments = append(p.attachments, a)
}

func (p *Parser) bodyLine(l line) {
	f := &p.leaf
	if f.transfer.encoding == base64Encoded {
		if f.kind == skipped {
			p.identity.addExact(trim(l.text)) // as good as the decoded bytes
			return
		}
		if !f.full && l.first && l.last && isProse(l.text) {
			p.identity.add(l.text)
			if len(f.prose) < maxText {
				f.prose = append(append(f.prose, l.text...), '\n')
			}
			return
		}
	}
	text, newline := f.transfer.decode(l)
	p.identity.add(text)
	switch {
	case f.kind == innerMessage:
		_, _ = f.inner.Write(text)
		if newline {
			_, _ = f.inner.Write([]byte{'\n'})
		}
	case f.kind != skipped && !f.full:
		p.hold(text, newline)
	}
}

// hold keeps a text part's bytes until it ends, for a style sheet may follow
// the text that it hides.
func (p *Parser) hold(text []byte, newline bool) {
	f := &p.leaf
	if f.held == nil {
		f.held = partBuffers.Get().(*[]byte)
	}
	if len(*f.held)+len(text) >= maxPartBytes && len(trim(text)) > 0 && f.kind != preamble && p.budget.condensings < maxCondensings {
		p.budget.condensings++
		*f.held = condense(*f.held, f.kind == htmlText)
		f.full = len(*f.held) > maxPartBytes*7/8
	}
	if len(*f.held)+len(text) >= maxPartBytes || f.full {
		// Blank lines at the end differ between copies, and must not count.
		f.full = f.full || len(trim(text)) > 0
		return
	}
	*f.held = append(*f.held, text...)
	if newline {
		*f.held = append(*f.held, '\n')
	}
}

func (p *Parser) endLeaf() {
	f := &p.leaf
	switch f.kind {
	case innerMessage:
		p.endInner(f.inner)
	case untypedText, plainText, htmlText:
		p.readText(f)
	}
	if f.held != nil {
		*f.held = (*f.held)[:0]
		partBuffers.Put(f.held)
	}
	*f = leaf{transfer: transfer{buf: f.transfer.buf}}
}

func (p *Parser) readText(f *leaf) {
	body := f.bytes()
	if f.transfer.base64.junk || len(f.prose) > 0 {
		p.notes.defects.add("base64-junk")
	}
	if len(f.prose) > len(body) {
		body = append(f.prose, body...)
	}
	if extendsASCII(f.label) && !bytes.HasPrefix(body, []byte("\xfe\xff")) {
		body = trimRight(body)
	}
	if f.kind == untypedText && looksLikeHTML(body) {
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
	} else {
		if f.unwrap {
			text = strings.NewReplacer(" \r\n", "", " \n", "").Replace(text)
		}
		c = plainContent(text)
		c.cut = c.cut || f.full
	}
	p.notes.gtube = p.notes.gtube || strings.Contains(text, gtube) || strings.Contains(c.text, gtube)
	if f.unshown {
		c = content{hidden: c.text}
	}
	p.current().add(c)
}

func looksLikeHTML(body []byte) bool {
	start := trimLeft(body)
	start = bytes.ToLower(start[:min(len(start), 16)])
	return bytes.HasPrefix(start, []byte("<html")) || bytes.HasPrefix(start, []byte("<!doctype html"))
}
