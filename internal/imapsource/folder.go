package imapsource

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// fetchSize keeps a FETCH command within the line length that servers take.
const fetchSize = 500

type folder struct {
	name  string
	label model.Label
	key   string // of its bookmark
}

// A backlog is the messages of a folder that lie past its bookmark.
type backlog struct {
	uids []imap.UID // ascending
	end  Bookmark   // where the bookmark goes once they are read
}

// examine opens the folder read-only, so that the server itself sees to it
// that no flag changes.
func (f folder) examine(client *imapclient.Client) (*imap.SelectData, error) {
	return client.Select(f.name, &imap.SelectOptions{ReadOnly: true}).Wait()
}

func (f folder) findUnread(client *imapclient.Client, from Bookmark) (backlog, error) {
	status, err := f.examine(client)
	if err != nil {
		return backlog{}, fmt.Errorf("folder %q: %w%s", f.name, err, listFolders(client))
	}
	if from.UIDValidity != status.UIDValidity {
		from = Bookmark{UIDValidity: status.UIDValidity}
	}
	b := backlog{end: from}
	if status.NumMessages == 0 {
		return b, nil
	}
	later := imap.UIDSet{{Start: from.UID + 1}}
	found, err := client.UIDSearch(&imap.SearchCriteria{UID: []imap.UIDSet{later}}, nil).Wait()
	if err != nil {
		return backlog{}, fmt.Errorf("folder %q: %w", f.name, err)
	}
	// "N:*" takes in the last message even if it lies before N (RFC 9051, 6.4.9).
	b.uids = slices.DeleteFunc(found.AllUIDs(), func(uid imap.UID) bool { return uid <= from.UID })
	slices.Sort(b.uids)
	if len(b.uids) > 0 {
		b.end.UID = b.uids[len(b.uids)-1]
	}
	return b, nil
}

// listFolders ends an error with the names that would have worked.
func listFolders(client *imapclient.Client) string {
	const shown = 40
	folders, err := client.List("", "*", nil).Collect()
	if err != nil || len(folders) == 0 {
		return ""
	}
	var names []string
	for _, f := range folders {
		names = append(names, strconv.Quote(f.Mailbox))
	}
	slices.Sort(names)
	if len(names) > shown {
		names = append(names[:shown], "…")
	}
	return "; the account has " + strings.Join(names, ", ")
}

func (f folder) fetch(client *imapclient.Client, b backlog, options mime.Options, yield func(corpus.Item) bool) error {
	status, err := f.examine(client)
	if err != nil {
		return err
	}
	if status.UIDValidity != b.end.UIDValidity {
		return errors.New("it was replaced while being read: try again")
	}
	wanted := &imap.FetchOptions{UID: true, Flags: true, BodySection: []*imap.FetchItemBodySection{{Peek: true}}}
	for uids := range slices.Chunk(b.uids, fetchSize) {
		command := client.Fetch(imap.UIDSetNum(uids...), wanted)
		for message := command.Next(); message != nil; message = command.Next() {
			item, err := f.readMessage(message, options)
			if err == nil && (item.Document != nil || item.Skip != "") && !yield(item) {
				err = errStop
			}
			if err != nil {
				// The client's reader ends only once its responses are taken.
				go func() { _ = command.Close() }()
				return err
			}
		}
		if err := command.Close(); err != nil {
			return err
		}
	}
	return nil
}

// readMessage gives neither a document nor a reason for a response without a
// body, which only tells of what another client did meanwhile.
func (f folder) readMessage(message *imapclient.FetchMessageData, options mime.Options) (corpus.Item, error) {
	item := corpus.Item{Label: f.label, Labelled: true}
	deleted := false
	for part := message.Next(); part != nil; part = message.Next() {
		switch part := part.(type) {
		case imapclient.FetchItemDataUID:
			item.Name = fmt.Sprintf("%s#%d", f.name, part.UID)
		case imapclient.FetchItemDataFlags:
			deleted = slices.Contains(part.Flags, imap.FlagDeleted)
		case imapclient.FetchItemDataBodySection:
			if part.Literal == nil {
				continue
			}
			parser := mime.NewParser(options)
			// CopyN, because a body that a lost connection cut short must not be learned.
			if _, err := io.CopyN(parser, part.Literal, part.Literal.Size()); err != nil {
				return item, fmt.Errorf("reading a message: %w", err)
			}
			item.Document = parser.Document()
		}
	}
	if item.Document != nil && deleted {
		item.Document, item.Skip = nil, corpus.SkipDeleted
	}
	return item, nil
}
