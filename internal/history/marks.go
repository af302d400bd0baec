package history

import (
	"cmp"
	"database/sql"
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

// isKnown is [Mark.Known] in SQL, as the index of marked verdicts has it.
const isKnown = `mark_source >= 3`

// Known reports whether a person has said what the mail is.
func (m Mark) Known() bool { return m.Source >= Reported }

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

// mark puts marks on the verdicts of messages, and keeps the counters in step.
func (v *view) mark(messages [][16]byte, marks map[[16]byte]Mark) error {
	// Most messages of an import have no verdict, which one query shows for all.
	var judged [][16]byte
	if err := v.Each(func(rows *sql.Rows) error {
		var i int
		err := rows.Scan(&i)
		judged = append(judged, messages[i])
		return err
	}, `WITH RECURSIVE place(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM place WHERE 16 * (i + 1) < length(?1))
		SELECT i FROM place WHERE EXISTS (SELECT 1 FROM verdicts WHERE substr(identity, 1, 4) = substr(?1, 16 * i + 1, 4))`, concatenated(messages)); err != nil {
		return err
	}
	changes := hours{}
	for _, identity := range judged {
		if err := v.markCopies(identity, marks[identity], changes); err != nil {
			return err
		}
	}
	return v.addHours(changes)
}

func concatenated(identities [][16]byte) (all []byte) {
	for _, identity := range identities {
		all = append(all, identity[:]...)
	}
	return all
}

// ofMessage picks the verdicts on a message. The index has a part of each identity, to stay small.
const ofMessage = `substr(identity, 1, 4) = substr(?, 1, 4) AND identity = ?`

func (v *view) markCopies(identity [16]byte, mark Mark, changes hours) error {
	var rows []row
	end := firstID(mark.Time.Add(time.Millisecond))
	if err := v.eachRow(func(r *row) { rows = append(rows, *r) }, `verdicts WHERE `+ofMessage+` AND +id < ?`, identity[:], identity[:], end[:]); err != nil {
		return err
	}
	if mark.Source == Automatic {
		// The filter's own lesson gives way to anything that a person did.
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
		changes.countMark(&rows[i].Record, -1)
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
		changes.countMark(&worst.Record, 1)
	}
	for _, r := range rows {
		if err := v.Exec(`UPDATE verdicts SET mark_source = ?, mark_label = ?, mark_time = ?, mark_user = ?, counted = ? WHERE seq = ?`,
			int64(mark.Source), int64(mark.Label), mark.Time.UnixMilli(), mark.User, mark.Known() && r.seq == worst.seq, r.seq); err != nil {
			return err
		}
	}
	return nil
}
