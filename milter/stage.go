package milter

import (
	"context"
	"time"
)

const (
	sweepInterval = 5 * time.Second
	longWait      = 5 * time.Second // well within Postfix's 30 s for connecting
)

// A stage is how far a connection has come. The later the stage, the more is
// lost by closing it.
type stage int64

const (
	stageSilent   stage = iota // it has not negotiated
	stageIdle                  // between messages
	stageEnvelope              // the SMTP client is uploading
	stageContent               // the mail server has the whole message and is passing it on

	stageBits = 2
)

// patience is how long a connection may stay at a stage. Postfix says nothing
// while a client uploads, which on a poor line can take very long.
func (s stage) patience() time.Duration {
	switch s {
	case stageSilent:
		return 30 * time.Second
	case stageContent:
		return 5 * time.Minute
	default:
		return 2 * time.Hour
	}
}

// grace is how long a connection may stay at a stage when its place is wanted.
func (s stage) grace() time.Duration {
	if s == stageSilent {
		return 100 * time.Millisecond
	}
	return time.Second
}

// noteStage brings the stage up to date after a packet. Packets that lead
// nowhere do not restart the clock, so a trickle of them holds no place.
func (c *conn) noteStage() {
	next := stageIdle
	if t := c.session.current; t != nil {
		next = stageEnvelope
		if t.begun {
			next = stageContent
		}
	}
	if next != c.stage() {
		c.setStage(next)
	}
}

// setStage stores the stage and the time of reaching it in one word, which the
// server reads without a lock.
func (c *conn) setStage(s stage) {
	c.progress.Store(c.session.server.now().Microseconds()<<stageBits | int64(s))
}

func (c *conn) stage() stage {
	s, _ := c.stageAt(0)
	return s
}

// stageAt returns the stage, and how long the connection has been at it.
func (c *conn) stageAt(now time.Duration) (stage, time.Duration) {
	word := c.progress.Load()
	return stage(word & (1<<stageBits - 1)), now - time.Duration(word>>stageBits)*time.Microsecond
}

// makeRoom closes the connection with the least to lose once that has stalled,
// and otherwise pauses. A newcomer that has waited long takes the place of any
// stalled connection.
func (s *Server) makeRoom(waited time.Duration) {
	var (
		victim  *conn
		least   stage
		longest time.Duration
	)
	s.mu.Lock()
	now := s.now()
	for c := range s.conns {
		at, age := c.stageAt(now)
		if waited >= longWait && age < at.grace() {
			continue
		}
		if victim == nil || at < least || at == least && age > longest {
			victim, least, longest = c, at, age
		}
	}
	stalled := victim != nil && longest >= least.grace()
	if stalled {
		delete(s.conns, victim)
	}
	s.mu.Unlock()

	if stalled {
		victim.Conn.Close()
	} else {
		time.Sleep(retryInterval)
	}
}

// sweep enforces the time limits, which spares each read a timer of its own.
func (s *Server) sweep(ctx context.Context) {
	ticker := time.NewTicker(sweepInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if n := s.closeIf(func(at stage, age time.Duration) bool { return age >= at.patience() }); n > 0 {
				s.log.Warn("closed milter connections that ran out of time", "connections", n)
			}
		}
	}
}

func (s *Server) closeIf(due func(at stage, age time.Duration) bool) (closed int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	for c := range s.conns {
		if due(c.stageAt(now)) && c.Conn.Close() == nil {
			closed++
		}
	}
	return closed
}
