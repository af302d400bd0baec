package history

import (
	"database/sql"
	"math"
	"time"
)

// A row is an entry as stored.
type row struct {
	Record
	seq     int64
	counted bool
}

// rows returns the stored verdicts from first to last, both included.
func (v *view) rows(first, last int64) ([]row, error) {
	found := make([]row, 0, min(last-first+1, blockSize))
	err := v.Each(func(result *sql.Rows) error {
		var seq, mark, marked, counted int64
		var record ownedBlob
		if err := result.Scan(&seq, &mark, &marked, &counted, &record); err != nil {
			return err
		}
		found = append(found, row{seq: seq, counted: counted != 0})
		r := &found[len(found)-1]
		if r.Mark = markOf(byte(mark)); mark != 0 {
			r.Mark.Time = time.UnixMilli(marked)
		}
		return r.decode(record)
	}, `SELECT seq, mark, marked, counted, record FROM verdicts WHERE seq BETWEEN ? AND ?`, first, last)
	return found, err
}

// entries returns the verdicts at the given places, in that order.
func (v *view) entries(seqs []int64) ([]Record, error) {
	firstText, err := v.firstText()
	if err != nil {
		return nil, err
	}
	entries := make([]Record, 0, len(seqs))
	for _, seq := range seqs {
		rows, err := v.rows(seq, seq)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			r.HasText = r.HasText && seq >= firstText
			if !r.Mark.Known() {
				r.Mark = Mark{}
			}
			entries = append(entries, r.Record)
		}
	}
	return entries, nil
}

// firstText returns the place before which all text has made way for newer.
func (v *view) firstText() (int64, error) {
	return v.number(math.MaxInt64, `SELECT min(seq) FROM documents`)
}

// find returns the place of a verdict, or ErrNotFound.
func (v *view) find(id ID) (int64, error) {
	blocks, err := v.blocks()
	if err != nil {
		return 0, err
	}
	for _, b := range blocks {
		if b.oldest <= id.milli() && id.milli() <= b.newest {
			seq, err := v.number(-1, `SELECT seq FROM verdicts WHERE seq BETWEEN ? AND ? AND id = ?`, b.first(), b.last(), id[:])
			if seq >= 0 || err != nil {
				return seq, err
			}
		}
	}
	return 0, ErrNotFound
}
