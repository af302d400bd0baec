package history

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"bayesmilter/model"
)

// A Mark is the last lesson on a message, as its verdicts show it.
type Mark struct {
	Source Source      `json:"source"`
	Label  model.Label `json:"label"`
	Time   time.Time   `json:"time"`
	User   string      `json:"user,omitempty"` // who reported it
}

// A Source is where a mark came from. The numbers are stored.
type Source uint8

// The sources. Those from Reported on are people's word, and so evidence.
const (
	Unmarked  Source = iota
	Forgotten        // the lesson was taken back
	Automatic        // the filter taught itself, or passed the mail over
	Reported         // by a user
	Corrected        // by an administrator
	Reviewed         // by an administrator, on mail that the review picked
	Imported         // by bulk training
)

func sourceNames() []string {
	return []string{"none", "forgotten", "automatic", "user", "administrator", "review", "training"}
}

func (s Source) String() string {
	if names := sourceNames(); int(s) < len(names) {
		return names[s]
	}
	return "unknown"
}

// MarshalText writes the source's name.
func (s Source) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is the inverse of [Source.MarshalText].
func (s *Source) UnmarshalText(text []byte) error {
	i := slices.Index(sourceNames(), string(text))
	if i < 0 {
		return fmt.Errorf("%q is not a source of lessons", text)
	}
	*s = Source(i)
	return nil
}

// Known reports whether a person has said what the mail is.
func (m Mark) Known() bool { return m.Source >= Reported }

func (m Mark) byte() byte { return byte(m.Source)<<1 | byte(m.Label) }
func markOf(b byte) Mark  { return Mark{Source: Source(b >> 1), Label: model.Label(b & 1)} }

// Mark notes a lesson, or its end, on the verdicts given so far on a message.
// Later copies are scored by a model that was told the answer, and stay
// unmarked. It does not wait for the disk.
func (h *History) Mark(identity [16]byte, m Mark) {
	h.mu.Lock()
	if h.accepting() && (m.Source != Automatic || h.marks[identity].Source == Unmarked) {
		h.marks[identity] = m
	}
	h.mu.Unlock()
	h.wakeWriter()
}

// copies are the places of the verdicts that may be on one message.
type copies struct {
	identity [16]byte
	seqs     []int64
}

// copiesOf finds the verdicts on the given messages, newest message first.
func (v *view) copiesOf(marks map[[16]byte]Mark) ([]copies, error) {
	// The bits spare nearly every place a look into the map.
	var likely [1 << 16 / 8]byte
	places := make(map[uint64][]int64, len(marks))
	for identity := range marks {
		prefix := binary.BigEndian.Uint64(identity[:])
		likely[uint16(prefix)/8] |= 1 << (prefix % 8)
		places[prefix] = nil
	}
	blocks, err := v.blocks()
	if err != nil {
		return nil, err
	}
	for _, b := range blocks {
		column, err := v.column(b, identitiesField)
		if err != nil {
			return nil, err
		}
		for place := range len(column) / identitySize {
			prefix := binary.BigEndian.Uint64(column[place*identitySize:])
			if likely[uint16(prefix)/8]&(1<<(prefix%8)) == 0 || prefix == 0 {
				continue
			}
			if seqs, wanted := places[prefix]; wanted {
				places[prefix] = append(seqs, b.first()+int64(place))
			}
		}
	}
	var found []copies
	for identity := range marks {
		if seqs := places[binary.BigEndian.Uint64(identity[:])]; len(seqs) > 0 {
			found = append(found, copies{identity, seqs})
		}
	}
	slices.SortFunc(found, func(a, b copies) int { return cmp.Compare(b.seqs[0], a.seqs[0]) })
	return found, nil
}

// A marker changes marks, and keeps columns and counters in step with them.
type marker struct {
	*view
	hours   hours
	patches map[int64]byte // by seq
}

func (v *view) mark(messages []copies, marks map[[16]byte]Mark) error {
	m := marker{v, hours{}, map[int64]byte{}}
	for _, c := range messages {
		if err := m.markCopies(c, marks[c.identity]); err != nil {
			return err
		}
	}
	if err := m.patchFacts(); err != nil {
		return err
	}
	return v.addHours(m.hours)
}

func (m *marker) markCopies(c copies, mark Mark) error {
	var rows []row
	for _, seq := range c.seqs {
		found, err := m.rows(seq, seq)
		if err != nil {
			return err
		}
		if len(found) == 1 && found[0].Identity == c.identity && found[0].ID.milli() <= mark.Time.UnixMilli() {
			rows = append(rows, found[0])
		}
	}
	if mark.Source == Automatic {
		// The filter's own opinion gives way to anything that a person did.
		rows = slices.DeleteFunc(rows, func(r row) bool { return r.Mark.Source != Unmarked })
	}
	if len(rows) == 0 {
		return nil
	}
	if i := slices.IndexFunc(rows, func(r row) bool { return r.counted }); i >= 0 {
		old := rows[i].Mark
		repeated := mark.Known() && mark.Label == old.Label
		if repeated && (mark.Source == old.Source || mark.Source == Corrected && old.Source == Reviewed) {
			return nil // as after a retrain, which tells of every lesson again
		}
		m.hours.countMark(&rows[i].Record, -1)
		if repeated {
			// To hear it again is no new report, and says nothing of the copies
			// that came in between.
			mark.Time = old.Time
			rows = slices.DeleteFunc(rows, func(r row) bool { return r.Mark.Source == Unmarked })
		}
	}

	// A message counts once, by the copy that fared worst.
	worst := slices.MaxFunc(rows, func(a, b row) int {
		order := cmp.Or(cmp.Compare(a.Action, b.Action), cmp.Compare(a.Score, b.Score))
		if mark.Label == model.Spam {
			return -order
		}
		return order
	})
	if worst.Mark = mark; mark.Known() {
		m.hours.countMark(&worst.Record, 1)
	}
	for _, r := range rows {
		m.patches[r.seq] = mark.byte()
		if err := m.Exec(`UPDATE verdicts SET mark = ?, marked = ?, counted = ? WHERE seq = ?`,
			int(mark.byte()), mark.Time.UnixMilli(), mark.Known() && r.seq == worst.seq, r.seq); err != nil {
			return err
		}
	}
	return nil
}

func (m *marker) patchFacts() error {
	byBlock := map[int64][]int64{}
	for seq := range m.patches {
		byBlock[seq/blockSize] = append(byBlock[seq/blockSize], seq)
	}
	next, err := m.nextSeq()
	if err != nil {
		return err
	}
	delete(byBlock, next/blockSize) // still open
	for number, seqs := range byBlock {
		facts, err := m.column(&block{number: number}, factsField)
		if err != nil {
			return err
		}
		for _, seq := range seqs {
			factAt(facts, int(seq%blockSize))[factMark] = m.patches[seq]
		}
		if err := m.Exec(`UPDATE columns SET data = ? WHERE key = ?`, facts, columnKey(number, factsField)); err != nil {
			return err
		}
	}
	return nil
}
