package history

import (
	"database/sql"
	"encoding/binary"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"bayesmilter/internal/policy"
)

const blockSize = 1024

// A block is blockSize consecutive places in the order of recording. Once it
// is full it is sealed: its rows are stored again as columns. The newest block
// is open, and its columns are made from its rows when they are wanted.
type block struct {
	number         int64
	oldest, newest int64 // its verdicts' times, in Unix milliseconds
	open           bool
	made           *columns // of an open block
}

func (b *block) first() int64 { return b.number * blockSize }
func (b *block) last() int64  { return b.first() + blockSize - 1 }

// A field is one column of a block. The numbers are stored.
type field int64

const (
	factsField      field = iota // a fact for each place
	identitiesField              // 8 bytes of identity for each place
	campaignsField               // place and campaign, for unsure mail with text
	subjectsField                // from here on, a folded line for each place
	sendersField
	recipientsField
	queueIDsField
	fieldCount
)

type columns [fieldCount][]byte

func columnKey(number int64, f field) int64 { return number*8 + int64(f) }

// A fact is what a search asks of a verdict, text aside.
type fact [factSize]byte

const (
	factSize     = 11
	factMark     = 10 // the offset of the one byte that changes
	identitySize = 8
	campaignSize = 2 + 3*4

	isPresent = 1 << 2 // the two bits below hold the action
	isJudged  = 1 << 3
	hasText   = 1 << 4
	isApplied = 1 << 5 // not in shadow
	differs   = 1 << 6 // the candidate would have done otherwise
)

func factOf(e *Record) (f fact) {
	copy(f[:6], e.ID[:])
	binary.BigEndian.PutUint16(f[6:], uint16(tenths(e.Score)))
	f[8] = isPresent | byte(e.Action)
	set := func(flag byte, on bool) {
		if on {
			f[8] |= flag
		}
	}
	set(isJudged, e.Judged())
	set(hasText, e.HasText)
	set(isApplied, e.Mode == policy.Enforce)
	if e.compared() {
		live, candidate := e.Opinions()
		set(differs, live != candidate)
	}
	f[9] = byte(min(e.doubt(), math.MaxUint8))
	f[factMark] = e.Mark.byte()
	return f
}

func (f *fact) milli() int64          { return int64(binary.BigEndian.Uint64(f[:]) >> 16) }
func (f *fact) tenths() int           { return int(int16(binary.BigEndian.Uint16(f[6:]))) }
func (f *fact) action() policy.Action { return policy.Action(f[8] & 3) }
func (f *fact) is(flags byte) bool    { return f[8]&flags == flags }
func (f *fact) doubt() byte           { return f[9] }
func (f *fact) mark() Mark            { return markOf(f[factMark]) }

func factAt(column []byte, place int) *fact { return (*fact)(column[place*factSize:]) }

// columnsOf lays out the rows of one block. Places without a row stay blank.
func columnsOf(rows []row) *columns {
	c := &columns{factsField: make([]byte, blockSize*factSize), identitiesField: make([]byte, blockSize*identitySize)}
	for f := campaignsField; f < fieldCount; f++ {
		c[f] = make([]byte, 0, 32*len(rows))
	}
	lines := 0
	for i := range rows {
		r := &rows[i]
		place := int(r.seq % blockSize)
		*factAt(c[factsField], place) = factOf(&r.Record)
		copy(c[identitiesField][place*identitySize:], r.Identity[:identitySize])
		if r.campaign != (campaign{}) {
			c[campaignsField] = binary.BigEndian.AppendUint16(c[campaignsField], uint16(place))
			for _, hash := range r.campaign {
				c[campaignsField] = binary.BigEndian.AppendUint32(c[campaignsField], hash)
			}
		}
		for ; lines < place; lines++ {
			for f := subjectsField; f < fieldCount; f++ {
				c[f] = append(c[f], '\n')
			}
		}
		c[subjectsField] = appendFolded(c[subjectsField], r.Subject)
		c[sendersField] = appendValues(c[sendersField], slices.Compact([]string{r.Sender, r.From})...)
		c[recipientsField] = appendValues(c[recipientsField], r.Recipients...)
		c[queueIDsField] = appendValues(c[queueIDsField], r.QueueID)
	}
	return c
}

// appendValues puts a tab on both sides of each value, so that a search can
// ask for a whole one and never matches across two.
func appendValues(line []byte, values ...string) []byte {
	line = append(line, '\t')
	for _, value := range values {
		line = append(appendFolded(line, value), '\t')
	}
	return line
}

// appendFolded appends s in lower case, with every kind of space made plain.
func appendFolded(line []byte, s string) []byte {
	for _, r := range s {
		switch {
		case 'A' <= r && r <= 'Z':
			line = append(line, byte(r)+'a'-'A')
		case ' ' <= r && r < utf8.RuneSelf:
			line = append(line, byte(r))
		case r < ' ' || unicode.IsSpace(r):
			line = append(line, ' ')
		default:
			line = utf8.AppendRune(line, unicode.ToLower(r))
		}
	}
	return line
}

// blocks lists the blocks, newest first.
func (v *view) blocks() ([]*block, error) {
	next, err := v.nextSeq()
	if err != nil {
		return nil, err
	}
	blocks := []*block{{number: next / blockSize, newest: math.MaxInt64, open: true}}
	return blocks, v.Each(func(r *sql.Rows) error {
		b := new(block)
		blocks = append(blocks, b)
		return r.Scan(&b.number, &b.oldest, &b.newest)
	}, `SELECT number, oldest, newest FROM blocks ORDER BY number DESC`)
}

// nextSeq returns the first free place, which is never in a sealed block.
func (v *view) nextSeq() (int64, error) {
	return v.number(0, `SELECT max(
		coalesce((SELECT max(seq) FROM verdicts) + 1, 0),
		coalesce(((SELECT max(number) FROM blocks) + 1) * ?, 0))`, blockSize)
}

func (v *view) column(b *block, f field) ([]byte, error) {
	if err := v.ctx.Err(); err != nil {
		return nil, err
	}
	if b.open {
		if b.made == nil {
			rows, err := v.rows(b.first(), b.last())
			if err != nil {
				return nil, err
			}
			b.made = columnsOf(rows)
		}
		return b.made[f], nil
	}
	data, err := v.blob(`SELECT data FROM columns WHERE key = ?`, columnKey(b.number, f))
	if err == nil && (data == nil || f == factsField && len(data) != blockSize*factSize) {
		err = errDamaged
	}
	return data, err
}

// seal stores the columns of a block afresh, or drops it if it has no rows.
func (v *view) seal(b *block) error {
	rows, err := v.rows(b.first(), b.last())
	if err != nil {
		return err
	}
	if err := v.Exec(`DELETE FROM columns WHERE key BETWEEN ? AND ?`, columnKey(b.number, 0), columnKey(b.number, fieldCount-1)); err != nil {
		return err
	}
	if len(rows) == 0 {
		return v.Exec(`DELETE FROM blocks WHERE number = ?`, b.number)
	}
	for f, data := range columnsOf(rows) {
		if err := v.Exec(`INSERT INTO columns VALUES (?, coalesce(?, x''))`, columnKey(b.number, field(f)), data); err != nil {
			return err
		}
	}
	oldest, newest := int64(math.MaxInt64), int64(0)
	for i := range rows {
		oldest, newest = min(oldest, rows[i].ID.milli()), max(newest, rows[i].ID.milli())
	}
	return v.Exec(`REPLACE INTO blocks VALUES (?, ?, ?)`, b.number, oldest, newest)
}
