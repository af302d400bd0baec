package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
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
	ErrShared   = errors.New("this queue ID was used")
	ErrNoText   = errors.New("history holds no text of this mail: give the message's file instead")
)

// MaxPage is the most records that one call returns.
const MaxPage = 10_000

// A Query picks the verdicts that meet all its conditions. Text is matched
// anywhere in its field, in any letter case.
type Query struct {
	Since, Until time.Time // Until is not included

	Text      string // in any of the next five, or the verdict's ID
	Sender    string // in the envelope, or the From address or name
	Recipient string
	Subject   string
	QueueID   string   // the whole of it
	Client    string   // the start of its address: 192.0.2.7, or 192.0.2. for many
	Identity  [16]byte // of the message

	Actions            []policy.Action // any of these, in shadow too
	MinScore, MaxScore policy.Threshold
	Labels             []model.Label // known by a lesson to be any of these
	Candidate          int64         // the key of a candidate that would have done otherwise

	Before ID  // the Next of the page before
	Limit  int // 50 if zero
}

// A Page is the newest records that match a query.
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
		clauses, args := q.sql()
		page.Records, err = v.records(clauses+` LIMIT ?`, append(args, q.Limit+1)...)
		return err
	})
	if len(page.Records) > q.Limit {
		page.Records = page.Records[:q.Limit]
		page.Next = page.Records[q.Limit-1].ID
	}
	return page, err
}

// sql returns the query as what follows FROM.
func (q *Query) sql() (clauses string, args []any) {
	from, conditions := `verdicts`, []string{`true`}
	where := func(applies bool, condition string, values ...any) {
		if applies {
			conditions, args = append(conditions, condition), append(args, values...)
		}
	}
	search := func(text string, pattern func(string) string) {
		if text = strings.Trim(text, "<> "); text != "" {
			from = `search CROSS JOIN verdicts USING (seq)` // in this order, as its rows are the shorter
			where(true, `text GLOB ?`, pattern(text))
		}
	}
	if id, err := ParseID(bareID(q.Text)); err == nil {
		where(true, `id = ?`, id[:])
	} else {
		search(q.Text, func(s string) string { return "*" + literal(s) + "*" })
	}
	search(q.QueueID, func(s string) string { return literal(s) + "\x01*" })
	search(q.Client, func(s string) string {
		if addr, err := netip.ParseAddr(s); err == nil {
			return "*\x01" + addr.Unmap().String() + "\x02*"
		}
		return "*\x01" + literal(s) + "*"
	})
	search(q.Subject, subjectField.pattern)
	search(q.Sender, sendersField.pattern)
	search(q.Recipient, recipientsField.pattern)

	since, until := firstID(q.Since), firstID(q.Until)
	where(!q.Since.IsZero(), `+id >= ?`, since[:])
	where(!q.Until.IsZero(), `+id < ?`, until[:])
	where(q.Identity != [16]byte{}, ofMessage, q.Identity[:], q.Identity[:])
	where(q.MinScore.On, `score >= ?`, q.MinScore.Score)
	where(q.MaxScore.On, `score <= ?`, q.MaxScore.Score)
	where(len(q.Actions) > 0, `1 << action & ?`, bitsOf(q.Actions))
	where(len(q.Labels) > 0, isKnown+` AND 1 << mark_label & ?`, bitsOf(q.Labels))
	where(q.Candidate != 0, `disputed AND candidate = ?`, q.Candidate)
	// If that one has expired, so has all before it.
	where(!q.Before.IsZero(), `seq < (SELECT seq FROM verdicts WHERE id = ?)`, q.Before[:])
	return from + ` WHERE ` + strings.Join(conditions, ` AND `) + ` ORDER BY seq DESC`, args
}

func bitsOf[T ~uint8](set []T) (bits int64) {
	for _, member := range set {
		bits |= 1 << member
	}
	return bits
}

// Get returns one verdict, and its document unless no text was kept.
func (h *History) Get(ctx context.Context, id ID) (e Record, doc *mime.Document, err error) {
	err = h.read(ctx, func(v *view) error {
		found, err := v.records(`verdicts WHERE id = ?`, id[:])
		if err != nil || len(found) == 0 {
			return cmp.Or(err, ErrNotFound)
		}
		if e = found[0]; !e.HasText {
			return nil
		}
		body, err := v.blob(`SELECT body FROM documents JOIN verdicts USING (seq) WHERE id = ?`, id[:])
		if err != nil {
			return err
		}
		doc = new(mime.Document)
		return doc.UnmarshalBinary(body)
	})
	return e, doc, err
}

// bareID takes off what is copied along with an ID from a header, a log or mailq.
func bareID(s string) string { return strings.TrimPrefix(strings.Trim(s, " ;:*!"), "id=") }

// Resolve returns the ID of the verdict that name stands for: an ID, or the
// queue ID of a message. Postfix reuses short queue IDs, and to teach the
// wrong mail would do harm, so one that names two messages is an error.
func (h *History) Resolve(ctx context.Context, name string) (ID, error) {
	name = bareID(name)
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
		return ID{}, fmt.Errorf("%w for %d messages: pick an ID from `bayesmilter history --queue-id %s`", ErrShared, len(found), found[0].QueueID)
	}
	return found[0].ID, nil
}
