package model

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"math/rand/v2"
)

// A Delta is one lesson entering or leaving a table.
type Delta struct {
	Remove   bool
	Label    Label
	Weight   Weight
	Bin      Bin
	Features []Slot
}

// Undone returns the delta that takes d back.
func (d Delta) Undone() Delta {
	d.Remove = !d.Remove
	return d
}

// Apply adds or removes the delta's lesson.
func (t *Table) Apply(d Delta) {
	if d.Remove {
		t.Remove(d.Features, d.Label, d.Weight)
		t.Tally(d.Label, d.Bin, -1)
	} else {
		t.Add(d.Features, d.Label, d.Weight)
		t.Tally(d.Label, d.Bin, 1)
	}
}

// Journal records a change to the table, so that the last snapshot can be
// brought up to date without reading a document.
func (t *Tx) Journal(d Delta) error {
	slots := make([]byte, 0, 4*len(d.Features))
	for _, s := range d.Features {
		slots = binary.LittleEndian.AppendUint32(slots, uint32(s))
	}
	t.Head.Sequence++
	return t.statements.Exec("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?)", t.Head.Sequence, d.Remove, d.Label, d.Weight, slots, d.Bin)
}

// BreakLineage records that the table changed in ways that were not journaled,
// which makes every earlier snapshot useless.
func (t *Tx) BreakLineage() error {
	t.Head.Lineage = rand.Int64()
	return t.trimJournal(t.Head.Sequence)
}

func (t *Tx) trimJournal(through int64) error {
	t.Head.Trimmed = max(t.Head.Trimmed, through)
	return t.statements.Exec("DELETE FROM journal WHERE sequence <= ?", through)
}

var errDamagedJournal = errors.New("the journal is damaged")

func (v *View) replay(table *Table, after int64) error {
	var d Delta
	return v.statements.Each(func(rows *sql.Rows) error {
		var slots sql.RawBytes
		if err := rows.Scan(&d.Remove, (*uint8)(&d.Label), &d.Weight, &slots, (*uint8)(&d.Bin)); err != nil {
			return err
		}
		for d.Features = d.Features[:0]; len(slots) >= 4; slots = slots[4:] {
			s := Slot(binary.LittleEndian.Uint32(slots))
			if s >= Slots {
				return errDamagedJournal
			}
			d.Features = append(d.Features, s)
		}
		if d.Label > Spam {
			return errDamagedJournal
		}
		table.Apply(d)
		return nil
	}, "SELECT remove, label, weight, slots, bin FROM journal WHERE sequence > ? ORDER BY sequence", after)
}
