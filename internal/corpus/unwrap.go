package corpus

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
)

// A compressed file may expand to the greater of maxExpanded and maxRatio
// times its size. Mail shrinks to between a half and a twentieth.
const (
	maxExpanded   = 100 << 20
	maxRatio      = 100
	maxZstdWindow = 32 << 20
)

var errExpands = FormatError(fmt.Sprintf("it expands to over %d MB and over %d times its size: if it really is mail, decompress it first", maxExpanded>>20, maxRatio))

// An unwrapper takes off what programs put around stored mail. It keeps its
// buffers from one file to the next.
type unwrapper struct {
	layers []*bufio.Reader
	depth  int
	in     *bufio.Reader // the innermost layer
	head   []byte        // the start of in

	gzip gzip.Reader
	zstd *zstd.Decoder
}

// start begins a new file.
func (u *unwrapper) start(r io.Reader) error {
	u.depth = 0
	return u.push(r)
}

// push makes r the innermost layer.
func (u *unwrapper) push(r io.Reader) (err error) {
	if u.depth == len(u.layers) {
		u.layers = append(u.layers, bufio.NewReaderSize(nil, headBytes))
	}
	u.in = u.layers[u.depth]
	u.depth++
	u.in.Reset(r)
	if u.head, err = peek(u.in); err == nil && len(u.head) < headBytes {
		u.in.Reset(bytes.NewReader(u.head)) // that was all, so the source need not be asked again
		u.head, err = peek(u.in)
	}
	return err
}

func (u *unwrapper) startsWith(prefix string) bool { return bytes.HasPrefix(u.head, []byte(prefix)) }

// openText leaves a text or a table in u.in.
func (u *unwrapper) openText(r io.Reader) error {
	if err := u.start(r); err != nil {
		return err
	}
	return u.decompress()
}

// openMail leaves a message or an mbox in u.in. A frame holds one message.
func (u *unwrapper) openMail(path string, r io.Reader) (framed bool, err error) {
	if err = u.start(r); err == nil {
		framed, err = u.unframeDbox(path)
	}
	if err == nil {
		err = u.decompress()
	}
	if err == nil {
		err = u.undoEditor()
	}
	if err != nil || framed {
		return framed, err
	}
	return u.unframeEmlx()
}

// undoEditor reads a file as Windows or a classic Mac saves it.
func (u *unwrapper) undoEditor() (err error) {
	if u.startsWith("\xef\xbb\xbf") || u.startsWith("\xff\xfe") || u.startsWith("\xfe\xff") {
		err = u.push(decode(u.in, encoding.Nop))
	}
	if err == nil && bytes.IndexByte(u.head, '\n') < 0 && bytes.IndexByte(u.head, '\r') >= 0 {
		err = u.push(crReader{u.in})
	}
	return err
}

var (
	// Dovecot's dbox has a line for the file, and one with each message's size.
	dboxFrame = regexp.MustCompile(`^2 M[0-9a-f]+ [ -~]*\n\x01\x02N +([0-9A-Fa-f]{16})\n`)
	mdboxName = regexp.MustCompile(`^m\.\d+$`)
	// Apple Mail's .emlx has the size, the message, and a property list.
	emlxFrame = regexp.MustCompile(`^((\d{1,10}) *\r?\n)[!-9;-~]+:`)
)

func (u *unwrapper) unframeDbox(path string) (framed bool, _ error) {
	m := dboxFrame.FindSubmatch(u.head)
	if m == nil {
		return false, nil
	}
	if mdboxName.MatchString(filepath.Base(path)) || bytes.Contains(u.head, []byte("\n\n\x01\x02N ")) {
		return false, ErrMdbox
	}
	size, _ := strconv.ParseInt(string(m[1]), 16, 64) // it is all digits, and too large a one is clamped
	return true, u.enter(len(m[0]), size)
}

func (u *unwrapper) unframeEmlx() (framed bool, _ error) {
	m := emlxFrame.FindSubmatch(u.head)
	if m == nil {
		return false, nil
	}
	size, _ := strconv.ParseInt(string(m[2]), 10, 64) // it is all digits
	if len(u.head) < headBytes {
		// The list says better where the message ends, since new line ends spoil
		// the size. Without one, the first line only happens to be a number.
		end := bytes.LastIndex(u.head, []byte("<?xml"))
		if end < len(m[1]) || !bytes.Contains(u.head[end:], []byte("<plist")) {
			return false, nil
		}
		size = int64(end - len(m[1]))
	}
	return true, u.enter(len(m[1]), size)
}

// enter narrows the input to what a frame holds.
func (u *unwrapper) enter(start int, size int64) error {
	_, _ = u.in.Discard(start) // peeked, so it is there
	return u.push(io.LimitReader(u.in, size))
}

// decompress goes by content, since Dovecot's compressed files have ordinary names.
func (u *unwrapper) decompress() (err error) {
	isGzip, isZstd := u.startsWith("\x1f\x8b\x08"), u.startsWith("\x28\xb5\x2f\xfd")
	if isBzip2 := u.startsWith("BZh") && len(u.head) > 10 && string(u.head[4:10]) == "1AY&SY"; !isGzip && !isZstd && !isBzip2 {
		return nil
	}
	e := &expansion{packed: countingReader{Reader: u.in}}
	switch {
	case isGzip:
		e.unpacked, err = &u.gzip, u.gzip.Reset(&e.packed)
	case isZstd:
		if u.zstd == nil { // without concurrency it starts no goroutine, and needs no closing
			if u.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow)); err != nil {
				return err
			}
		}
		e.unpacked, err = u.zstd, u.zstd.Reset(&e.packed)
	default:
		e.unpacked = bzip2.NewReader(&e.packed)
	}
	if err != nil {
		return undecompressed(err)
	}
	return u.push(e)
}

// An expansion reads a decompressor, up to the limits.
type expansion struct {
	packed   countingReader
	unpacked io.Reader
	size     int64
}

func (e *expansion) Read(p []byte) (int, error) {
	n, err := e.unpacked.Read(p)
	if e.size += int64(n); e.size > max(maxExpanded, maxRatio*e.packed.count) {
		return 0, errExpands
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = undecompressed(err)
	}
	return n, err
}

// undecompressed does not wrap err, which readers would take for the end of the data.
func undecompressed(err error) error {
	return errors.New("it cannot be decompressed: " + err.Error())
}

// peek returns as much of what follows as in can hold.
func peek(in *bufio.Reader) ([]byte, error) {
	head, err := in.Peek(in.Size())
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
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
