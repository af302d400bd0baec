package model

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"bayesmilter/model/statedir"
)

// A snapshot is the magic string and then blocks, each a little-endian 32-bit
// length, a CRC-32 and the payload. The payloads are: the format number; a
// snapshotHeader, which from format 2 on the [Histogram] follows; the slots in use, as varints (the number of slots skipped,
// then the four counts); and nothing, to mark the end.
//
// The format number has a block to itself so that damage to it is not taken
// for a newer format.
const (
	snapshotMagic  = "bayesmilter table\n"
	snapshotFormat = 2
	blockSize      = 64 << 10
	maxBlockSize   = 2 * blockSize
)

type snapshotHeader struct {
	Slots, Lineage, Sequence int64
	Totals                   Totals
}

var errDamagedSnapshot = errors.New("the snapshot is damaged")

func encodeSnapshot(w io.Writer, t *Table, lineage, sequence int64) error {
	header, err := binary.Append(nil, binary.LittleEndian, snapshotHeader{Slots, lineage, sequence, t.Totals()})
	if err == nil {
		header, err = binary.Append(header, binary.LittleEndian, t.Histogram())
	}
	if err != nil {
		return err
	}
	out := appendBlock(appendBlock([]byte(snapshotMagic), []byte{snapshotFormat}), header)
	block := make([]byte, 0, maxBlockSize)
	var skipped uint64
	for s := range Slot(Slots) {
		c := t.At(s)
		if c.Lessons[Ham]|c.Lessons[Spam] == 0 {
			skipped++
			continue
		}
		if len(block) >= blockSize {
			if _, err := w.Write(appendBlock(out, block)); err != nil {
				return err
			}
			out, block = out[:0], block[:0]
		}
		block = binary.AppendUvarint(block, skipped)
		for _, n := range [...]uint32{c.Lessons[Ham], c.Lessons[Spam], c.Weight[Ham], c.Weight[Spam]} {
			block = binary.AppendUvarint(block, uint64(n))
		}
		skipped = 0
	}
	if len(block) > 0 {
		out = appendBlock(out, block)
	}
	_, err = w.Write(appendBlock(out, nil))
	return err
}

// readSnapshotHeader also returns the rest of the header's block.
func readSnapshotHeader(r io.Reader) (header snapshotHeader, rest []byte, _ error) {
	if err := readSnapshotFormat(r); err != nil {
		return header, nil, err
	}
	block, err := readBlock(r, make([]byte, maxBlockSize))
	if err != nil {
		return header, nil, err
	}
	n, err := binary.Decode(block, binary.LittleEndian, &header)
	if err != nil || header.Slots != Slots {
		return header, nil, errDamagedSnapshot
	}
	return header, block[n:], nil
}

func decodeSnapshot(r io.Reader) (*Table, snapshotHeader, error) {
	header, block, err := readSnapshotHeader(r)
	if err != nil {
		return nil, header, err
	}
	buf := make([]byte, maxBlockSize)
	t := NewTable()
	t.totals.Store(&header.Totals)
	if len(block) > 0 {
		if _, err := binary.Decode(block, binary.LittleEndian, t.Histogram()); err != nil {
			return nil, header, errDamagedSnapshot
		}
	}
	for next := uint64(0); ; {
		if block, err = readBlock(r, buf); err != nil {
			return nil, header, err
		}
		if len(block) == 0 {
			return t, header, nil
		}
		for len(block) > 0 {
			var field [5]uint64
			for i := range field {
				value, n := binary.Uvarint(block)
				if n <= 0 || value >= 1<<32 {
					return nil, header, errDamagedSnapshot
				}
				field[i], block = value, block[n:]
			}
			if next += field[0]; next >= Slots {
				return nil, header, errDamagedSnapshot
			}
			t.set(Slot(next), Counts{
				Lessons: [2]uint32{uint32(field[1]), uint32(field[2])},
				Weight:  [2]uint32{uint32(field[3]), uint32(field[4])},
			})
			next++
		}
	}
}

func readSnapshotFormat(r io.Reader) error {
	buf := make([]byte, len(snapshotMagic))
	if _, err := io.ReadFull(r, buf); err != nil || !bytes.Equal(buf, []byte(snapshotMagic)) {
		return errDamagedSnapshot
	}
	format, err := readBlock(r, buf)
	switch {
	case err != nil || len(format) != 1 || format[0] == 0:
		return errDamagedSnapshot
	case format[0] > snapshotFormat:
		return fmt.Errorf("format %d is past %d: %w", format[0], snapshotFormat, statedir.ErrNewer)
	}
	return nil
}

func appendBlock(out, payload []byte) []byte {
	out = binary.LittleEndian.AppendUint32(out, uint32(len(payload)))
	out = binary.LittleEndian.AppendUint32(out, blockSum(payload))
	return append(out, payload...)
}

func readBlock(r io.Reader, buf []byte) ([]byte, error) {
	var frame struct{ Length, Sum uint32 }
	if err := binary.Read(r, binary.LittleEndian, &frame); err != nil || frame.Length > uint32(len(buf)) {
		return nil, errDamagedSnapshot
	}
	payload := buf[:frame.Length]
	if _, err := io.ReadFull(r, payload); err != nil || blockSum(payload) != frame.Sum {
		return nil, errDamagedSnapshot
	}
	return payload, nil
}

// blockSum is inverted so that a stretch of zeros is not a valid end mark.
func blockSum(payload []byte) uint32 { return ^crc32.ChecksumIEEE(payload) }
