// Package imapsource reads labelled mail from the folders of an IMAP account,
// over TLS and without changing anything on the server.
package imapsource

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/emersion/go-imap/v2"

	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// Settings names an account and its folders, as the command line gives them.
type Settings struct {
	URL          string // imaps://USER@HOST[:PORT], or imap://… for STARTTLS
	PasswordFile string
	TokenFile    string // an OAuth access token, in place of the password
	CAFile       string // "" trusts the system's authorities
	Spam, Ham    []string
}

// A Bookmark is how far a folder has been read.
type Bookmark struct {
	UIDValidity uint32     `json:"uidvalidity"` // once the folder's differs, UID means nothing
	UID         imap.UID   `json:"uid"`
	Failed      []imap.UID `json:"failed,omitempty"` // could not be fetched, and are tried again
}

// Bookmarks holds a [Bookmark] for each server, user, folder and label.
type Bookmarks map[string]Bookmark

// A Source is the folders of one account.
type Source struct {
	// Bookmarks has an entry for each folder, at its start unless the caller
	// moves it. Items moves it to the end of a folder that it has read in full.
	Bookmarks Bookmarks

	account *account
	folders []folder
	options mime.Options

	done, total atomic.Int64
}

// Open checks the settings, without connecting.
func Open(settings Settings, options mime.Options) (*Source, error) {
	if settings.URL == "" {
		return nil, errors.New("name the IMAP account with --imap imaps://USER@HOST")
	}
	account, err := newAccount(settings)
	if err != nil {
		return nil, err
	}
	s := &Source{account: account, options: options, Bookmarks: Bookmarks{}}
	if err := errors.Join(s.add(settings.Spam, model.Spam), s.add(settings.Ham, model.Ham)); err != nil {
		return nil, err
	}
	if len(s.folders) == 0 {
		return nil, errors.New("--imap needs folders, such as --imap-spam Junk --imap-ham Archive")
	}
	return s, nil
}

func (s *Source) add(names []string, label model.Label) error {
	for _, name := range names {
		if strings.EqualFold(name, "INBOX") { // the one name that has no case (RFC 9051, 5.1)
			name = "INBOX"
		}
		at := slices.IndexFunc(s.folders, func(f folder) bool { return f.name == name })
		if at < 0 {
			key := fmt.Sprintf("%s %s@%s/%s", label, s.account.user, s.account.address, name)
			s.folders = append(s.folders, folder{name: name, label: label, key: key})
			s.Bookmarks[key] = Bookmark{}
		} else if s.folders[at].label != label {
			return fmt.Errorf("the folder %q is given as both --imap-spam and --imap-ham", name)
		}
	}
	return nil
}

// Items connects and yields the messages that lie past the bookmarks. An error
// ends the sequence.
func (s *Source) Items(ctx context.Context) iter.Seq2[corpus.Item, error] {
	return func(yield func(corpus.Item, error) bool) {
		err := s.read(ctx, func(item corpus.Item) bool { return yield(item, nil) })
		switch {
		case err == nil, errors.Is(err, errStop):
		case ctx.Err() != nil:
			yield(corpus.Item{}, ctx.Err())
		default:
			yield(corpus.Item{}, fmt.Errorf("IMAP server %s: %w", s.account.address, err))
		}
	}
}

// errStop unwinds the reading when the caller wants no more.
var errStop = errors.New("stopped")

func (s *Source) read(ctx context.Context, yield func(corpus.Item) bool) error {
	d := download{Source: s, yield: yield}
	err := d.connect(ctx)
	defer func() { d.hangUp() }()
	if err != nil {
		return err
	}
	// Every folder is looked at first, so that a misspelt one costs no download.
	unread := make([]backlog, len(s.folders))
	for i, f := range s.folders {
		if unread[i], err = f.findUnread(d.client, s.Bookmarks[f.key]); err != nil {
			return err
		}
		s.total.Add(int64(len(unread[i].uids)))
	}
	for i, f := range s.folders {
		if err := d.folder(ctx, f, &unread[i]); err != nil {
			return fmt.Errorf("folder %q: %w", f.name, err)
		}
		s.Bookmarks[f.key] = unread[i].end
	}
	_ = d.client.Logout().Wait() // a courtesy: everything has been read
	return nil
}

// Progress tells how many of the new messages [Source.Items] has yielded. Any
// goroutine may call it.
func (s *Source) Progress() (done, total int64) { return s.done.Load(), s.total.Load() }
