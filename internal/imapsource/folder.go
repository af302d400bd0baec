package imapsource

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"bayesmilter/model"
)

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
	// Such a server takes names in modified UTF-7 until IMAP4rev2 is enabled
	// (RFC 9051, appendix A), but go-imap sends UTF-8 once it sees the offer.
	if caps := client.Caps(); caps.Has(imap.CapIMAP4rev1) {
		delete(caps, imap.CapIMAP4rev2)
	}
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
	b := backlog{end: Bookmark{UIDValidity: from.UIDValidity, UID: from.UID}}
	if status.NumMessages == 0 {
		return b, nil
	}
	later := imap.UIDSet{{Start: from.UID + 1}}
	later.AddNum(from.Failed...)
	found, err := client.UIDSearch(&imap.SearchCriteria{UID: []imap.UIDSet{later}}, nil).Wait()
	if err != nil {
		return backlog{}, fmt.Errorf("folder %q: %w", f.name, err)
	}
	// "N:*" takes in the last message even if it lies before N (RFC 9051, 6.4.9).
	b.uids = slices.DeleteFunc(found.AllUIDs(), func(uid imap.UID) bool { return uid <= from.UID && !slices.Contains(from.Failed, uid) })
	slices.Sort(b.uids)
	if len(b.uids) > 0 {
		b.end.UID = max(from.UID, b.uids[len(b.uids)-1])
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
