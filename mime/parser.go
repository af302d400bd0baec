package mime

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// A Parser reads one message as its bytes come, and holds only a bounded part
// of them. The result does not depend on how the bytes are split into writes,
// nor on whether lines end in CRLF or LF. A parser may be dropped at any point.
// It is not safe for concurrent use.
//
// It finds the parts itself, and leaves go-message the values of their fields.
// That library's reader must be pulled, so it would tie up a goroutine for
// each message, and it stops at the first bad header line or boundary.
type Parser struct {
	options  Options
	charsets charsets
	budget   *budget
	notes    *notes
	identity identity
	lines    lineCutter

	state   state
	started bool // a line other than a mailbox's "From " line has come
	header  topHeader
	entity  entity // the header of the message or part being read
	field   fieldReader
	spill   []byte
	frames  []frame
	leaf    leaf
	guessed bool // a boundary has been guessed

	content     content
	attached    content // text files, which must not push the message's own text out
	choices     []*choice
	attachments []Attachment

	depth     int          // of encoded messages around this one
	forwarded *[]*Document // where ParseAttached collects
	document  *Document
}

type state uint8

const (
	inHeader state = iota
	inSpill
	inBody
	stopped // past a limit: the rest counts for the identity alone
)

// NewParser returns a parser for one message.
func NewParser(o Options) *Parser {
	p := &Parser{options: o, charsets: o.charsets(), budget: new(budget), notes: new(notes)}
	p.header = topHeader{prefix: o.prefix(), arriving: o.Arriving, hops: -1}
	p.entity.top = true
	p.lines.emit = p.line
	return p
}

// Write takes the next bytes of the message. It never fails. Bytes written
// after Document are ignored.
func (p *Parser) Write(b []byte) (int, error) {
	for rest := b; len(rest) > 0 && p.document == nil; {
		if p.state == stopped && p.lines.length == 0 {
			p.identity.add(rest)
			break
		}
		rest = p.lines.cut(rest)
	}
	return len(b), nil
}

func (p *Parser) line(l line) {
	if p.budget.lines++; p.budget.lines > maxLines {
		p.stop(limitLines)
	}
	if l.first && len(l.text) > 0 {
		switch l.text[0] {
		case '>':
			l.text = unquoteFrom(l.text)
		case '-':
			if l.last && p.state != stopped && p.boundary(l.text) {
				return
			}
		}
	}
	if !p.started {
		l.text = bytes.TrimPrefix(l.text, []byte(byteOrderMark))
		if l.last && bytes.HasPrefix(l.text, []byte("From ")) && nameLength(l.text) == 0 {
			return
		}
		p.started = true
	}
	p.take(l)
}

// take handles a line that is not a boundary.
func (p *Parser) take(l line) {
	switch p.state {
	case inBody:
		p.bodyLine(l)
	case inHeader:
		p.headerLine(l)
	case inSpill:
		p.spillLine(l)
	case stopped:
		p.identity.add(l.text)
	}
}

func (p *Parser) stop(limit string) {
	if p.state != stopped {
		p.notes.limits.add(limit)
		p.closeFrames(0)
		p.state = stopped
	}
}

// Document ends the message and returns what was read. Later calls return the
// same document.
func (p *Parser) Document() *Document {
	if p.document != nil {
		return p.document
	}
	p.lines.close()
	if len(p.frames) > 0 && p.frames[0].parts > 0 {
		p.notes.defects.add("multipart-unclosed")
	}
	p.closeFrames(0)

	d := &Document{Attachments: p.attachments}
	d.Headers = p.header.decode(p.charsets, p.options.SubjectTag, p.notes)
	d.AuthResults, d.Delivery = p.header.auth.onArrival(), p.header.delivery
	d.AuthservID = p.options.AuthservID
	d.Subject = d.Header("subject")
	d.Identity = p.identity.sum(d)
	p.content.add(p.attached)
	p.content.fill(d, p.notes)
	d.Structure, d.Defects, d.Limits = p.notes.structure, p.notes.defects, p.notes.limits
	d.GTUBE = p.notes.gtube
	p.document = d
	return d
}

var readBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func (p *Parser) readFrom(r io.Reader) error {
	buf := readBuffers.Get().(*[32 << 10]byte)
	defer readBuffers.Put(buf)
	for first, oldMac := true, false; ; first = false {
		n, err := fillBuffer(r, buf[:])
		chunk := buf[:n]
		// A file with no LF in sight was saved with CR alone as line ending.
		if first && bytes.IndexByte(chunk, '\n') < 0 {
			oldMac = bytes.IndexByte(chunk, '\r') >= 0
		}
		if oldMac {
			chunk = bytes.ReplaceAll(chunk, []byte{'\r'}, []byte{'\n'})
		}
		_, _ = p.Write(chunk)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// fillBuffer is io.ReadFull, except that it does not mix up a short message
// with a reader's own io.ErrUnexpectedEOF.
func fillBuffer(r io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = r.Read(buf[n:])
		n += more
	}
	return n, err
}

// Parse reads a whole message. Its only errors are the reader's.
func Parse(r io.Reader, o Options) (*Document, error) {
	p := NewParser(o)
	if err := p.readFrom(r); err != nil {
		return nil, err
	}
	return p.Document(), nil
}

// ParseAttached reads the messages attached to a forward: its message/rfc822
// parts and .eml files. Each reads as it would alone. It fails if the reader
// does, or if there are more than 500.
func ParseAttached(r io.Reader, o Options) ([]*Document, error) {
	var docs []*Document
	p := NewParser(o)
	p.forwarded = &docs
	if err := p.readFrom(r); err != nil {
		return nil, err
	}
	p.Document()
	if len(docs) > maxForwarded {
		return nil, fmt.Errorf("more than %d messages are attached: forward them in smaller batches", maxForwarded)
	}
	return docs, nil
}

// FromText makes a document of plain text, such as a comment or an SMS. It has
// the text and the identity of a mail with that body and no header.
func FromText(s string) *Document {
	var (
		d  Document
		id identity
		n  notes
	)
	id.add([]byte(s))
	d.Identity = id.sum(&d)
	c := plainContent(strings.ToValidUTF8(s, "\uFFFD"))
	c.fill(&d, &n)
	d.Limits, d.GTUBE = n.limits, strings.Contains(s, gtube)
	return &d
}
