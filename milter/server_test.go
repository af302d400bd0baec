package milter_test

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"bayesmilter/internal/bench"
	"bayesmilter/internal/testenv"
	"bayesmilter/milter"
)

// midMessage opens a connection that has negotiated and sent part of a message.
func (f *fixture) midMessage(part string) net.Conn {
	f.t.Helper()
	conn := f.dial(offer + part)
	_, err := conn.Read(make([]byte, 256))
	testenv.Check(f.t, err)
	return conn
}

func mustFinish(t *testing.T, conn net.Conn, rest string) {
	t.Helper()
	_, err := io.WriteString(conn, rest)
	testenv.Check(t, err)
	if got := answers(t, conn); got != accepted {
		t.Errorf("the answers were %q", got)
	}
}

func TestStalledConnectionsGiveWayAtTheLimit(t *testing.T) {
	for name, stream := range map[string]string{
		"silent":           "",
		"half a packet":    offer[:7],
		"between messages": offer,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const limit = 20
			f := serve(t, marked)
			f.SetMaxConnections(limit)
			uploading := f.midMessage(envelope)
			for range limit * 3 / 2 {
				f.dial(stream)
			}
			f.mustServe()
			if n := f.Connections(); n > limit || !strings.Contains(f.log.String(), "at the limit") {
				t.Errorf("%d connections are open, and the log is %q", n, f.log.String())
			}
			mustFinish(t, uploading, content+end+quit)
		})
	}
}

func TestStalledMessagesGiveWayLast(t *testing.T) {
	t.Parallel()
	f := serve(t, marked)
	f.SetMaxConnections(3)
	for range 3 {
		f.midMessage(envelope + content)
	}
	f.mustServe()
}

// A starvedListener is out of descriptors for some calls.
type starvedListener struct {
	net.Listener
	failures atomic.Int32
}

func (l *starvedListener) Accept() (net.Conn, error) {
	if l.failures.Add(-1) >= 0 {
		return nil, &net.OpError{Op: "accept", Err: os.NewSyscallError("accept4", syscall.EMFILE)}
	}
	return l.Listener.Accept()
}

func TestServerOutlastsAcceptErrors(t *testing.T) {
	listener := &starvedListener{Listener: listen(t)}
	listener.failures.Store(5)
	f := &fixture{t: t, response: marked}
	f.start(listener, f.filter).mustServe()
	if log := f.log.String(); strings.Count(log, "too many open files") != 1 {
		t.Errorf("want the condition logged once, not as:\n%s", log)
	}
}

func TestShutdownLetsAMessageFinishAndThenHangsUp(t *testing.T) {
	f := serve(t, marked)
	conn := f.midMessage(envelope + content)
	done := f.drain(t.Context())
	mustFinish(t, conn, end)
	testenv.Check(t, <-done)
}

// A slowListener holds on to a connection that it has accepted until the test lets it go.
type slowListener struct {
	net.Listener
	accepted, released chan struct{}
}

func (l slowListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	close(l.accepted)
	<-l.released
	return conn, err
}

func TestShutdownServesAConnectionThatWasJustAccepted(t *testing.T) {
	listener := slowListener{listen(t), make(chan struct{}), make(chan struct{})}
	f := &fixture{t: t, response: marked}
	conn := f.start(listener, f.filter).dial(offer + envelope + content + end)
	<-listener.accepted
	done := f.drain(t.Context())
	close(listener.released)
	testenv.Check(t, <-done)
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.seen) != 1 || !strings.HasSuffix(answers(t, conn), accepted) {
		t.Errorf("%d messages were filtered before the shutdown ended", len(f.seen))
	}
}

func TestShutdownGivesUpWithItsContext(t *testing.T) {
	f := serve(t, marked)
	conn := f.midMessage(envelope + content)
	ctx, cancel := context.WithCancel(t.Context())
	done := f.drain(ctx)
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("Shutdown returned %v", err)
	}
	if got := answers(t, conn); got != "" {
		t.Errorf("half a message was answered with %q", got)
	}
}

// BenchmarkMessage includes the client, and a new connection for each message.
func BenchmarkMessage(b *testing.B) {
	f := serveFilter(b, func(*milter.Message) milter.Scan {
		return milter.Scan{Remove: marks, Content: io.Discard, Respond: responding(marked)}
	})
	send := testenv.Must(bench.Milter(f.address))([]byte(strings.Repeat("Received: from a.example.org\n\tby b.example.org\n", 20) + letter + strings.Repeat("Some more text.\n", 250)))
	b.ReportAllocs()
	for b.Loop() {
		_, err := send()
		testenv.Check(b, err)
	}
}
