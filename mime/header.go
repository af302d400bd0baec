package mime

import (
	"bytes"
	"strings"
)

// A key is one of the fields that no limit may crowd out.
type key uint8

const (
	keyType key = iota
	keyEncoding
	keyDisposition
	keySubject
	keyFrom
	keyTo
	keyDate
	keyMessageID
	keyCount
	noKey = keyCount
)

func keyOf(name []byte) key {
	switch string(name) {
	case "content-type":
		return keyType
	case "content-transfer-encoding":
		return keyEncoding
	case "content-disposition":
		return keyDisposition
	case "subject":
		return keySubject
	case "from":
		return keyFrom
	case "to":
		return keyTo
	case "date":
		return keyDate
	case "message-id":
		return keyMessageID
	}
	return noKey
}

// An entity is the header of a message or a part, as far as its body needs it.
type entity struct {
	values [keyCount]string // undecoded; the first of each
	top    bool             // the outermost message
	inner  bool             // a message inside another
}

// nameLength returns the length of the field name that starts the line, or 0
// if the line is no field. The rule is Postfix's, so that a header ends on the
// same line in a file as at the milter.
func nameLength(text []byte) int {
	n := 0
	for n < len(text) && text[n] > ' ' && text[n] <= '~' && text[n] != ':' {
		n++
	}
	if rest := trimLeft(text[n:]); len(rest) == 0 || rest[0] != ':' {
		return 0
	}
	return n
}

// A fieldReader unfolds one field at a time.
type fieldReader struct {
	buf  []byte // the name in lower case, then the value
	name int    // 0 between fields
}

// continues takes the line if it belongs to the field being read.
func (f *fieldReader) continues(l line) bool {
	if l.first && (f.name == 0 || len(l.text) == 0 || l.text[0] != ' ' && l.text[0] != '\t') {
		return false
	}
	if l.first {
		f.buf = trimRight(f.buf)
		l.text = trimLeft(l.text)
		if len(f.buf) > f.name {
			f.add([]byte{' '})
		}
	}
	f.add(l.text)
	return true
}

// start begins a field, or reports that the line is none.
func (f *fieldReader) start(text []byte) bool {
	if f.name = nameLength(text); f.name == 0 {
		return false
	}
	if f.buf == nil {
		f.buf = make([]byte, 0, 512)
	}
	f.buf = append(f.buf[:0], text[:f.name]...)
	for i, c := range f.buf {
		f.buf[i] = lower(c)
	}
	f.add(trimLeft(trimLeft(text[f.name:])[1:]))
	return true
}

func (f *fieldReader) add(b []byte) {
	f.buf = append(f.buf, b[:min(len(b), maxRawField-len(f.buf))]...)
}

// end returns the finished field. Its name is empty if there is none.
func (f *fieldReader) end() (name, value []byte) {
	if f.name == 0 {
		return nil, nil
	}
	name, value = f.buf[:f.name], trim(f.buf[f.name:])
	f.name = 0
	return name, value
}

func lower(c byte) byte {
	if c-'A' <= 'Z'-'A' {
		return c + 'a' - 'A'
	}
	return c
}

func (p *Parser) headerLine(l line) {
	if p.field.continues(l) {
		return
	}
	p.addField(p.field.end())
	if p.field.start(l.text) {
		return
	}
	// Postfix puts a blank line before a malformed one, so for the top header
	// the two endings must lead to the same thing.
	if p.entity.top || !l.blank() {
		p.state = inSpill
	} else {
		p.startBody()
	}
	if !l.blank() {
		p.take(l)
	}
}

func (p *Parser) addField(name, value []byte) {
	if len(name) == 0 {
		return
	}
	k := keyOf(name)
	first := k != noKey && p.entity.values[k] == "" && len(value) > 0
	if first {
		p.entity.values[k] = string(value)
	}
	if p.entity.top {
		p.header.add(name, value, first)
	}
}

// spillLine holds the first paragraph of a body that may be the rest of a
// header, cut off by a malformed line.
func (p *Parser) spillLine(l line) {
	e := &p.entity
	if len(p.spill) == 0 && l.blank() && e.top && p.header.empty() {
		return
	}
	hopeless := len(p.spill) == 0 && (e.values[keySubject] != "" && e.values[keyType] != "" && e.values[keyEncoding] != "" ||
		nameLength(l.text) > 0 && !p.header.empty())
	if hopeless || !l.last || l.blank() || bytes.HasPrefix(l.text, []byte("--")) || len(p.spill) > maxSpill {
		if recovered := p.endSpill(); !recovered || !l.blank() {
			p.take(l)
		}
		return
	}
	p.spill = append(append(p.spill, l.text...), '\n')
}

// endSpill starts the body, and reports whether the held paragraph gave the
// header a field that it lacked.
func (p *Parser) endSpill() bool {
	held := p.spill
	p.spill = nil
	if !p.completesHeader(held) {
		p.startBody()
		for text := range bytes.Lines(held) {
			p.take(line{text[:len(text)-1], true, true})
		}
		return false
	}

	// A file that merely starts with blank lines has a sound header.
	sound := p.entity.top && p.header.empty() && nameLength(held) > 0
	var shown []byte
	adopt := func(name, value []byte) {
		if k := keyOf(name); sound || k != noKey && p.entity.values[k] == "" {
			p.addField(name, value)
		} else if len(name) > 0 {
			shown = append(append(shown, value...), '\n')
		}
	}
	for text := range bytes.Lines(held) {
		if p.field.continues(line{text[:len(text)-1], true, true}) {
			continue
		}
		if adopt(p.field.end()); !p.field.start(text[:len(text)-1]) {
			shown = append(shown, text...)
		}
	}
	adopt(p.field.end())
	if !sound {
		p.notes.defects.add("header-malformed")
	}
	p.identity.add(shown)
	p.current().add(plainContent(p.charsets.decode(string(shown), "", p.notes)))
	p.startBody()
	return true
}

func (p *Parser) completesHeader(paragraph []byte) bool {
	found := false
	for text := range bytes.Lines(paragraph) {
		n := nameLength(text)
		if n == 0 {
			continue
		}
		k := keyOf(bytes.ToLower(text[:n]))
		if k == noKey || p.entity.values[k] != "" {
			continue
		}
		if k == keyType && p.entity.top {
			// Clients show this body, so it may not call itself a picture.
			value := strings.ToLower(string(text))
			if !strings.Contains(value, "text/") && !strings.Contains(value, "multipart/") {
				return false
			}
		}
		found = found || k == keyType || k == keyEncoding || k == keySubject || p.entity.top && p.header.empty()
	}
	return found
}
