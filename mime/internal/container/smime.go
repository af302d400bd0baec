package container

import (
	"bufio"
	"io"
)

// The BER tags and object identifiers of RFC 5652.
const (
	constructed = 0x20
	octetString = 0x04
	objectID    = 0x06

	oidData       = "\x2a\x86\x48\x86\xf7\x0d\x01\x07\x01"
	oidSignedData = "\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02"
)

// SignedContent returns the message inside opaque S/MIME. It does not check the
// signature, for a client shows the message either way. Encrypted mail gives false.
func SignedContent(r *bufio.Reader) (io.Reader, bool) {
	const mostElements = 256 // before the content
	signed := false
	for range mostElements {
		tag, size, ok := berHeader(r)
		if !ok {
			break
		}
		if tag&constructed != 0 {
			continue
		}
		value, _ := r.Peek(min(size, len(oidData)+1))
		oid := string(value)
		if _, _ = r.Discard(size); tag != objectID {
			continue
		}
		if signed && oid == oidData {
			return &octets{source: r}, true
		}
		if signed = signed || oid == oidSignedData; !signed {
			break
		}
	}
	return nil, false
}

// berHeader reads a tag and its length, which is 0 if it is indefinite.
func berHeader(r *bufio.Reader) (tag byte, size int, ok bool) {
	b, err := r.Peek(2)
	if err != nil {
		return 0, 0, false
	}
	tag, size, n := b[0], int(b[1]), 2
	if size >= 0x80 {
		n += size - 0x80
		if b, err = r.Peek(n); err != nil {
			return 0, 0, false
		}
		size = 0
		for _, c := range b[2:] {
			if size >= 1<<23 {
				return 0, 0, false
			}
			size = size<<8 | int(c)
		}
	}
	_, _ = r.Discard(n)
	return tag, size, true
}

// octets reads the content, which a signer that streams splits into many strings.
type octets struct {
	source *bufio.Reader
	left   int
	begun  bool // the tag around the content has been read
	ended  bool
}

func (o *octets) Read(b []byte) (int, error) {
	for o.left == 0 && !o.ended {
		tag, size, ok := berHeader(o.source)
		switch {
		case ok && tag == octetString:
			o.left = size
		case !ok, o.begun && tag != octetString|constructed:
			o.ended = true
		}
		o.begun = true
	}
	if o.ended {
		return 0, io.EOF
	}
	n, err := o.source.Read(b[:min(len(b), o.left)])
	o.left -= n
	return n, err
}
