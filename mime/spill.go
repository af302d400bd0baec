package mime

import (
	"bytes"
	"strings"
)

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
	p.header.settle(p.notes)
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
