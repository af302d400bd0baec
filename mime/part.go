package mime

import (
	"cmp"
	"path"
	"strings"
	"sync"
)

// A leaf is a body that has no parts of its own.
type leaf struct {
	kind     leafKind
	transfer transfer
	label    string
	unwrap   bool // format=flowed with delsp=yes (RFC 3676)
	attached bool // a file rather than the message's own text
	unshown  bool // it accompanies a page, and is not shown itself

	held  *[]byte // from partBuffers
	room  int     // the most to hold, once that matters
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
	for _, value := range e.values {
		p.budget.headerBytes += len(value)
	}
	if p.budget.headerBytes > maxHeaderBytes {
		p.notes.limits.add(limitParts)
		return
	}
	if e.inner {
		for _, value := range e.values[keySubject:] {
			p.identity.addField(value)
		}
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
	extension := strings.ToLower(path.Ext(name))
	isMessage := t.name == "message/rfc822" || t.name == "message/global"
	p.leaf.attached = name != "" || disposition.name == "attachment"
	p.leaf.unshown = parent.subtype == "related" && parent.parts > 1 && !p.current().blank()
	switch {
	case p.forwarded != nil && (isMessage || extension == ".eml"):
		p.startForwarded()
	case isMessage:
		p.startInner()
	case p.leaf.attached && (p.attached.cut || p.budget.textBytes > maxTextBytes/2):
		// The rest of the budget is for the message's own text.
	case t.name == "text/html" || t.name == "application/xhtml+xml" || extension == ".htm" || extension == ".html":
		p.leaf.kind = htmlText
	case !typed:
		p.leaf.kind = untypedText
	case t.name == "text/plain":
		p.leaf.kind = plainText
		p.leaf.unwrap = strings.EqualFold(t.params["format"], "flowed") && strings.EqualFold(t.params["delsp"], "yes")
	case parent.alternative && !p.choices[len(p.choices)-1].shown.blank():
		// Clients pass over an alternative such as text/calendar.
	case strings.HasPrefix(t.name, "text/") || t.name == "message/delivery-status":
		p.leaf.kind = plainText
	}
	if p.leaf.attached || p.leaf.kind == skipped && !isMessage {
		p.identity.addField(name)
		p.attach(Attachment{Name: name, Type: t.name})
	}
}

func (p *Parser) fileName(t mediaType, param string) string {
	name, label := t.param(param)
	if name == "" {
		return ""
	}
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
