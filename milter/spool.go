package milter

import (
	"io"
	"os"
	"runtime"
)

// A filter's memory grows with the content that it is given. So that the sum
// over all connections is bounded, only so many messages stream to it at a time.
// The others go to a file, and are passed on in turn once they have ended. No
// message ever waits for one that is still arriving.
const (
	smallMessage = 24 << 10
	maxSmall     = 128 // more than Postfix has SMTP sessions by default
	maxLarge     = 8
	maxReplaying = 4
)

// A semaphore holds a token for each of its places that is taken.
type semaphore chan struct{}

// lanes limit the messages that a filter works on.
type lanes struct{ small, large, replaying semaphore }

func newLanes() *lanes {
	return &lanes{make(semaphore, maxSmall), make(semaphore, maxLarge), make(semaphore, min(maxReplaying, runtime.GOMAXPROCS(0)))}
}

// A spool is the way of one message's content to the filter.
type spool struct {
	lanes *lanes
	lane  semaphore // the one for its size so far
	place semaphore // the one in which it has a place, if any
	file  *os.File  // content that the filter has yet to get
}

// enter takes a place in a lane if one is free, and else opens the file.
func (s *spool) enter(lane semaphore) {
	select {
	case lane <- struct{}{}:
		s.release()
		s.place = lane
	default:
		s.file = unnamedFile()
	}
}

// pass gives content to the filter, now or at the message's end. The size
// includes p.
func (s *spool) pass(to io.Writer, p []byte, size int64) error {
	lane := s.lanes.small
	if size > smallMessage {
		lane = s.lanes.large
	}
	if lane != s.lane && s.file == nil {
		s.enter(lane)
	}
	s.lane = lane
	if s.file != nil {
		n, err := s.file.Write(p)
		if err == nil {
			return nil
		}
		// On a full disk the message costs memory, but is still read.
		if p, err = p[n:], s.replay(to); err != nil {
			return err
		}
	}
	_, err := to.Write(p)
	return err
}

// unnamedFile returns a private file that vanishes when it is closed, or nil.
func unnamedFile() *os.File {
	f, err := os.CreateTemp("", "milter")
	if err != nil {
		return nil
	}
	_ = os.Remove(f.Name())
	return f
}

// finish waits for the message's turn, and gives the filter what is in the file.
func (s *spool) finish(to io.Writer) error {
	if s.file == nil {
		return nil
	}
	s.lanes.replaying <- struct{}{}
	if s.place != nil {
		<-s.place
	}
	s.place = s.lanes.replaying
	return s.replay(to)
}

func (s *spool) replay(to io.Writer) error {
	f := s.file
	s.file = nil
	defer f.Close()
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(to, f)
	return err
}

// release gives up the message's place and file.
func (s *spool) release() {
	if s.place != nil {
		<-s.place
	}
	if s.file != nil {
		_ = s.file.Close()
	}
	s.place, s.file = nil, nil
}
