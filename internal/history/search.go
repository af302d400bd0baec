package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"bayesmilter/internal/policy"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// Errors of the reading methods.
var (
	ErrOff      = errors.New("history is off: set days under [history] to keep it")
	ErrNotFound = errors.New("no such verdict in history: it may have expired, or be on another host")
	ErrNoText   = errors.New("history holds no text of this mail: give the message's file instead")
)

// MaxPage is the most entries that one call returns.
const MaxPage = 10_000

// A Query picks the verdicts that meet all its conditions. Text is matched
// anywhere in its field, in any letter case.
type Query struct {
	Since, Until time.Time // Until is not included

	Sender    string // in the envelope or the From header
	Recipient string
	Subject   string
	QueueID   string // the whole of it

	Actions            []policy.Action // any of these, in shadow too
	MinScore, MaxScore policy.Threshold
	Labels             []model.Label // known by a lesson to be any of these
	Candidate          int64         // the key of a candidate that would have done otherwise

	Before ID  // the Next of the page before
	Limit  int // 50 if zero
}

// A Page is the newest entries that match a query.
type Page struct {
	Records []Record
	Next    ID // zero if there are no more
}

// Search returns the verdicts that match q, newest first.
func (h *History) Search(ctx context.Context, q Query) (page Page, err error) {
	if q.Limit <= 0 {
		q.Limit = 50
	}
	q.Limit = min(q.Limit, MaxPage)
	err = h.read(ctx, func(v *view) error {
		seqs, err := v.search(&q)
		if err == nil {
			page.Records, err = v.entries(seqs)
		}
		return err
	})
	if q.Candidate != 0 {
		// One candidate follows another, so the search may have run on into
		// the time of an earlier one.
		page.Records = slices.DeleteFunc(page.Records, func(e Record) bool { return e.Candidate.Key != q.Candidate })
	}
	if len(page.Records) > q.Limit {
		page.Records = page.Records[:q.Limit]
		page.Next = page.Records[q.Limit-1].ID
	}
	return page, err
}

// search returns the places of the matches, up to one more than the limit.
func (v *view) search(q *Query) (seqs []int64, err error) {
	end := int64(math.MaxInt64)
	if !q.Before.IsZero() {
		if end, err = v.find(q.Before); errors.Is(err, ErrNotFound) {
			return nil, nil // it has expired, and so has all before it
		} else if err != nil {
			return nil, err
		}
	}
	blocks, err := v.blocks()
	if err != nil {
		return nil, err
	}
	f := q.compile()
	for _, b := range blocks {
		if b.first() >= end || b.newest < f.since || b.oldest >= f.until {
			continue
		}
		places, err := v.matches(b, f)
		if err != nil {
			return nil, err
		}
		for _, place := range slices.Backward(places) {
			if seq := b.first() + int64(place); seq < end {
				if seqs = append(seqs, seq); len(seqs) > q.Limit {
					return seqs, nil
				}
			}
		}
	}
	return seqs, nil
}

// A filter is a query in the terms of a block's columns.
type filter struct {
	since, until int64
	low, high    int
	flags        byte
	actions      [4]bool
	marks        [256]bool
	tests        []test
}

// A test is text to find in a column, or for the facts, the rest of the filter.
type test struct {
	field field
	text  []byte
}

func (q *Query) compile() *filter {
	f := &filter{until: math.MaxInt64, low: math.MinInt, high: math.MaxInt, flags: isPresent}
	if !q.Since.IsZero() {
		f.since = q.Since.UnixMilli()
	}
	if !q.Until.IsZero() {
		f.until = q.Until.UnixMilli()
	}
	if q.MinScore.On {
		f.low = tenthsFrom(q.MinScore.Score)
	}
	if q.MaxScore.On {
		f.high = -tenthsFrom(-q.MaxScore.Score)
	}
	if q.Candidate != 0 {
		f.flags |= differs
	}
	for a := range f.actions {
		f.actions[a] = len(q.Actions) == 0 || slices.Contains(q.Actions, policy.Action(a))
	}
	for b := range f.marks {
		m := markOf(byte(b))
		f.marks[b] = len(q.Labels) == 0 || m.Known() && slices.Contains(q.Labels, m.Label)
	}
	if id := strings.TrimSpace(q.QueueID); id != "" {
		f.tests = append(f.tests, test{queueIDsField, appendValues(nil, id)})
	}
	want := func(in field, text string) {
		if text != "" {
			f.tests = append(f.tests, test{in, appendFolded(nil, text)})
		}
	}
	want(recipientsField, strings.Trim(q.Recipient, "<> "))
	want(sendersField, strings.Trim(q.Sender, "<> "))
	want(subjectsField, strings.TrimSpace(q.Subject))
	f.tests = append(f.tests, test{field: factsField})
	return f
}

// tenthsFrom returns the lowest step that is not below score.
func tenthsFrom(score float64) int {
	n := tenths(score)
	if float64(n)/10 < score {
		n++
	}
	return n
}

func (f *filter) passes(t *fact) bool {
	return t.is(f.flags) && f.actions[t.action()] && f.marks[t[factMark]] &&
		f.low <= t.tenths() && t.tenths() <= f.high && f.since <= t.milli() && t.milli() < f.until
}

// matches returns the places in a block that pass the filter, ascending. It
// reads no further column once one has ruled out the whole block, and tries
// that one first on the next block.
func (v *view) matches(b *block, f *filter) (places []int, err error) {
	var hits [blockSize]uint8
	for i, t := range f.tests {
		column, err := v.column(b, t.field)
		if err != nil {
			return nil, err
		}
		if t.field == factsField {
			for place := range hits {
				if f.passes(factAt(column, place)) {
					hits[place]++
				}
			}
		} else {
			countHits(&hits, column, t.text)
		}
		if bytes.IndexByte(hits[:], uint8(i+1)) < 0 {
			copy(f.tests[1:], f.tests[:i])
			f.tests[0] = t
			return nil, nil
		}
	}
	for place, n := range hits {
		if int(n) == len(f.tests) {
			places = append(places, place)
		}
	}
	return places, nil
}

// countHits adds a hit for each line that holds text.
func countHits(hits *[blockSize]uint8, lines, text []byte) {
	for place := 0; ; place++ {
		at := bytes.Index(lines, text)
		if at < 0 {
			return
		}
		if place += bytes.Count(lines[:at], []byte{'\n'}); place >= blockSize {
			return
		}
		hits[place]++
		_, lines, _ = bytes.Cut(lines[at:], []byte{'\n'})
	}
}

// Get returns one verdict, and its document unless no text was kept.
func (h *History) Get(ctx context.Context, id ID) (e Record, doc *mime.Document, err error) {
	err = h.read(ctx, func(v *view) error {
		seq, err := v.find(id)
		if err != nil {
			return err
		}
		entries, err := v.entries([]int64{seq})
		if err != nil {
			return err
		}
		if e = entries[0]; !e.HasText {
			return nil
		}
		body, err := v.blob(`SELECT body FROM documents WHERE seq = ?`, seq)
		if err != nil {
			return err
		}
		doc = new(mime.Document)
		return doc.UnmarshalBinary(body)
	})
	return e, doc, err
}

// Resolve returns the ID of the verdict that name stands for: an ID, or the
// queue ID of a message. Postfix reuses short queue IDs, and to teach the
// wrong mail would do harm, so one that names two messages is an error.
func (h *History) Resolve(ctx context.Context, name string) (ID, error) {
	name = strings.TrimPrefix(strings.Trim(name, " ;:*!"), "id=")
	if id, err := ParseID(name); err == nil {
		return id, nil
	}
	if name == "" {
		return ID{}, ErrNotFound
	}
	page, err := h.Search(ctx, Query{QueueID: name, Limit: MaxPage})
	if err != nil {
		return ID{}, err
	}
	// The search ignores letter case, which long queue IDs do not.
	found := slices.DeleteFunc(slices.Clone(page.Records), func(e Record) bool { return e.QueueID != name })
	if len(found) == 0 {
		found = page.Records
	}
	if len(found) == 0 {
		return ID{}, ErrNotFound
	}
	if slices.ContainsFunc(found, func(e Record) bool { return e.Identity != found[0].Identity }) {
		return ID{}, fmt.Errorf("%d messages have had this queue ID: pick an ID from `bayesmilter history --queue-id %s`", len(found), found[0].QueueID)
	}
	return found[0].ID, nil
}
