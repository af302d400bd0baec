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
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	u.head, err = peek(u.in)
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
		framed, err = u.unframe(path)
	}
	if err == nil {
		err = u.decompress()
	}
	if err == nil && (u.startsWith("\xef\xbb\xbf") || u.startsWith("\xff\xfe") || u.startsWith("\xfe\xff")) { // saved by a Windows editor
		err = u.push(transform.NewReader(u.in, unicode.BOMOverride(transform.Nop)))
	}
	if err == nil && bytes.IndexByte(u.head, '\n') < 0 && bytes.IndexByte(u.head, '\r') >= 0 { // or by a classic Mac
		err = u.push(crReader{u.in})
	}
	return framed, err
}

var (
	// Dovecot's dbox has a line for the file, and one with each message's size.
	dboxFrame = regexp.MustCompile(`^2 M[0-9a-f]+ [ -~]*\n\x01\x02N +([0-9A-Fa-f]{16})\n`)
	mdboxName = regexp.MustCompile(`^m\.\d+$`)
	// Apple Mail's .emlx has the size, the message, and a property list.
	emlxFrame = regexp.MustCompile(`^(\d{1,10}) *\r?\n[!-9;-~]+:`)
)

func (u *unwrapper) unframe(path string) (framed bool, err error) {
	if len(u.head) == 0 || u.head[0] < '0' || u.head[0] > '9' {
		return false, nil
	}
	var size int64
	if m := dboxFrame.FindSubmatch(u.head); m != nil {
		if mdboxName.MatchString(filepath.Base(path)) || bytes.Contains(u.head, []byte("\n\n\x01\x02N ")) {
			return false, ErrMdbox
		}
		size, err = strconv.ParseInt(string(m[1]), 16, 64)
		_, _ = u.in.Discard(len(m[0])) // peeked, so it is there
	} else if m := emlxFrame.FindSubmatch(u.head); m != nil {
		size, err = strconv.ParseInt(string(m[1]), 10, 64)
		// A file whose first line just happens to be a number has no list at that place.
		start := bytes.IndexByte(u.head, '\n') + 1
		if rest := u.head[min(int64(start)+size, int64(len(u.head))):]; filepath.Ext(path) != ".emlx" &&
			len(u.head) < headBytes && !bytes.HasPrefix(bytes.TrimSpace(rest), []byte("<?xml")) {
			return false, nil
		}
		_, _ = u.in.Discard(start)
	} else {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, u.push(io.LimitReader(u.in, size))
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
