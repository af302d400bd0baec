package history

import (
	"context"
	"database/sql"
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"bayesmilter/internal/campaign"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// convertBatch is how many verdicts one transaction converts.
const convertBatch = 4096

// convert moves the verdicts of format 1, each packed into one value, to their
// columns. It goes in steps, so that it needs little room on the disk and takes
// up where a crash left it. No verdict may be added until it has succeeded.
func convert(db beginner) error {
	ctx := context.Background()
	var left int64
	err := transact(ctx, db, true, func(v *view) (err error) {
		left, err = v.number(`SELECT count(*) FROM sqlite_schema WHERE name = 'format1_verdicts'`)
		return err
	})
	for more := left > 0; more && err == nil; {
		err = transact(ctx, db, false, func(v *view) (err error) {
			more, err = v.convertSome()
			return err
		})
	}
	return err
}

func (v *view) convertSome() (more bool, err error) {
	var r row
	err = v.Each(func(rows *sql.Rows) error {
		var mark, marked int64
		var packed sql.RawBytes
		r, more = row{}, true
		if err := rows.Scan(&r.seq, &mark, &marked, &r.counted, &packed); err != nil {
			return err
		}
		if !r.unpack(packed) {
			return v.Exec(`DELETE FROM documents WHERE seq = ?`, r.seq) // a damaged verdict costs that verdict alone
		}
		r.Mark = Mark{Source: Source(mark >> 1), Label: model.Label(mark & 1), Time: time.UnixMilli(marked)}
		return v.insertRow(&r)
	}, `SELECT seq, mark, marked, counted, record FROM format1_verdicts ORDER BY seq LIMIT ?`, convertBatch)
	switch {
	case err != nil:
		return false, err
	case more:
		return true, v.Exec(`DELETE FROM format1_verdicts WHERE seq <= ?`, r.seq)
	}
	return false, v.Exec(`DROP TABLE format1_verdicts`)
}

// unpack reads a record of format 1, and reports whether it was whole.
func (r *Record) unpack(data []byte) bool {
	if len(data) < len(r.ID)+len(r.Identity) {
		return false
	}
	r.ID, r.Identity = ID(data), [16]byte(data[len(r.ID):])
	u := unpacker{data: data[len(r.ID)+len(r.Identity):]}
	r.Score, r.Candidate.Score = u.float(), u.float()
	r.Action, r.Mode, r.Candidate.Key = policy.Action(u.number()), policy.Mode(u.number()), u.number()
	r.Features, r.Unknown, r.SeenOnce = int(u.number()), int(u.number()), int(u.number())
	r.campaign = campaign.Sketch{uint32(u.number()), uint32(u.number()), uint32(u.number())}
	r.VIP, r.Entry.Unverified, r.HasText = u.number() == 1, u.number() == 1, u.number() == 1
	for _, t := range []*policy.Threshold{&r.Thresholds.Tag, &r.Thresholds.Quarantine, &r.Thresholds.Reject} {
		t.On, t.Score = u.number() == 1, u.float()
	}
	for _, s := range []*string{(*string)(&r.Reason), (*string)(&r.Entry.List), &r.Entry.Match,
		&r.Model, &r.QueueID, &r.Client, &r.Sender, &r.From, &r.Subject} {
		*s = u.string()
	}
	for _, list := range []*[]string{&r.Recipients, &r.Limits} {
		for range u.length() {
			*list = append(*list, u.string())
		}
	}
	return !u.damaged && r.valid()
}

// An unpacker reads a run of varints and strings.
type unpacker struct {
	data    []byte
	damaged bool
}

func (u *unpacker) number() int64 {
	n, size := binary.Varint(u.data)
	if size <= 0 {
		u.data, u.damaged = nil, true
		return 0
	}
	u.data = u.data[size:]
	return n
}

// length reads a count of things that must still follow.
func (u *unpacker) length() int {
	n := u.number()
	if n < 0 || n > int64(len(u.data)) {
		u.data, u.damaged = nil, true
		return 0
	}
	return int(n)
}

func (u *unpacker) float() float64 {
	return math.Float64frombits(bits.ReverseBytes64(uint64(u.number())))
}

func (u *unpacker) string() string {
	n := u.length()
	s := string(u.data[:n])
	u.data = u.data[n:]
	return s
}
