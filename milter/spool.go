package milter

import (
	"io"
	"os"
	"runtime"
)

// A filter's memory grows with the content that it is given. So that the sum
// over all connections is bounded, only a few large messages stream to it at a
// time. The others go to a file, and are passed on in turn once they have ended.
// No message ever waits for one that is still arriving.
const (
	smallMessage = 24 << 10 // bytes that always stream
	maxStreaming = 8
	maxReplaying = 4
)

// A semaphore holds a token for each of its places that is taken.
type semaphore chan struct{}

// lanes limit the large messages that a filter works on.
type lanes struct{ streaming, replaying semaphore }

func newLanes() *lanes {
	return &lanes{make(semaphore, maxStreaming), make(semaphore, min(maxReplaying, runtime.GOMAXPROCS(0)))}
}

// A spool is the way of one message's content to the filter.
type spool struct {
	lanes *lanes
	large bool      // its way has been chosen
	place semaphore // the one in which it has a place, if any
	file  *os.File  // content that the filter has yet to get
}

// pass gives content to the filter, now or at the message's end. The size
// includes p.
func (s *spool) pass(to io.Writer, p []byte, size int64) error {
	if !s.large && size > smallMessage {
		s.large = true
		select {
		case s.lanes.streaming <- struct{}{}:
			s.place = s.lanes.streaming
		default:
			s.file = unnamedFile()
		}
	}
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
