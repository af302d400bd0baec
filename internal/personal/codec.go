package personal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"bayesmilter/model"
)

// An encoded user is, in little-endian order, a header, the reports, the
// entries, and a CRC-32 of all that.
type header struct {
	Reports, Entries uint32
	Totals           model.Totals
}

var errDamaged = errors.New("a user's table is damaged")

// Encode returns the user as bytes, or nil if they have no reports.
func (u *User) Encode() ([]byte, error) {
	if len(u.reports) == 0 {
		return nil, nil
	}
	var start bytes.Buffer
	if err := errors.Join(
		binary.Write(&start, binary.LittleEndian, header{uint32(len(u.reports)), uint32(len(u.words.entries)), u.words.totals}),
		binary.Write(&start, binary.LittleEndian, u.reports),
	); err != nil {
		return nil, err
	}
	start.Grow(4*len(u.words.entries) + crc32.Size)
	body := start.Bytes()
	for _, e := range u.words.entries {
		body = binary.LittleEndian.AppendUint32(body, uint32(e))
	}
	return binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body)), nil
}

// Decode is the inverse of [User.Encode].
func Decode(body []byte) (*User, error) {
	end := len(body) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(body[end:]) != crc32.ChecksumIEEE(body[:end]) {
		return nil, errDamaged
	}
	var h header
	at, err := binary.Decode(body, binary.LittleEndian, &h)
	if err != nil || int64(end-at) != int64(h.Reports)*int64(binary.Size(report{}))+4*int64(h.Entries) {
		return nil, errDamaged
	}
	reports, entries := make([]report, h.Reports), make([]entry, h.Entries)
	n, err := binary.Decode(body[at:], binary.LittleEndian, reports)
	if err != nil {
		return nil, errDamaged
	}
	for i := range entries {
		entries[i] = entry(binary.LittleEndian.Uint32(body[at+n+4*i:]))
	}
	return &User{newSparse(entries, h.Totals), reports}, nil
}
