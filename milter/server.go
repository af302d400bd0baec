package milter

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// DefaultMaxConnections is far above the 100 SMTP sessions that Postfix allows
// by default.
const DefaultMaxConnections = 2048

const (
	// reservedFiles descriptors are left to the rest of the process.
	reservedFiles = 64
	retryInterval = 10 * time.Millisecond

	// idleDrain is how long a shutdown waits for a message to begin. Postfix
	// sends on unanswered events only at DATA, so a connection that seems idle
	// may belong to an SMTP session that has already named its recipients.
	idleDrain = 2 * time.Second
)

// ErrServerClosed is returned by [Server.Serve] after [Server.Shutdown].
var ErrServerClosed = errors.New("milter: server closed")

// A Server serves a [Filter] to mail servers. Its methods are safe for
// concurrent use.
//
// A connection has 30 seconds to negotiate, 2 hours between messages or for an
// SMTP client's upload, and 5 minutes to pass on a message's content.
type Server struct {
	// Recipients gives a new connection its check of recipients, or nil for
	// none, which saves a round trip for each. Set it before [Server.Serve].
	Recipients func() RecipientCheck

	log      *slog.Logger
	started  time.Time
	filter   Filter
	lanes    *lanes
	limit    atomic.Int64
	failures atomic.Int64
	draining atomic.Bool

	accepting atomic.Int64 // calls of Serve, each of which may hold a connection that is not counted yet

	mu         sync.Mutex
	listeners  []net.Listener
	conns      map[*conn]struct{}
	lastWarned time.Time
}

// NewServer returns a server that reports failures to log.
func NewServer(filter Filter, log *slog.Logger) *Server {
	s := &Server{filter: filter, lanes: newLanes(), log: log, started: time.Now(), conns: map[*conn]struct{}{}}
	s.Recipients = func() RecipientCheck { return nil }
	s.SetMaxConnections(DefaultMaxConnections)
	return s
}

// SetMaxConnections limits the open connections to n, or to what the process
// has descriptors for. At the limit a new connection takes the place of a
// stalled one, so those cannot keep mail out.
func (s *Server) SetMaxConnections(n int) {
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil && files.Cur < 1<<30 {
		n = min(n, max(int(files.Cur)-reservedFiles, int(files.Cur)/2))
	}
	s.limit.Store(int64(max(n, 1)))
}

// Connections returns the number of open connections.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.conns)
}

// Failures returns the number of messages on which the filter has failed.
func (s *Server) Failures() int64 { return s.failures.Load() }

// Serve accepts connections until the listener is closed, and outlasts every
// other error. After [Server.Shutdown] it returns [ErrServerClosed].
func (s *Server) Serve(listener net.Listener) error {
	defer listener.Close()
	s.accepting.Add(1)
	defer s.accepting.Add(-1)
	s.mu.Lock()
	s.listeners = append(s.listeners, listener)
	s.mu.Unlock()

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go s.sweep(ctx)

	for lastAccepted := s.now(); !s.draining.Load(); {
		accepted, err := listener.Accept()
		switch {
		case err == nil:
			s.admit(accepted)
			lastAccepted = s.now()
		case s.draining.Load():
		case errors.Is(err, net.ErrClosed):
			return err
		default:
			s.warn("cannot accept a milter connection", "error", err)
			if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
				s.makeRoom(s.now() - lastAccepted)
			} else {
				time.Sleep(retryInterval)
			}
		}
	}
	return ErrServerClosed
}

func (s *Server) admit(accepted net.Conn) {
	for began := s.now(); int64(s.Connections()) >= s.limit.Load(); {
		s.warn("at the limit of milter connections, so stalled ones are closed", "limit", s.limit.Load())
		s.makeRoom(s.now() - began)
	}
	c := &conn{Conn: accepted, socket: newSocket(accepted), session: session{server: s}, out: make([]byte, 0, usualAnswer)}
	c.setStage(stageSilent)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns[c] = struct{}{}
	c.crowded = len(s.conns) > maxSmall
	go c.serve()
}

func (s *Server) forget(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c)
}

// Shutdown stops accepting connections, lets the messages under way finish,
// and closes each connection when it has none. If ctx ends first, it closes
// the rest, whose senders try again, and returns the context's error.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	s.draining.Store(true)
	for _, listener := range s.listeners {
		listener.Close()
	}
	s.mu.Unlock()

	for began := time.Now(); s.accepting.Load() > 0 || s.Connections() > 0; {
		s.closeIf(func(at stage, _ time.Duration) bool { return at <= stageIdle && time.Since(began) >= idleDrain })
		select {
		case <-ctx.Done():
			s.closeIf(func(stage, time.Duration) bool { return true })
			return ctx.Err()
		case <-time.After(retryInterval):
		}
	}
	return nil
}

func (s *Server) now() time.Duration { return time.Since(s.started) }

// warn logs a lasting condition once a minute.
func (s *Server) warn(message string, detail ...any) {
	s.mu.Lock()
	due := time.Since(s.lastWarned) >= time.Minute
	if due {
		s.lastWarned = time.Now()
	}
	s.mu.Unlock()
	if due {
		s.log.Warn(message, detail...)
	}
}
