package model

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"bayesmilter/internal/testenv"
	"bayesmilter/model/statedir"
)

func TestTableIsTheSnapshotPlusLaterLessons(t *testing.T) {
	s, table := openStore(t, t.TempDir()), NewTable()
	teach(t, s, table, "first", 0, 5, Slots-1)
	testenv.Check(t, s.Snapshot(table, func() {}))
	teach(t, s, table, "second", 5, 6)
	teach(t, s, table, "without features")
	if !testenv.Must(storedTable(s)).Equal(table) {
		t.Error("the stored table differs")
	}
	testenv.Check(t, s.Update((*Tx).BreakLineage))
	if _, err := storedTable(s); err == nil {
		t.Error("a snapshot from before a bulk change was used")
	}
}

func encoded(t testing.TB, features int) (*Table, []byte) {
	random, table := rand.New(rand.NewPCG(1, 2)), NewTable()
	for range features {
		table.Add([]Slot{Slot(random.IntN(Slots))}, Label(random.IntN(2)), Weight(random.IntN(1<<20)))
	}
	var out bytes.Buffer
	testenv.Check(t, encodeSnapshot(&out, table, 3, 4))
	return table, out.Bytes()
}

func TestSnapshotOfManyBlocksComesBackWhole(t *testing.T) {
	table, data := encoded(t, 50000)
	got, header, err := decodeSnapshot(bytes.NewReader(data))
	if err != nil || !got.Equal(table) || header.Lineage != 3 || header.Sequence != 4 {
		t.Errorf("header %+v, error %v", header, err)
	}
}

func TestAnyDamageToASnapshotIsNoticed(t *testing.T) {
	_, data := encoded(t, 2)
	for i := range data {
		flipped, zeroed := bytes.Clone(data), bytes.Clone(data)
		flipped[i] ^= 2
		clear(zeroed[i:])
		for _, damaged := range [][]byte{flipped, zeroed, data[:i]} {
			if _, _, err := decodeSnapshot(bytes.NewReader(damaged)); err == nil || errors.Is(err, statedir.ErrNewer) {
				t.Fatalf("damage at byte %d gave %v", i, err)
			}
		}
	}
}

func FuzzSnapshot(f *testing.F) {
	_, data := encoded(f, 20)
	_, empty := encoded(f, 0)
	f.Add(data)
	f.Add([]byte{0, 1, 0, 7, 0})
	f.Fuzz(func(t *testing.T, input []byte) {
		// Random bytes never pass a checksum, so they are also tried as a block.
		head := bytes.Clone(empty[:len(empty)-len(appendBlock(nil, nil))])
		for _, data := range [][]byte{input, appendBlock(appendBlock(head, input), nil)} {
			table, header, err := decodeSnapshot(bytes.NewReader(data))
			if (table == nil) == (err == nil) || err == nil && table.Totals() != header.Totals {
				t.Errorf("table %p with error %v", table, err)
			}
		}
	})
}
