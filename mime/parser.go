package mime

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"
)

// A Parser reads one message as its bytes come, and holds only a bounded part
// of them. The result does not depend on how the bytes are split into writes,
// nor on whether lines end in CRLF or LF. A parser may be dropped at any point.
// It is not safe for concurrent use.
type Parser struct {
	lines    lineMender
	pipe     *pipe
	walker   *walker
	cleanup  *runtime.Cleanup // ends the pipe's coroutine if the parser is dropped
	document *Document
}

const chunkSize = 32 << 10

var (
	pipeWriters = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, chunkSize) }}
	buffers     = sync.Pool{New: func() any { return new([]byte) }}
	readBuffers = sync.Pool{New: func() any { return new([chunkSize]byte) }}
)

// NewParser returns a parser for one message.
func NewParser(o Options) *Parser {
	m := &mailState{options: o, budget: budget{roomForRTF: maxRTF}, header: topHeader{prefix: o.prefix(), arriving: o.Arriving, hops: -1}}
	return newParser(&walker{mailState: m}, entity{top: true}, &m.content)
}

func newParser(w *walker, e entity, into *content) *Parser {
	w.charsets, w.identity = w.options.charsets(&w.notes, &w.detector), newIdentity()
	p := &Parser{walker: w, pipe: &pipe{consume: func(source io.Reader) {
		withLines(source, func(r *lineReader) { w.readMessage(r, e, into) })
	}}}
	return p
}

// open takes a buffer only once it is needed, so a parser that waits is small.
func (p *Parser) open() {
	if p.lines.out == nil {
		p.lines.out = pipeWriters.Get().(*bufio.Writer)
		p.lines.out.Reset(p.pipe)
	}
}

// Write takes the next bytes of the message. It never fails. Bytes written
// after Document are ignored.
func (p *Parser) Write(b []byte) (int, error) {
	if p.pipe.last {
		return len(b), nil
	}
	defer p.watchPipe() // even after a panic
	p.open()
	p.lines.write(b)
	return len(b), nil
}

func (p *Parser) watchPipe() {
	if p.pipe.stop != nil && p.cleanup == nil {
		p.cleanup = new(runtime.AddCleanup(p, (*pipe).abandon, p.pipe))
	}
}

func (p *Parser) close() {
	p.open()
	if p.lines.length > 0 {
		p.lines.endLine()
	}
	if p.cleanup != nil {
		p.cleanup.Stop()
	}
	p.pipe.last = true
	_ = p.lines.out.Flush()
	p.pipe.close()
	p.lines.out.Reset(nil)
	pipeWriters.Put(p.lines.out)
}

// Document ends the message and returns what was read. Later calls return the
// same document.
func (p *Parser) Document() *Document {
	if p.document == nil {
		p.close()
		p.document = p.walker.document()
	}
	return p.document
}

func (p *Parser) readFrom(r io.Reader) error {
	buf := readBuffers.Get().(*[chunkSize]byte)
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
