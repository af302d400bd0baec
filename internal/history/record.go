package history

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"bayesmilter/internal/policy"
)

var errDamaged = errors.New("a stored record cannot be read")

// An entry is one value in its row, because binding twenty columns would cost
// more than the rest of recording it. The schema's version covers the layout.

func (e *Record) encode() []byte {
	c := codec{data: make([]byte, 0, 320)}
	e.fields(&c)
	return c.data
}

func (e *Record) decode(data []byte) error {
	c := codec{reading: true, data: data, text: string(data)}
	if e.fields(&c); c.damaged || e.Action > policy.Reject || e.Mode > policy.Enforce {
		return errDamaged
	}
	e.Time = e.ID.Time()
	return nil
}

// fields lists what is stored, once for both directions.
func (e *Record) fields(c *codec) {
	c.array(e.ID[:])
	c.array(e.Identity[:])
	c.floats(&e.Score, &e.Candidate.Score)
	integers(c, &e.Action)
	integers(c, &e.Mode)
	integers(c, &e.Candidate.Key)
	integers(c, &e.Features, &e.Unknown, &e.SeenOnce)
	integers(c, &e.campaign[0], &e.campaign[1], &e.campaign[2])
	c.flags(&e.VIP, &e.Entry.Unverified, &e.HasText)
	for _, t := range []*policy.Threshold{&e.Thresholds.Tag, &e.Thresholds.Quarantine, &e.Thresholds.Reject} {
		c.flags(&t.On)
		c.floats(&t.Score)
	}
	c.strings((*string)(&e.Reason), (*string)(&e.Entry.List), &e.Entry.Match,
		&e.Model, &e.QueueID, &e.Client, &e.Sender, &e.From, &e.Subject)
	c.list(&e.Recipients)
	c.list(&e.Limits)
}

// A codec either appends values to data or reads them from it.
type codec struct {
	reading bool
	data    []byte
	text    string // one copy of data, to cut strings from
	at      int
	damaged bool
}

func (c *codec) more() bool { return !c.damaged && c.at < len(c.data) }

// number writes n, or reads a number in its place.
func (c *codec) number(n int64) int64 {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, n)
		return n
	}
	n, size := binary.Varint(c.data[c.at:])
	if size <= 0 {
		c.damaged = true
		return 0
	}
	c.at += size
	return n
}

// length is like number, for a count of things that must still follow.
func (c *codec) length(n int) int {
	n = int(c.number(int64(n)))
	if c.reading && (n < 0 || n > len(c.data)-c.at) {
		c.damaged = true
		return 0
	}
	return n
}

func integers[T ~uint8 | ~uint32 | ~int | ~int64](c *codec, all ...*T) {
	for _, n := range all {
		*n = T(c.number(int64(*n)))
	}
}

// floats swaps the bytes, which makes round numbers short.
func (c *codec) floats(all ...*float64) {
	for _, f := range all {
		n := c.number(int64(bits.ReverseBytes64(math.Float64bits(*f))))
		*f = math.Float64frombits(bits.ReverseBytes64(uint64(n)))
	}
}

func (c *codec) flags(all ...*bool) {
	for _, set := range all {
		var n int64
		if *set {
			n = 1
		}
		*set = c.number(n) == 1
	}
}

func (c *codec) array(b []byte) {
	if !c.reading {
		c.data = append(c.data, b...)
		return
	}
	n := copy(b, c.data[c.at:])
	c.at += n
	c.damaged = c.damaged || n < len(b)
}

func (c *codec) strings(all ...*string) {
	for _, s := range all {
		if n := c.length(len(*s)); c.reading {
			*s = c.text[c.at : c.at+n]
			c.at += n
		} else {
			c.data = append(c.data, *s...)
		}
	}
}

func (c *codec) list(list *[]string) {
	if n := c.length(len(*list)); c.reading && n > 0 {
		*list = make([]string, n)
	}
	for i := range *list {
		c.strings(&(*list)[i])
	}
}
