package imapsource

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
)

const (
	// fetchSize keeps a FETCH command within the line length that servers take.
	fetchSize = 500
	// maxFailures in a row are the server's fault, and not the messages'.
	maxFailures = 100

	skipUnfetched = "the server could not send it"
)

// A download is one reading of a [Source]. It may take several connections,
// since Dovecot hangs up at a message that it cannot read.
type download struct {
	*Source
	yield  func(corpus.Item) bool
	client *imapclient.Client
	hangUp context.CancelFunc
}

func (d *download) connect(ctx context.Context) (err error) {
	ctx, d.hangUp = context.WithCancel(ctx)
	d.client, err = d.account.login(ctx)
	return err
}

func (d *download) emit(f folder, uid imap.UID, item corpus.Item) error {
	item.Name, item.Label, item.Labelled = fmt.Sprintf("%s#%d", f.name, uid), f.label, true
	if d.done.Add(1); !d.yield(item) {
		return errStop
	}
	return nil
}

// folder yields a backlog. After a FETCH has failed, the first message that did
// not come is asked for alone, and skipped if that fails too.
func (d *download) folder(ctx context.Context, f folder, b *backlog) error {
	if err := d.open(f, b); err != nil {
		return err
	}
	left, size, failures := b.uids, fetchSize, 0
	for len(left) > 0 {
		asked := left[:min(size, len(left))]
		missing, err := d.fetch(f, asked)
		if errors.Is(err, errStop) {
			return err
		}
		if left, size = left[len(asked):], fetchSize; len(missing) < len(asked) {
			failures = 0
		}
		if err == nil {
			continue
		}
		if failures == maxFailures {
			return fmt.Errorf("%d messages in a row could not be fetched: %w", failures, err)
		}
		if failed := d.resume(ctx, f, b); failed != nil {
			return errors.Join(err, failed)
		}
		if len(asked) > 1 || len(missing) == 0 {
			left, size = slices.Concat(missing, left), 1
			continue
		}
		b.end.Failed, size = append(b.end.Failed, asked[0]), 1
		failures++
		if err := d.emit(f, asked[0], corpus.Item{Skip: skipUnfetched}); err != nil {
			return err
		}
	}
	return nil
}

func (d *download) open(f folder, b *backlog) error {
	status, err := f.examine(d.client)
	if err == nil && status.UIDValidity != b.end.UIDValidity {
		err = errors.New("it was replaced while being read: try again")
	}
	return err
}

// resume logs in again if the session is gone.
func (d *download) resume(ctx context.Context, f folder, b *backlog) error {
	if d.client.Noop().Wait() == nil {
		return nil
	}
	d.hangUp()
	if err := d.connect(ctx); err != nil {
		return err
	}
	return d.open(f, b)
}

// fetch yields the messages that come, and returns the others. Without an
// error, those have been expunged meanwhile.
func (d *download) fetch(f folder, uids []imap.UID) (missing []imap.UID, err error) {
	missing = slices.Clone(uids)
	command := d.client.Fetch(imap.UIDSetNum(uids...),
		&imap.FetchOptions{UID: true, Flags: true, BodySection: []*imap.FetchItemBodySection{{Peek: true}}})
	var unsent error
	for message := command.Next(); message != nil; message = command.Next() {
		uid, item, err := readMessage(message, d.options)
		at := slices.Index(missing, uid)
		switch {
		case errors.Is(err, errNoBody):
			unsent, err = err, nil
		case err == nil && at >= 0 && (item.Document != nil || item.Skip != ""):
			missing, err = slices.Delete(missing, at, at+1), d.emit(f, uid, item)
		}
		if err != nil {
			d.hangUp()
			// The client's reader ends only once its responses are taken.
			go func() { _ = command.Close() }()
			return missing, err
		}
	}
	return missing, errors.Join(command.Close(), unsent)
}

var errNoBody = errors.New("the server sent no text for a message")

// readMessage gives neither a document nor a reason for a response that only
// tells of what another client did meanwhile.
func readMessage(message *imapclient.FetchMessageData, options mime.Options) (uid imap.UID, item corpus.Item, err error) {
	deleted := false
	for part := message.Next(); part != nil; part = message.Next() {
		switch part := part.(type) {
		case imapclient.FetchItemDataUID:
			uid = part.UID
		case imapclient.FetchItemDataFlags:
			deleted = slices.Contains(part.Flags, imap.FlagDeleted)
		case imapclient.FetchItemDataBodySection:
			if part.Literal == nil {
				err = errNoBody
				continue
			}
			parser := mime.NewParser(options)
			// CopyN, because a body that a lost connection cut short must not be learned.
			if _, err := io.CopyN(parser, part.Literal, part.Literal.Size()); err != nil {
				return uid, item, fmt.Errorf("reading a message: %w", err)
			}
			item.Document = parser.Document()
		}
	}
	if item.Document != nil && deleted {
		item.Document, item.Skip = nil, corpus.SkipDeleted
	}
	return uid, item, err
}
