// Package quarantine is our part of Postfix's hold queue: the mail whose queue
// file says that we held it. Mail that anything else held is out of its sight
// and reach. It keeps no state, so it outlives history.
//
// Only root may touch the queue. Anyone else goes through the helper, a root
// process that takes a fixed verb and the IDs of held mail, and nothing else.
package quarantine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"bayesmilter/internal/config"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
	"bayesmilter/mime"
)

var (
	// ErrNotFound means that no mail that we held has that ID.
	ErrNotFound = errors.New("not in quarantine")

	// ErrUnavailable means that the hold queue cannot be read from here.
	ErrUnavailable = errors.New("the quarantine cannot be read")

	// ErrHelperSilent means that the helper takes requests but does not answer.
	ErrHelperSilent = fmt.Errorf("%w: its helper does not answer; run `systemctl restart bayesmilter-helper`, or work as root", ErrUnavailable)

	// ErrWaiting means that a mail was released while Postfix is not running.
	ErrWaiting = errors.New("released, but not sent")

	// ErrNotLearned means that a mail was released, but its lesson failed.
	ErrNotLearned = errors.New("released, but not learned as ham")
)

// A Mail is one message in quarantine. Its strings are the sender's text.
type Mail struct {
	ID         string    `json:"id"` // Postfix's queue ID
	Arrived    time.Time `json:"arrived"`
	Size       int64     `json:"size"`
	Sender     string    `json:"sender"`     // of the envelope
	Recipients []string  `json:"recipients"` // all that wait for it, Postfix's Bcc copies too
	Score      float64   `json:"score"`
	VerdictID  string    `json:"verdict_id"` // its ID in history
	From       string    `json:"from"`       // name and address
	Subject    string    `json:"subject"`

	// Mailboxes are those that it was sent to and is still held for, each with
	// the addresses that the sender wrote to reach it.
	Mailboxes map[string][]string `json:"mailboxes"`

	// List is [policy.Block] if an entry held it, whatever its score.
	List policy.List `json:"list,omitempty"`
}

// named returns the mail with the From and Subject of its document.
func (m Mail) named(doc *mime.Document) Mail {
	m.From, m.Subject = doc.Header("from"), doc.Subject
	return m
}

// IDs returns the queue IDs of mails.
func IDs(mails []Mail) []string {
	ids := make([]string, len(mails))
	for i, m := range mails {
		ids[i] = m.ID
	}
	return ids
}

// A Content is a mail with all that it says.
type Content struct {
	Mail
	Document *mime.Document
}

// A Summary says how much is waiting.
type Summary struct {
	Count  int       `json:"count"`
	Oldest time.Time `json:"oldest,omitzero"`
}

// String says it in a line, such as "3 held, the oldest for 2 days".
func (s Summary) String() string {
	if s.Count == 0 {
		return "empty"
	}
	age := max(time.Since(s.Oldest), time.Second)
	return fmt.Sprintf("%d held, the oldest for %s", s.Count, strings.TrimSpace(humanize.RelTime(s.Oldest, s.Oldest.Add(age), "", "")))
}

// A Quarantine is safe for concurrent use.
type Quarantine struct {
	reading mime.Options
	ask     func(ctx context.Context, req request, content io.Writer) (answer, error)
}

// New returns the quarantine of the Postfix that a config names: root uses its
// queue directly, and anyone else asks the helper.
func New(cfg *config.Config) *Quarantine {
	if os.Geteuid() == 0 {
		return &Quarantine{cfg.Reading, keeperOf(cfg).answer}
	}
	return &Quarantine{cfg.Reading, helperClient{cfg.Postfix.HelperSocket, helperSilence}.answer}
}

// Summary counts the held mail and finds the oldest.
func (q *Quarantine) Summary(ctx context.Context) (Summary, error) {
	a, err := q.ask(ctx, request{verb: verbCount}, io.Discard)
	return a.Summary, err
}

// List returns all held mail, newest first.
func (q *Quarantine) List(ctx context.Context) ([]Mail, error) { return q.list(ctx, verbList) }

// NewestCount is the most that [Quarantine.Newest] returns.
const NewestCount = 500

// Newest is the start of [Quarantine.List], and opens no older mail.
func (q *Quarantine) Newest(ctx context.Context) ([]Mail, error) { return q.list(ctx, verbNewest) }

func (q *Quarantine) list(ctx context.Context, v verb) ([]Mail, error) {
	a, err := q.ask(ctx, request{verb: v}, io.Discard)
	if err != nil {
		return nil, err
	}
	mails := make([]Mail, len(a.Held))
	for i, h := range a.Held {
		mails[i] = q.decode(h)
	}
	return mails, nil
}

func (q *Quarantine) decode(h held) Mail {
	parser := mime.NewParser(q.reading)
	_, _ = parser.Write(h.Excerpt) // a parser takes anything
	return h.named(parser.Document())
}

// Get returns the held mail with a queue ID, and opens no other.
func (q *Quarantine) Get(ctx context.Context, id string) (Mail, error) {
	a, err := q.askAbout(ctx, verbGet, id, io.Discard)
	if err != nil {
		return Mail{}, err
	}
	return q.decode(a.Held[0]), nil
}

// Find returns the held mail that queue IDs or verdict IDs name, each once, and
// an error for every ID that names none. It reads the whole queue once at most.
func (q *Quarantine) Find(ctx context.Context, ids ...string) (mails []Mail, failures error) {
	known := map[string]held{}
	note := func(req request) error {
		a, err := q.ask(ctx, req, io.Discard)
		for _, h := range a.Held {
			known[h.ID], known[h.VerdictID] = h, h
		}
		return err
	}
	ids, failures = wellFormed(ids)
	for batch := range slices.Chunk(ids, maxBatch) {
		if err := note(request{verbGet, strings.Join(batch, " ")}); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(ids, func(id string) bool { return known[id].ID == "" }) {
		if err := note(request{verb: verbList}); err != nil {
			return nil, err
		}
	}
	taken := map[string]bool{}
	for _, id := range ids {
		if h, ok := known[id]; !ok {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", id, ErrNotFound))
		} else if !taken[h.ID] {
			mails, taken[h.ID] = append(mails, q.decode(h)), true
		}
	}
	return mails, failures
}

func wellFormed(ids []string) (good []string, failures error) {
	for _, id := range ids {
		if err := postfix.CheckID(id); err != nil {
			failures = errors.Join(failures, err)
		} else {
			good = append(good, id)
		}
	}
	return good, failures
}

// Show returns the held mail with a queue ID. It is parsed as it comes, and
// never held whole.
func (q *Quarantine) Show(ctx context.Context, id string) (Content, error) {
	parser := mime.NewParser(q.reading)
	a, err := q.askAbout(ctx, verbShow, id, parser)
	if err != nil {
		return Content{}, err
	}
	doc := parser.Document()
	return Content{a.Held[0].named(doc), doc}, nil
}

// WriteRaw streams one held mail to w as Postfix holds it. After an error, w
// may have got a part of it.
func (q *Quarantine) WriteRaw(ctx context.Context, w io.Writer, id string) error {
	_, err := q.askAbout(ctx, verbShow, id, w)
	return err
}

// A Release says how to release one mail.
type Release struct {
	ID string // its queue ID

	// Mailbox, unless it is "", alone gets the mail. It stays held for the others.
	Mailbox string

	// TeachHam, unless it is nil, is given the mail once that is on its way: no
	// trouble with learning may keep good mail waiting.
	TeachHam func(context.Context, *mime.Document) error
}

// Release has Postfix deliver a held mail at once. Once begun, it goes on to the
// end even if ctx does not. With [ErrWaiting] or [ErrNotLearned] the mail is
// released all the same.
func (q *Quarantine) Release(ctx context.Context, r Release) (released bool, err error) {
	c, err := q.Show(ctx, r.ID) // so a mail that cannot be read to its end stays held
	if err != nil {
		return false, err
	}
	if strings.ContainsAny(r.Mailbox, "\r\n") {
		return false, fmt.Errorf("%q is not an address", r.Mailbox)
	}
	ctx = context.WithoutCancel(ctx)
	a, err := q.ask(ctx, request{verbRelease, strings.TrimSuffix(r.ID+" "+r.Mailbox, " ")}, io.Discard)
	switch {
	case errors.Is(err, ErrNotFound) && r.Mailbox != "":
		return false, fmt.Errorf("%s: %w for %s; it was held for %q", r.ID, err, r.Mailbox, slices.Sorted(maps.Keys(c.Mailboxes)))
	case err != nil:
		return false, fmt.Errorf("%s: %w", r.ID, err)
	case a.Delay != "":
		err = fmt.Errorf("%s: %w: %s", r.ID, ErrWaiting, a.Delay)
	}
	if r.TeachHam != nil {
		if failure := r.TeachHam(ctx, c.Document); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w: %w", r.ID, ErrNotLearned, failure))
		}
	}
	return true, err
}

// ReleaseEach releases, in the manner of r, the mail that queue IDs or verdict
// IDs name, and calls done for each one that went well. A stale ID stops no others.
func (q *Quarantine) ReleaseEach(ctx context.Context, ids []string, r Release, done func(id string)) error {
	mails, failures := q.Find(ctx, ids...)
	for _, m := range mails {
		r.ID = m.ID
		_, err := q.Release(ctx, r)
		if failures = errors.Join(failures, err, ctx.Err()); err == nil {
			done(m.ID)
		}
		if errors.Is(err, ErrUnavailable) || ctx.Err() != nil {
			break
		}
	}
	return failures
}

// Delete removes for good the held mail with a queue ID. It teaches nothing and
// tells nobody.
func (q *Quarantine) Delete(ctx context.Context, id string) error {
	_, err := q.DeleteEach(ctx, id)
	return err
}

// DeleteEach is [Quarantine.Delete] in bulk, and returns the IDs of what it
// removed. A stale ID stops no others.
func (q *Quarantine) DeleteEach(ctx context.Context, ids ...string) (deleted []string, failures error) {
	ids, failures = wellFormed(ids)
	for batch := range slices.Chunk(ids, maxBatch) {
		a, err := q.ask(ctx, request{verbDelete, strings.Join(batch, " ")}, io.Discard)
		start := len(deleted)
		for _, h := range a.Held {
			deleted = append(deleted, h.ID)
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return deleted, errors.Join(failures, err)
		}
		for _, id := range batch {
			if !slices.Contains(deleted[start:], id) {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", id, ErrNotFound))
			}
		}
	}
	return deleted, failures
}

// askAbout asks about one mail, which the answer then has.
func (q *Quarantine) askAbout(ctx context.Context, v verb, id string, content io.Writer) (answer, error) {
	if err := postfix.CheckID(id); err != nil {
		return answer{}, err
	}
	a, err := q.ask(ctx, request{v, id}, content)
	if err == nil && len(a.Held) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", id, err)
	}
	return a, err
}
