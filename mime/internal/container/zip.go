package container

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"iter"
)

// IsZip reports whether a file starts as a zip archive does.
func IsZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// ZipNames yields the undecoded paths in an archive's central directory, which
// are those that an archiver shows, and are not encrypted. It looks for the
// entries' signature, since their offset comes only at the end of the file.
func ZipNames(r *bufio.Reader) iter.Seq[string] {
	const (
		signature    = "PK\x01\x02"
		nameLengthAt = 28
		nameAt       = 46
	)
	return func(yield func(string) bool) {
		for {
			b, _ := r.Peek(max(r.Buffered(), nameAt))
			if len(b) < nameAt {
				return
			}
			if i := bytes.Index(b, []byte(signature)); i != 0 {
				if i < 0 {
					i = len(b) - len(signature)
				}
				_, _ = r.Discard(i)
				continue
			}
			length := int(binary.LittleEndian.Uint16(b[nameLengthAt:]))
			kept := min(length, 1024) // the end, which has the extension
			_, _ = r.Discard(nameAt + length - kept)
			name, _ := r.Peek(kept)
			if len(name) > 0 && name[len(name)-1] != '/' && !yield(string(name)) {
				return
			}
			_, _ = r.Discard(len(name))
		}
	}
}
