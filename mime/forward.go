package mime

// startInner begins a message inside the message, which clients show in place.
func (p *Parser) startInner() {
	if p.leaf.transfer.encoding != unencoded {
		if p.leaf.inner = p.innerParser(); p.leaf.inner != nil {
			p.leaf.kind = innerMessage
		}
		return
	}
	if p.budget.parts++; p.budget.parts > maxParts {
		p.notes.limits.add(limitParts)
		return
	}
	p.entity, p.state = entity{inner: true}, inHeader
}

// innerParser returns a parser that works on this one's budget, or nil if
// there are too many around it.
func (p *Parser) innerParser() *Parser {
	if p.depth == maxEncodedDepth {
		p.notes.limits.add(limitDepth)
		return nil
	}
	inner := NewParser(p.options)
	inner.budget, inner.notes, inner.depth = p.budget, p.notes, p.depth+1
	inner.entity = entity{inner: true}
	return inner
}

// absorb ends an inner parser and takes what it read as this message's own.
func (p *Parser) absorb(inner *Parser) {
	inner.lines.close()
	inner.closeFrames(0)
	p.current().add(inner.content)
	p.attached.add(inner.attached)
	for _, a := range inner.attachments {
		p.attach(a)
	}
}

// startForwarded begins a message that ParseAttached returns by itself.
func (p *Parser) startForwarded() {
	if len(*p.forwarded) <= maxForwarded {
		o := p.options
		o.Arriving = false
		p.leaf.kind, p.leaf.inner = innerMessage, NewParser(o)
	}
}

func (p *Parser) endInner(inner *Parser) {
	if p.forwarded == nil {
		p.absorb(inner)
	} else if d := inner.Document(); !d.Empty() {
		*p.forwarded = append(*p.forwarded, d)
	}
}
