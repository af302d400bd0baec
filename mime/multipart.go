package mime

import (
	"bytes"
	"strings"
)

// A frame is a multipart that is still open.
type frame struct {
	boundary    string
	subtype     string
	parts       int
	alternative bool // it has an entry in Parser.choices
}

func (p *Parser) openMultipart(t mediaType) {
	boundary, _ := t.param("boundary")
	// The copies let go of the header that the strings were cut from.
	f := frame{boundary: strings.Clone(trimRight(boundary)), subtype: strings.Clone(strings.TrimPrefix(t.name, "multipart/"))}
	if len(p.frames) == maxDepth {
		// Forgetting a level, rather than stopping, still finds the text at
		// the bottom.
		p.notes.limits.add(limitDepth)
		p.popFrame()
	}
	if f.subtype == "alternative" && len(p.choices) < maxAlternatives {
		f.alternative = true
		p.choices = append(p.choices, new(choice))
	}
	p.frames = append(p.frames, f)
	p.leaf.kind = preamble
}

// boundary handles the line if it is the boundary of any open multipart.
func (p *Parser) boundary(text []byte) bool {
	text, ok := bytes.CutPrefix(text, []byte("--"))
	if !ok {
		return false
	}
	// A header without its blank line may still declare this very boundary.
	if p.state != inBody && (p.state == inSpill || nameLength(text) == 0) {
		p.endHeader()
	}
	text = trimRight(text)
	for i := len(p.frames) - 1; i >= 0; i-- {
		f := &p.frames[i]
		n := len(f.boundary)
		if n == 0 || len(text) != n && len(text) != n+2 || string(text[:n]) != f.boundary {
			continue
		}
		switch string(text[n:]) {
		case "":
			p.nextPart(i)
			return true
		case "--":
			p.closeFrames(i)
			return true
		}
	}
	return false
}

// nextPart starts a part of the multipart at the given level.
func (p *Parser) nextPart(level int) {
	if p.budget.parts++; p.budget.parts > maxParts {
		p.stop(limitParts)
		return
	}
	if level < len(p.frames)-1 {
		p.notes.defects.add("multipart-unclosed")
	}
	p.frames[level].parts++
	p.closeFrames(level + 1)
	if p.state == stopped {
		return
	}
	if p.frames[level].alternative {
		p.choices[len(p.choices)-1].next(p.notes)
	}
	p.entity, p.state = entity{}, inHeader
}

// closeFrames ends the current part, and every multipart from the given level
// inwards. What follows is an epilogue.
func (p *Parser) closeFrames(level int) {
	p.endHeader()
	if p.leaf.kind == preamble && p.frames[len(p.frames)-1].parts == 0 {
		p.rescuePreamble()
	}
	p.endLeaf()
	for len(p.frames) > level {
		p.popFrame()
	}
}

// endHeader brings a header that was cut short to its body.
func (p *Parser) endHeader() {
	for p.state == inHeader || p.state == inSpill {
		p.addField(p.field.end())
		p.endSpill()
	}
}

func (p *Parser) popFrame() {
	f := p.frames[len(p.frames)-1]
	p.frames = p.frames[:len(p.frames)-1]
	if f.alternative {
		c := p.choices[len(p.choices)-1]
		p.choices = p.choices[:len(p.choices)-1]
		c.next(p.notes)
		p.current().add(c.shown)
	}
}

// current returns where the text of the part being read goes.
func (p *Parser) current() *content {
	if len(p.choices) > 0 {
		return &p.choices[len(p.choices)-1].candidate
	}
	return &p.content
}

// rescuePreamble reads a multipart whose boundary never came: by the boundary
// that its body really uses, or else as text.
func (p *Parser) rescuePreamble() {
	p.notes.defects.add("boundary-missing")
	p.leaf.kind = untypedText
	boundary := guessBoundary(p.leaf.bytes())
	if boundary == "" || p.guessed {
		return
	}
	p.guessed = true
	body := append([]byte("Content-Type: multipart/"+p.frames[len(p.frames)-1].subtype+`; boundary="`+boundary+"\"\n\n"), p.leaf.bytes()...)
	if p.leaf.kind = skipped; p.leaf.full {
		p.notes.limits.add(limitText)
	}
	if inner := p.innerParser(); inner != nil {
		_, _ = inner.Write(body)
		p.absorb(inner)
	}
}

// guessBoundary finds a line of dashes that a part's header follows.
func guessBoundary(body []byte) string {
	var previous []byte
	for text := range bytes.Lines(body) {
		boundary, dashed := bytes.CutPrefix(previous, []byte("--"))
		if dashed && len(text) > 8 && bytes.EqualFold(text[:8], []byte("content-")) {
			return string(trimRight(boundary))
		}
		previous = text
	}
	return ""
}
