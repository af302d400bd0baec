package model

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"time"
)

// KeptVersions is how many of the newest versions [Tx.TrimVersions] keeps.
const KeptVersions = 30

// A Version describes the model as it was at one moment.
type Version struct {
	Number   int    `json:"number"`
	Parent   int    `json:"parent"`         // the version that it was made from, or 0
	Created  Clock  `json:"created"`        // its place among the lessons' stamps
	Made     int64  `json:"made,omitempty"` // in Unix microseconds; format 1 has only Created
	Origin   Origin `json:"origin"`
	Settings string `json:"settings"`
	Ham      int64  `json:"ham"`
	Spam     int64  `json:"spam"`
}

// Time returns when the version was made.
func (v Version) Time() time.Time { return time.UnixMicro(cmp.Or(v.Made, int64(v.Created))) }

// A Member is an active lesson as a version had it.
type Member struct {
	Identity []byte
	Label    uint8
	Weight   Weight
	Teacher  Teacher
	Teaching Clock // of its stamp

	Bin       Bin
	SiteScore int8
	Replaced  Replaced
}

// Revert returns the lesson as the version had it.
func (m Member) Revert(l Lesson) Lesson {
	l.Label, l.Teacher, l.Replaced = Label(m.Label), m.Teacher, m.Replaced
	l.Weight, l.Bin, l.SiteScore = m.Weight, m.Bin, m.SiteScore
	return l
}

// Describe fills in the counts of a version that is made of the given lessons.
func (v *Version) Describe(lessons []Lesson) {
	for _, l := range lessons {
		v.count(l)
	}
}

func (v *Version) count(l Lesson) {
	switch {
	case l.State != Active:
	case l.Label == Ham:
		v.Ham++
	default:
		v.Spam++
	}
}

// SaveVersion records the active lessons, as the transaction has them so far, as
// the current version.
func (t *Tx) SaveVersion(origin Origin, now Clock) error {
	version := Version{Parent: t.Head.Version, Created: now, Made: time.Now().UnixMicro(), Origin: origin, Settings: t.Head.Settings}
	if err := t.tx.QueryRow("SELECT coalesce(max(number), 0) + 1 FROM versions").Scan(&version.Number); err != nil {
		return err
	}
	members := make([]Member, 0, max(0, t.Head.Kept[Ham]+t.Head.Kept[Spam]+t.Head.Reports-t.Head.Suspended))
	if err := t.EachLesson(func(l Lesson) error {
		if version.count(l); l.State == Active {
			members = append(members, Member{bytes.Clone(l.Identity[:]), uint8(l.Label), l.Weight, l.Teacher, l.Stamp.Teaching.Clock, l.Bin, l.SiteScore, l.Replaced})
		}
		return nil
	}); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(members); err != nil {
		return err
	}
	described, err := json.Marshal(version)
	if err != nil {
		return err
	}
	if err := t.statements.Exec("INSERT INTO versions VALUES (?, ?, ?)", version.Number, string(described), encoded.Bytes()); err != nil {
		return err
	}
	t.Head.Version, t.Head.Changed, t.Head.Clock = version.Number, false, max(t.Head.Clock, now)
	return nil
}

// TrimVersions drops the oldest versions, but neither the current one nor the
// one that it was made from, which a rollback may have made as old as any.
func (t *Tx) TrimVersions() error {
	return t.statements.Exec(`DELETE FROM versions WHERE number <= (SELECT max(number) FROM versions) - ?1
		AND number NOT IN (?2, (SELECT json ->> 'parent' FROM versions WHERE number = ?2))`, KeptVersions, t.Head.Version)
}

// Versions returns the kept versions, oldest first.
func (v *View) Versions() (found []Version, err error) {
	err = v.statements.Each(func(rows *sql.Rows) error {
		var described []byte
		if err := rows.Scan(&described); err != nil {
			return err
		}
		found = append(found, Version{})
		return json.Unmarshal(described, &found[len(found)-1])
	}, "SELECT json FROM versions ORDER BY number")
	return found, err
}

// Members returns the lessons of a kept version.
func (v *View) Members(number int) (map[Key]Member, error) {
	var encoded []byte
	var members []Member
	err := v.tx.QueryRow("SELECT members FROM versions WHERE number = ?", number).Scan(&encoded)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&members)
	}
	if err != nil {
		return nil, fmt.Errorf("reading version %d: %w", number, err)
	}
	found := make(map[Key]Member, len(members))
	for _, m := range members {
		if len(m.Identity) != len(Identity{}) || Label(m.Label) > Spam {
			return nil, fmt.Errorf("reading version %d: %w", number, errDamagedLesson)
		}
		found[Key{Identity(m.Identity), m.Teacher.Owner()}] = m
	}
	return found, nil
}
