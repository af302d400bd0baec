package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"syscall"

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
	data     []byte           // a message, or
	row      *row             // a row of a table
	attached []*mime.Document // for a reader of attached messages
	progress int64            // bytes of the sources read since the entry before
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

	headerOnly bool // drop each message's body
	attached   bool // read the messages attached to each message
}

// errStop unwinds the reading when the caller wants no more.
var errStop = errors.New("stopped")

// entries yields the messages unparsed. An entry's data is good until the next.
func (r reader) entries(files iter.Seq[file]) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		p := pass{reader: r, yield: yield}
		files(p.read)
	}
}

// A pass is one reading of the files, with the buffers that they share.
type pass struct {
	reader
	yield  func(entry, error) bool
	source countingReader
	unwrapper
	message bytes.Buffer
}

func (p *pass) emit(e entry) error {
	e.progress, p.source.count = p.source.count, 0
	if !p.yield(e, nil) {
		return errStop
	}
	return nil
}

// read yields a file's entries, and reports whether to go on to the next file.
func (p *pass) read(f file) bool {
	err := p.readFile(f)
	if err != nil && !errors.Is(err, errStop) && !f.named && !errors.Is(err, ErrMdbox) {
		err = p.emit(f.skipped(unreadable(err)))
	}
	if err != nil && !errors.Is(err, errStop) {
		p.yield(entry{}, f.explain(err))
	}
	return err == nil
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
		opened, err := f.open()
		if err != nil {
			return err
		}
		defer opened.Close()
		p.source.Reader = opened
	}
	if f.table {
		if err := p.openText(&p.source); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
		return readTable(f, p.in, p.emit)
	}
	return p.readMail(f)
}

// open gives the caller the file to close.
func (f file) open() (*os.File, error) {
	if f.opened != nil {
		return f.opened, nil
	}
	mode := os.O_RDONLY
	if !f.named { // A named one may be a pipe. For the others this saves four system calls.
		mode |= syscall.O_NONBLOCK
	}
	return os.OpenFile(f.path, mode, 0)
}

func (p *pass) readMail(f file) error {
	framed, err := p.openMail(f.path, &p.source)
	if err == nil {
		err = checkFormat(f.path, p.head)
	}
	if err != nil {
		return err
	}
	envelope := envelopeLength(p.head)
	head, message := p.head[envelope:], io.Reader(p.in)
	_, _ = p.in.Discard(envelope) // peeked, so it is there
	switch {
	case envelope > 0 && !f.single && !framed:
		// Takeout's "All mail Including Spam and Trash" has its folders inside.
		if f.skipMbox != "" && !stateOf(head).gmail {
			return p.emit(f.skipped(f.skipMbox))
		}
		return p.readMbox(f)
	case isBinary(head):
		if !f.named || !f.trusted {
			return p.emit(f.skipped(skipBinary))
		}
		message = bytes.NewReader(nil)
	case !f.trusted:
		if why := whyNotMail(head); why != "" {
			return p.emit(f.skipped(why))
		}
	}
	e := entry{Item: f.item()}
	if err = p.begin(message); err == nil {
		err = p.finish(&e, message)
	}
	if err != nil {
		return err
	}
	return p.emit(e)
}

func (p *pass) readMbox(f file) error {
	box := mbox{in: p.in}
	for number, more := 1, true; more; number++ {
		if err := p.begin(&box); err != nil {
			return err
		}
		e, wanted := entry{Item: f.item()}, true
		if f.picks != nil {
			e.Key, e.Labelled = entryKey(p.message.Bytes()), true
			e.Label, wanted = f.picks[e.Key]
		}
		if wanted {
			if err := p.finish(&e, &box); err != nil {
				return err
			}
		}
		if _, err := io.Copy(io.Discard, &box); err != nil {
			return err
		}
		more = box.next()
		alone := number == 1 && !more
		if !alone {
			e.Name = fmt.Sprintf("%s#%d", e.Name, number)
		}
		if e.Skip = f.whyNotEntry(p.message.Bytes()); alone && f.trusted && e.Skip != skipBinary {
			e.Skip = ""
		}
		if wanted {
			if err := p.emit(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// begin reads as much of a message into p.message as may be held.
func (p *pass) begin(message io.Reader) error {
	p.message.Reset()
	_, err := p.message.ReadFrom(io.LimitReader(message, p.hold))
	return err
}

// finish gives e the message that was begun.
func (p *pass) finish(e *entry, rest io.Reader) (err error) {
	start := p.message.Bytes()
	switch {
	case p.attached:
		e.attached, err = mime.ParseAttached(io.MultiReader(bytes.NewReader(start), rest), p.options)
	case p.headerOnly:
		e.data = headerOf(start)
	case int64(len(start)) < p.hold:
		e.data = start
	default:
		e.Document, err = mime.Parse(io.MultiReader(bytes.NewReader(start), rest), p.options)
	}
	return err
}

// explain adds the file's name to an error that lacks it.
func (f file) explain(err error) error {
	if _, named := errors.AsType[*fs.PathError](err); named || f.table || f.err != nil {
		return err
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

// unreadable words a reason without the path, so that it can be tallied.
func unreadable(err error) string {
	if format, ok := errors.AsType[FormatError](err); ok {
		return format.Error()
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return skipUnreadable + ": " + err.Error()
}
