package milter

import (
	"io"
	"log/slog"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

// A pipeListener lets a server run on synctest's clock.
type pipeListener struct {
	net.Listener
	conns chan net.Conn
}

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (pipeListener) Close() error { return nil }

func TestEachStageHasItsTimeLimit(t *testing.T) {
	const (
		offer  = "\x00\x00\x00\x0dO\x00\x00\x00\x06\x00\x00\x01\xff\x00\x1f\xff\xff"
		helo   = "\x00\x00\x00\x03Ha\x00"
		mail   = "\x00\x00\x00\x04M<>\x00"
		header = "\x00\x00\x00\x05La\x00b\x00"
	)
	for name, c := range map[string]struct {
		opening, trickle string
		limit            time.Duration
	}{
		"silent":             {"", "", 30 * time.Second},
		"idle":               {offer, helo, 2 * time.Hour},
		"a slow upload":      {offer + mail, "", 2 * time.Hour},
		"a trickled message": {offer + mail + header, header, 5 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				listener := pipeListener{conns: make(chan net.Conn)}
				defer close(listener.conns)
				server := NewServer(func(*Message) Scan { return Scan{} }, slog.New(slog.DiscardHandler))
				go func() { _ = server.Serve(listener) }()
				ours, theirs := net.Pipe()
				defer ours.Close()
				listener.conns <- theirs

				began := time.Now()
				go func() {
					_, err := io.WriteString(ours, c.opening)
					for ; err == nil && c.trickle != ""; time.Sleep(time.Second) {
						_, err = io.WriteString(ours, c.trickle)
					}
				}()
				_, _ = io.Copy(io.Discard, ours)
				if lasted := time.Since(began); lasted < c.limit || lasted > c.limit+sweepInterval {
					t.Errorf("the connection lasted %v, want %v", lasted, c.limit)
				}
				time.Sleep(time.Minute) // for the trickle to notice
			})
		})
	}
}
