// Package quarantine is our part of Postfix's hold queue: the mail whose queue
// file says that we held it. Mail that anything else held is out of its sight
// and reach. It keeps no state, so it outlives history.
//
// Only root may touch the queue. Anyone else goes through the helper, a root
// process that takes a fixed verb and the ID of a held mail, and nothing else.
package quarantine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"bayesmilter/internal/config"
	"bayesmilter/internal/postfix"
	"bayesmilter/mime"
)

var (
	// ErrNotFound means that no mail that we held has that ID.
	ErrNotFound = errors.New("not in quarantine")

	// ErrUnavailable means that the hold queue cannot be read from here.
	ErrUnavailable = errors.New("the quarantine cannot be read")
)

// A Mail is one message in quarantine. Its strings are the sender's text.
type Mail struct {
	ID         string    `json:"id"` // Postfix's queue ID
	Arrived    time.Time `json:"arrived"`
	Size       int64     `json:"size"`
	Sender     string    `json:"sender"`
	Recipients []string  `json:"recipients"`
	Score      float64   `json:"score"`
	VerdictID  string    `json:"verdict_id"` // its ID in history
	Subject    string    `json:"subject"`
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
	return &Quarantine{cfg.Reading, helperClient{cfg.Postfix.HelperSocket}.answer}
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
		mails[i] = h.Mail
		doc, err := mime.Parse(strings.NewReader("Subject: "+string(h.RawSubject)+"\n\n"), q.reading)
		if err != nil {
			return nil, err
		}
		mails[i].Subject = doc.Subject
	}
	return mails, nil
}

// Show returns one held mail. It is parsed as it comes, and never held whole.
func (q *Quarantine) Show(ctx context.Context, id string) (Content, error) {
	parser := mime.NewParser(q.reading)
	a, err := q.askAbout(ctx, verbShow, id, parser)
	if err != nil {
		return Content{}, err
	}
	c := Content{a.Held[0].Mail, parser.Document()}
	c.Subject = c.Document.Subject
	return c, nil
}

// WriteRaw streams one held mail to w as Postfix holds it. After an error, w
// may have got a part of it.
func (q *Quarantine) WriteRaw(ctx context.Context, w io.Writer, id string) error {
	_, err := q.askAbout(ctx, verbShow, id, w)
	return err
}

// Release has Postfix deliver a held mail at once, and then hands it to
// teachHam. Delivery comes first: no trouble with learning may keep good mail
// waiting. The result says whether the mail left the quarantine, which it may
// have done even if there is an error to tell of.
func (q *Quarantine) Release(ctx context.Context, id string, teachHam func(*mime.Document) error) (released bool, err error) {
	c, err := q.Show(ctx, id)
	if err != nil {
		return false, err
	}
	a, err := q.askAbout(ctx, verbRelease, id, io.Discard)
	if err != nil {
		return false, err
	}
	if a.Delay != "" {
		err = fmt.Errorf("%s: %s", id, a.Delay)
	}
	if failure := teachHam(c.Document); failure != nil {
		err = errors.Join(err, fmt.Errorf("%s: released, but not learned as ham: %w", id, failure))
	}
	return true, err
}

// Delete removes a held mail for good. It teaches nothing and tells nobody.
func (q *Quarantine) Delete(ctx context.Context, id string) error {
	_, err := q.askAbout(ctx, verbDelete, id, io.Discard)
	return err
}

func (q *Quarantine) askAbout(ctx context.Context, v verb, id string, content io.Writer) (answer, error) {
	if err := postfix.CheckID(id); err != nil {
		return answer{}, err
	}
	a, err := q.ask(ctx, request{v, id}, content)
	if err != nil {
		err = fmt.Errorf("%s: %w", id, err)
	}
	return a, err
}
