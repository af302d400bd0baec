package site

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/hashset"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/sender"
	"bayesmilter/milter"
	"bayesmilter/mime"
)

// The files of a state folder that say who is known.
const (
	correspondentsFile = "correspondents.db"
	taughtSendersFile  = "senders.snapshot"
)

// senders are a site's memory of who writes, with what keeps it on the disk.
type senders struct {
	sender.Memory
	follower *sender.Follower
	file     func() *hashset.File // loads the facts at its first call
	used     atomic.Bool          // it has been called
	loading  atomic.Bool          // the daemon's start is still reading the lessons' senders
	early    sync.WaitGroup       // a command's catching up
}

// openSenders reads nothing yet, unless mail is about to flow.
func (s *Site) openSenders(cfg *config.Config) {
	s.senders.follower = sender.Follow(&s.senders.Taught, s.learner, filepath.Join(cfg.StateDir, taughtSendersFile))
	s.learner.Preview(s.senders.follower.Preview)
	s.learner.Observe(func(c learner.Change) {
		// A lesson counts for the next mail. A command catches up when it scores or closes,
		// and after bulk work makes a start on that beside whatever it has left to do.
		if s.senders.follower.Note(c.Lessons, c.Bulk); s.access == Serve && !s.senders.loading.Load() {
			s.syncSenders()
		} else if s.access == Write && c.Bulk {
			s.senders.early.Go(func() { _ = s.senders.follower.Sync() })
		}
	})
	s.senders.file = sync.OnceValue(func() *hashset.File {
		s.senders.used.Store(true)
		file, err := hashset.Load(&s.senders.Facts, filepath.Join(cfg.StateDir, correspondentsFile))
		if err != nil {
			s.log.Warn("some correspondents could not be read; they return as mail is sent", "error", err)
		}
		return file
	})
	if s.cluster != nil {
		s.cluster.ShareFacts(&s.senders.Facts)
	}
	if s.access == Serve {
		s.loadSenders()
	}
}

// loadSenders does not keep mail waiting while every ham lesson is read, as it
// is after an upgrade.
func (s *Site) loadSenders() {
	s.senders.file()
	s.senders.loading.Store(true)
	loaded := make(chan struct{})
	go func() {
		defer close(loaded)
		s.syncSenders()
		s.senders.loading.Store(false)
		s.syncSenders() // for the lessons that came meanwhile
	}()
	select {
	case <-loaded:
	case <-time.After(learner.StartPatience):
	}
}

// syncSenders has every lesson so far count. It may wait for the disk, so it is not for the mail's path.
func (s *Site) syncSenders() {
	s.senders.file()
	if err := s.senders.follower.Sync(); err != nil {
		s.log.Warn("the senders of the lessons could not be read", "error", err)
	}
}

// tendSenders keeps the memory on the disk, and lets it expire, until ctx ends.
func (s *Site) tendSenders(ctx context.Context) {
	saving, hourly := time.NewTicker(time.Second), time.NewTicker(time.Hour)
	defer saving.Stop()
	defer hourly.Stop()
	file, failing := s.senders.file(), false
	for file.Sweep(hashset.DayOf(s.learner.Believed())); ; {
		select {
		case <-ctx.Done():
			return
		case <-hourly.C:
			file.Sweep(hashset.DayOf(s.learner.Believed()))
			s.saveTaughtSenders()
		case <-saving.C:
			if s.learner.Writable() != nil {
				continue
			}
			err := errors.Join(file.Save(), s.senders.follower.Scrub())
			if err != nil && !failing {
				s.log.Warn("known senders cannot be stored, and are only kept in memory", "error", err)
			}
			failing = err != nil
		}
	}
}

// saveTaughtSenders fails no command: the snapshot only saves time.
func (s *Site) saveTaughtSenders() {
	if s.learner.Writable() != nil {
		return
	}
	if err := s.senders.follower.Save(); err != nil {
		s.log.Warn("the senders of the lessons could not be stored", "error", err)
	}
}

func (s *Site) closeSenders() error {
	s.senders.early.Wait()
	s.saveTaughtSenders()
	if !s.senders.used.Load() {
		return nil
	}
	file := s.senders.file()
	if s.learner.Writable() == nil {
		if err := file.Save(); err != nil {
			s.log.Warn("the latest correspondents could not be stored", "error", err)
		}
	}
	return file.Close()
}

// noteOutgoing remembers a message that is not filtered.
func (s *Site) noteOutgoing(m *milter.Message, header *mime.Document) {
	envelope := sender.Envelope{Sender: m.Sender, Recipients: m.Recipients}
	s.senders.NoteSent(sender.Sent{Document: header, Time: time.Now(), Envelope: &envelope, Account: m.Login})
}

// A SentFolder is a batch of messages that a mailbox has sent. Only their
// Headers and Subject are read.
type SentFolder struct {
	Mailbox   string // its address or login; may be empty
	Documents []*mime.Document
}

// SeedCorrespondents remembers the recipients of mail that was sent before the
// filter saw it. Giving it a message again changes nothing.
func (s *Site) SeedCorrespondents(_ context.Context, folder SentFolder) (None, error) {
	if err := s.learner.Writable(); err != nil {
		return None{}, err
	}
	file, now := s.senders.file(), time.Now()
	// Even an old correspondent gets half the usual time in which to write.
	earliest := now.AddDate(0, 0, -hashset.LongDays/2)
	for _, doc := range folder.Documents {
		sent := doc.Date()
		switch {
		case sent.IsZero() || sent.After(now):
			sent = now
		case sent.Before(earliest):
			sent = earliest
		}
		s.senders.NoteSent(sender.Sent{Document: doc, Time: sent, Account: folder.Mailbox})
	}
	return None{}, file.Save()
}
