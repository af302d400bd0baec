package mime

import (
	"sync"

	"github.com/zeebo/xxh3"

	"bayesmilter/mime/internal/textbuf"
)

// An identity hashes a message as it streams by. It skips what transport and
// mailboxes add or take away: white space, and the ">" that quotes "From ".
type identity struct {
	hash xxh3.Hasher
	buf  [1024]byte
	n    int
}

var identities = sync.Pool{New: func() any { return new(identity) }}

var counted = func() (t [256]uint8) {
	for c := range t {
		if !textbuf.IsSpace(byte(c)) && c != '>' {
			t[c] = 1
		}
	}
	return t
}()

func newIdentity() *identity {
	id := identities.Get().(*identity)
	id.hash.Reset()
	id.n = 0
	return id
}

func (id *identity) add(b []byte) {
	for len(b) > 0 {
		if id.n > len(id.buf)*3/4 {
			id.flush()
		}
		n, step := id.n, min(len(b), len(id.buf)-id.n)
		for _, c := range b[:step] {
			id.buf[n&(len(id.buf)-1)] = c
			n += int(counted[c])
		}
		id.n, b = n, b[step:]
	}
}

// addExact is add for bytes that need no sifting, which is far quicker.
func (id *identity) addExact(b []byte) {
	id.flush()
	_, _ = id.hash.Write(b)
}

// addField marks off its value, so that text cannot move between fields unseen.
func (id *identity) addField(value string) {
	id.add([]byte{0})
	id.add([]byte(value))
}

func (id *identity) flush() {
	if id.n > 0 {
		_, _ = id.hash.Write(id.buf[:id.n])
		id.n = 0
	}
}

// identifying has the values of the header fields that are part of an identity.
type identifying [len(identifyingNames)]string

var identifyingNames = [...]string{"from", "date", "subject", "message-id"}

// sum ends the use of the identity.
func (id *identity) sum(fields identifying) [16]byte {
	for _, value := range fields {
		id.addField(value)
	}
	id.flush()
	defer identities.Put(id)
	return id.hash.Sum128().Bytes()
}
