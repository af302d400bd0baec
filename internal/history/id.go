package history

import (
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// An ID names one verdict. It is the time in milliseconds followed by 48
// random bits, so nodes and restarts need no coordination to keep IDs apart.
type ID [12]byte

var idEncoding = base32.NewEncoding("0123456789abcdefghijklmnopqrstuv").WithPadding(base32.NoPadding)

// NewID makes the ID of a verdict given at t.
func NewID(t time.Time) ID {
	id := firstID(t)
	// The runtime's generator is ChaCha8 seeded by the kernel: one ID does not
	// give away the next.
	var random [8]byte
	binary.BigEndian.PutUint64(random[:], rand.Uint64())
	copy(id[6:], random[:])
	return id
}

// firstID is the lowest ID of t.
func firstID(t time.Time) ID {
	var id ID
	binary.BigEndian.PutUint64(id[:], uint64(max(0, t.UnixMilli()))<<16)
	return id
}

// ParseID is the inverse of [ID.String], in either letter case.
func ParseID(s string) (ID, error) {
	var id ID
	raw, err := idEncoding.DecodeString(strings.ToLower(s))
	if err != nil || len(raw) != len(id) {
		return id, fmt.Errorf("%q is not a verdict's ID: copy the 20 characters after id= in X-Spam-Verdict", s)
	}
	return ID(raw), nil
}

// Time returns when the verdict was given.
func (id ID) Time() time.Time { return time.UnixMilli(id.milli()) }

func (id ID) milli() int64 { return int64(binary.BigEndian.Uint64(id[:]) >> 16) }

// IsZero reports whether id names no verdict.
func (id ID) IsZero() bool { return id == ID{} }

func (id ID) String() string { return idEncoding.EncodeToString(id[:]) }

// MarshalText writes the ID as it stands in a header.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText is the inverse of [ID.MarshalText].
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}
