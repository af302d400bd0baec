package mime

import (
	"math"
	"sync"

	"github.com/zeebo/xxh3"

	"bayesmilter/mime/internal/textbuf"
)

// An identity hashes a message as it streams by. It skips what transport and
// mailboxes add or take away: white space, and the ">" that quotes "From ".
type identity struct {
	hash xxh3.Hasher
	buf  [2048]byte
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
	const step = math.MaxUint8
	for ; len(b) > 0; b = b[min(step, len(b)):] {
		if id.n+step >= len(id.buf) {
			id.flush()
		}
		id.n += int(sift((*[step + 1]byte)(id.buf[id.n:]), b[:min(step, len(b))]))
	}
}

// sift copies the bytes that count, and returns how many. Every byte of a text
// passes here, so the loop is unrolled and needs no branch and no bounds check.
func sift(out *[math.MaxUint8 + 1]byte, b []byte) (n uint8) {
	put := func(c byte) {
		out[n] = c
		n += counted[c]
	}
	for ; len(b) > 8; b = b[8:] {
		put(b[0])
		put(b[1])
		put(b[2])
		put(b[3])
		put(b[4])
		put(b[5])
		put(b[6])
		put(b[7])
	}
	for _, c := range b {
		put(c)
	}
	return n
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
