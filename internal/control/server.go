package control

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math"
	"net"
	"reflect"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/netutil"

	"bayesmilter/internal/site"
)

// The mail user is trusted less than an administrator, so the report socket has limits.
const (
	maxReporters  = 64
	maxReportSize = 1 << 20 // of a document, which is far smaller than its mail
	reportTimeout = 30 * time.Second
)

type server struct {
	log     *slog.Logger
	calls   calls
	limited bool
}

// Serve answers every call until ctx ends, and then closes the listener and
// waits for the calls under way.
func Serve(ctx context.Context, listener net.Listener, s *site.Site, log *slog.Logger) {
	all := callsOf(s)
	maps.Copy(all, callsOf(s.Learner()))
	maps.Copy(all, callsOf(s.History()))
	server{log, all, false}.serve(ctx, listener)
}

// ServeReports is [Serve] for users' reports and nothing else.
func ServeReports(ctx context.Context, listener net.Listener, s *site.Site, log *slog.Logger) {
	all, reports := callsOf(s), calls{}
	for _, name := range []string{nameOf((*site.Site).Reading), nameOf((*site.Site).Report)} {
		reports[name] = all[name]
	}
	server{log, reports, true}.serve(ctx, netutil.LimitListener(listener, maxReporters))
}

func (s server) serve(ctx context.Context, listener net.Listener) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() {
		<-ctx.Done()
		_ = listener.Close()
	})
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			time.Sleep(10 * time.Millisecond) // descriptors may be free again by then
			continue
		}
		running.Go(func() {
			defer conn.Close()
			// Reading ends at once, and an answer under way can still be sent.
			defer context.AfterFunc(ctx, func() {
				_ = conn.SetDeadline(time.Now().Add(reportTimeout))
				_ = conn.SetReadDeadline(time.Now())
			})()
			if err := s.converse(ctx, conn); err != nil && ctx.Err() == nil {
				s.log.Warn("a command's connection failed", "error", err)
			}
		})
	}
}

func (s server) converse(ctx context.Context, conn net.Conn) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	calling, requests := untilHangUp(ctx, conn)
	defer requests.Close()
	budget := &io.LimitedReader{R: requests, N: math.MaxInt64}
	in, out := gob.NewDecoder(budget), gob.NewEncoder(conn)
	for {
		if s.limited {
			budget.N = maxReportSize
			_ = conn.SetDeadline(time.Now().Add(reportTimeout))
		}
		if ctx.Err() != nil {
			return nil
		}
		var name string
		if err := in.Decode(&name); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if method, known := s.calls[name]; known {
			err = answer(calling, method, in, out)
		} else if err = in.DecodeValue(reflect.Value{}); err == nil {
			err = refuse(out, s.refusal(name))
		}
		if errors.Is(err, syscall.EPIPE) {
			return nil // the command was interrupted
		} else if err != nil {
			return err
		}
	}
}

// untilHangUp returns what comes from conn, and a context that ends when no
// more can come. So interrupting a command stops its work in the daemon, as it
// would in the command's own process.
func untilHangUp(ctx context.Context, conn net.Conn) (context.Context, io.ReadCloser) {
	ctx, cancel := context.WithCancel(ctx)
	r, w := io.Pipe()
	go func() {
		defer cancel()
		_, err := io.Copy(w, conn)
		w.CloseWithError(err)
	}()
	return ctx, r
}

func (s server) refusal(name string) string {
	if s.limited {
		return "this socket takes only users' reports"
	}
	return fmt.Sprintf("the daemon does not know the call %q: restart it, so that it is the same release as this command", name)
}
