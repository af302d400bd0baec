package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bayesmilter/mime"
)

const (
	// holdBytes is the largest message that waits in memory for a free core.
	// A larger one is parsed as it is read.
	holdBytes = 1 << 20
	// headBytes is how much of a file is looked at to tell what it is.
	headBytes = 64 << 10
)

// An entry is an item on its way to being parsed.
type entry struct {
	Item
	data     []byte // a message, or
	row      *row   // a row of a table
	progress int64  // bytes of the sources read since the entry before
}

func (e *entry) size() int {
	if e.row != nil {
		return len(e.row.text)
	}
	return len(e.data)
}

func (e *entry) parse(options mime.Options) {
	switch {
	case e.Skip != "":
		e.Document = nil
	case e.row != nil:
		e.Document = e.row.document()
	case e.Document == nil:
		p := mime.NewParser(options)
		_, _ = p.Write(e.data) // a parser takes anything
		e.Document = p.Document()
	}
	e.data, e.row = nil, nil
}

// A reader turns files into entries.
type reader struct {
	options mime.Options
	hold    int64 // see holdBytes
	stdin   io.Reader
}

// errStop unwinds the reading when the caller wants no more.
var errStop = errors.New("stopped")

func (r reader) entries(files iter.Seq[file]) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		p := pass{reader: r, yield: yield, in: bufio.NewReaderSize(nil, headBytes)}
		for f := range files {
			err := p.readFile(f)
			if err != nil && !errors.Is(err, errStop) && !f.named {
				err = p.emit(f.skipped(unreadable(err)))
			}
			if err != nil {
				if !errors.Is(err, errStop) {
					yield(entry{}, err)
				}
				return
			}
		}
	}
}

// A pass is one reading of the files, with the buffers that they share.
type pass struct {
	reader
	yield   func(entry, error) bool
	source  countingReader
	in      *bufio.Reader
	message bytes.Buffer
}

func (p *pass) emit(e entry) error {
	e.progress, p.source.count = p.source.count, 0
	if !p.yield(e, nil) {
		return errStop
	}
	return nil
}

func (p *pass) readFile(f file) error {
	if f.err != nil {
		return f.err
	}
	if f.skip != "" {
		return p.emit(f.skipped(f.skip))
	}
	p.source.Reader = p.stdin
	if !f.stdin {
		opened, err := os.Open(f.path)
		if err != nil {
			return err
		}
		defer opened.Close()
		p.source.Reader = opened
	}
	if f.table {
		return readTable(f, &p.source, p.emit)
	}
	return p.readMail(f)
}

func (p *pass) readMail(f file) error {
	in := p.in
	in.Reset(&p.source)
	head, err := peek(in)
	if err == nil && hasBOM(head) { // saved by a Windows editor
		in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), headBytes)
		head, err = peek(in)
	}
	if err == nil && bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0 { // or by a classic Mac
		in = bufio.NewReaderSize(crReader{in}, headBytes)
		head, err = peek(in)
	}
	if err != nil {
		return err
	}
	envelope := envelopeLength(head)
	if envelope > 0 && !f.single {
		if f.skipMbox != "" {
			return p.emit(f.skipped(f.skipMbox))
		}
		_, _ = in.Discard(envelope) // peeked, so it is there
		return p.readMbox(f, in)
	}
	if why := whyNotMail(head[envelope:]); why != "" && !f.trusted {
		return p.emit(f.skipped(why))
	}
	_, _ = in.Discard(envelope)
	e, err := p.load(f, in)
	if err != nil {
		return err
	}
	return p.emit(e)
}

func (p *pass) readMbox(f file, in *bufio.Reader) error {
	box := mbox{in: in}
	for number := 1; ; number++ {
		e, err := p.load(f, &box)
		if err != nil {
			return err
		}
		more := box.next()
		alone := number == 1 && !more
		if !alone {
			e.Name = fmt.Sprintf("%s#%d", e.Name, number)
		}
		if !alone || !f.trusted {
			e.Skip = whyNotLive(p.message.Bytes())
		}
		if err := p.emit(e); err != nil || !more {
			return err
		}
	}
}

// load reads one message to its end, and leaves its start in p.message.
func (p *pass) load(f file, message io.Reader) (entry, error) {
	e := entry{Item: f.item()}
	p.message.Reset()
	n, err := p.message.ReadFrom(io.LimitReader(message, p.hold))
	switch {
	case err != nil:
	case n < p.hold:
		e.data = bytes.Clone(p.message.Bytes())
	default:
		e.Document, err = mime.Parse(io.MultiReader(bytes.NewReader(p.message.Bytes()), message), p.options)
	}
	return e, err
}

// peek returns as much of what follows as in can hold.
func peek(in *bufio.Reader) ([]byte, error) {
	head, err := in.Peek(in.Size())
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

func hasBOM(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xef\xbb\xbf")) ||
		bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}

// unreadable words a reason without the path, so that it can be tallied.
func unreadable(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return skipUnreadable + ": " + err.Error()
}

// A crReader reads a file whose lines end in CR alone.
type crReader struct{ io.Reader }

func (r crReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}
