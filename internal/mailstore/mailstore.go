// Package mailstore picks the lessons that a server's whole store of mailboxes
// holds. Each run samples the store afresh, and reads what the last one's
// sample did not have.
package mailstore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"bayesmilter/internal/config"
	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A class is a use for a message. Those that are lessons equal their labels.
type class int

const (
	ham  = class(model.Ham)
	spam = class(model.Spam)
	sent = class(2)

	classes = 3
)

func (c class) opposite() class { return ham + spam - c }

// maxSent is how many sent messages are read for their recipients.
const maxSent = 50_000

// atOnce is how many mailboxes are listed or probed together.
const atOnce = 8

// A mailbox is a user's folders, and what was found in them.
type mailbox struct {
	*corpus.Mailbox
	bookmark bookmark
	leftOut  string // why it is not learned

	found  [classes]int
	sample [classes]sample
	passed passed

	// What has become of the bookmark's messages.
	moved  [classes][]corpus.Stored // into this class from the other, which corrects a lesson
	stayed [classes]map[corpus.Key]bool
	older  [classes][]corpus.Key // stayed, but lie below the floor, as moved ones may

	withheld map[corpus.Key]bool // new, but more than its share
}

// passed counts the messages that are of no use.
type passed struct{ unread, trash, drafts, doubtful, markedJunk int }

// A Store is the mailboxes under some roots, and the sample to learn of them.
type Store struct {
	client    *control.Client
	cfg       *config.Config
	reading   mime.Options
	kept      learner.Kept
	mailboxes []*mailbox

	caps         [classes]int
	probed       [2]struct{ documents, bytes atomic.Int64 } // by label
	failed       map[corpus.Key]bool                        // to be tried again by the next run
	done, total  atomic.Int64
	firstReading bool // most of the sample is new
}

// Open finds the mailboxes, and where the last run left each, unless fromStart.
func Open(ctx context.Context, client *control.Client, cfg *config.Config, roots []string, fromStart bool) (*Store, error) {
	found, err := corpus.FindMailboxes(roots)
	if err != nil {
		return nil, fmt.Errorf("--mailboxes: %w", err)
	}
	s := &Store{client: client, cfg: cfg, failed: map[corpus.Key]bool{}}
	if s.reading, err = control.Call(ctx, client, (*site.Site).Reading, site.None{}); err != nil {
		return nil, err
	}
	if s.kept, err = control.Call(ctx, client, (*learner.Learner).Kept, learner.None{}); err != nil {
		return nil, err
	}
	others := s.kept.Lessons
	for _, found := range found {
		m := &mailbox{Mailbox: found}
		if err := m.loadBookmark(ctx, client); err != nil {
			return nil, err
		}
		others[ham] -= int64(len(m.bookmark.Keys[ham]))
		others[spam] -= int64(len(m.bookmark.Keys[spam]))
		if fromStart {
			m.bookmark = bookmark{}
		}
		s.mailboxes = append(s.mailboxes, m)
	}
	for c, others := range others {
		s.caps[c] = int(room(s.kept.MaxLessons, max(others, 0)))
	}
	s.caps[sent] = maxSent
	return s, nil
}

// room leaves space under a cap for the lessons that have other sources, up to half of it.
func room(limit, others int64) int64 { return max(limit-others, limit/2) }

// Survey lists the mail and settles the sample. It changes nothing.
func (s *Store) Survey(ctx context.Context) error {
	s.total.Store(int64(2 * len(s.mailboxes)))
	for mailboxes := range slices.Chunk(s.mailboxes, atOnce) {
		var listing sync.WaitGroup
		for _, m := range mailboxes {
			listing.Go(func() { m.list(ctx, s.caps) })
		}
		if listing.Wait(); ctx.Err() != nil {
			return ctx.Err()
		}
		s.bound()
		s.done.Add(int64(len(mailboxes)))
	}
	if len(s.used()) == 0 {
		first := s.mailboxes[0]
		return fmt.Errorf("no mailbox can be used. %s: %s", first.Path, first.leftOut)
	}
	if err := s.leaveOutContradictions(ctx); err != nil {
		return err
	}
	s.share()
	s.firstReading = mostlyNew(s.used()...)
	return nil
}

func (m *mailbox) list(ctx context.Context, caps [classes]int) {
	if m.CollectsSpam() {
		m.leftOut = "its name suggests that it collects spam; if so, give it as --spam"
		return
	}
	err := m.Err
	for _, folder := range m.Folders {
		if err == nil {
			err = folder.List(ctx, func(message corpus.Stored) { m.add(message, caps) })
		}
	}
	if err != nil {
		m.leftOut, m.sample = err.Error(), [classes]sample{}
	}
	for c := range m.sample {
		m.sample[c].keepNewest(caps[c])
	}
	// A copy of what is still in Junk was not rescued, and counts only as any mail would.
	m.moved[ham] = slices.DeleteFunc(m.moved[ham], func(message corpus.Stored) bool {
		return m.stayed[spam][message.Key] && (!message.Read || message.MarkedJunk)
	})
}

func (m *mailbox) add(message corpus.Stored, caps [classes]int) {
	c := ham
	switch {
	case message.Role == corpus.Trash:
		m.passed.trash++
		return
	case message.Role == corpus.Drafts:
		m.passed.drafts++
		return
	case message.Role == corpus.Doubtful:
		m.passed.doubtful++
		return
	case message.Role == corpus.Junk:
		c = spam
	case message.Role == corpus.Sent:
		c = sent
	case m.bookmark.has(ham, message.Key):
	case m.bookmark.has(spam, message.Key) && message.Role != corpus.Archive: // rescued from Junk
	case message.MarkedJunk:
		m.passed.markedJunk++
		return
	case !message.Read:
		m.passed.unread++
		return
	}
	m.found[c]++
	known, floor := m.bookmark.has(c, message.Key), m.bookmark.Floors[c]
	if known {
		if m.stayed[c] == nil {
			m.stayed[c] = map[corpus.Key]bool{}
		}
		m.stayed[c][message.Key] = true
	}
	switch {
	case !known && c != sent && m.bookmark.has(c.opposite(), message.Key):
		m.moved[c] = append(m.moved[c], message)
	case floor == 0 || message.Arrived > floor:
		m.sample[c].add(message, caps[c])
	case known:
		m.older[c] = append(m.older[c], message.Key)
	}
}

// used returns the mailboxes that are not left out.
func (s *Store) used() []*mailbox {
	return slices.DeleteFunc(slices.Clone(s.mailboxes), func(m *mailbox) bool { return m.leftOut != "" })
}

// arrivals returns the sampled messages that no earlier run has read, newest first.
func (m *mailbox) arrivals(c class) []corpus.Stored {
	return slices.DeleteFunc(slices.Clone(m.sample[c].messages), func(message corpus.Stored) bool {
		return m.bookmark.has(c, message.Key) || m.withheld[message.Key]
	})
}

// fresh returns the messages that this run is to read.
func (m *mailbox) fresh(c class) []corpus.Stored { return append(m.arrivals(c), m.moved[c]...) }

func (s *Store) fresh(c class) (all []corpus.Stored) {
	for _, m := range s.used() {
		all = append(all, m.fresh(c)...)
	}
	return all
}

// mostlyNew reports whether there is more to learn from the mailboxes than has been learned.
func mostlyNew(mailboxes ...*mailbox) bool {
	balance := 0
	for _, m := range mailboxes {
		balance += len(m.fresh(ham)) + len(m.fresh(spam)) - len(m.bookmark.Keys[ham]) - len(m.bookmark.Keys[spam])
	}
	return balance > 0
}

// Items yields the new lessons of the sample.
func (s *Store) Items(ctx context.Context) iter.Seq2[corpus.Item, error] {
	return func(yield func(corpus.Item, error) bool) {
		messages := append(s.fresh(spam), s.fresh(ham)...)
		s.done.Store(0)
		s.total.Store(int64(len(messages)))
		for item, err := range corpus.ReadStored(ctx, messages, s.reading) {
			if s.done.Add(1); item.Unreadable() {
				s.failed[item.Key] = true
			}
			if !yield(item, err) {
				return
			}
		}
	}
}

// Progress tells how far [Store.Survey] or [Store.Items] has come. Any goroutine may call it.
func (s *Store) Progress() (done, total int64) { return s.done.Load(), s.total.Load() }

// ErrEmpty is returned by [Store.Check].
var ErrEmpty = errors.New("the mailboxes hold no junk and no mail that has been read")

// Check tells a store with nothing new, which is no fault, from one with nothing at all.
func (s *Store) Check() error {
	if !slices.ContainsFunc(s.used(), func(m *mailbox) bool { return m.found != [classes]int{} }) {
		return ErrEmpty
	}
	return nil
}

// SeedCorrespondents tells the site whom the new mail in the Sent folders went
// to, and counts that mail.
func (s *Store) SeedCorrespondents(ctx context.Context) (n int, err error) {
	const batchSize = 2000
	for _, m := range s.used() {
		for messages := range slices.Chunk(m.fresh(sent), batchSize) {
			folder := site.SentFolder{Mailbox: m.Name}
			for item, err := range corpus.ReadHeaders(ctx, messages, s.reading) {
				switch {
				case err != nil:
					return n, err
				case item.Document != nil:
					folder.Documents = append(folder.Documents, item.Document)
				case item.Unreadable():
					s.failed[item.Key] = true
				}
			}
			if _, err := control.Call(ctx, s.client, (*site.Site).SeedCorrespondents, folder); err != nil {
				return n, err
			}
			n += len(folder.Documents)
		}
	}
	return n, nil
}
