package milter_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"testing"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
	"bayesmilter/milter"
)

const letter = `From: Sender <sender@example.org>
To: user@example.test
Subject: Lunch
Date: Mon, 1 Jun 2026 12:00:00 +0000
Message-ID: <lunch@example.org>

Shall we meet at noon?
`

var (
	marks  = []string{"X-Mark", "X-Other-Mark"}
	marked = milter.Response{Add: []milter.Header{{Name: "X-Mark", Value: "seen"}}}
)

// A sighting is what the filter was shown of one message.
type sighting struct {
	milter.Message
	content string
}

// A fixture is a running server whose filter records what it sees.
type fixture struct {
	*milter.Server
	t       testing.TB
	address string
	log     testenv.Log

	mu       sync.Mutex
	seen     []sighting
	response milter.Response
}

func serve(t testing.TB, response milter.Response) *fixture {
	t.Helper()
	f := &fixture{t: t, response: response}
	return f.start(listen(t), f.filter)
}

func serveFilter(t testing.TB, filter milter.Filter) *fixture {
	t.Helper()
	return (&fixture{t: t}).start(listen(t), filter)
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := milter.Listen("inet:127.0.0.1:0", 0, "")
	testenv.Check(t, err)
	return listener
}

func (f *fixture) start(listener net.Listener, filter milter.Filter) *fixture {
	t := f.t
	f.address = "inet:" + listener.Addr().String()
	f.Server = milter.NewServer(filter, slog.New(slog.NewTextHandler(&f.log, nil)))
	served := make(chan error)
	go func() { served <- f.Serve(listener) }()
	t.Cleanup(func() {
		_ = f.Shutdown(t.Context()) // which has ended, so nothing is waited for
		if err := <-served; !errors.Is(err, milter.ErrServerClosed) {
			t.Errorf("Serve returned %v", err)
		}
	})
	return f
}

func (f *fixture) filter(m *milter.Message) milter.Scan {
	var content bytes.Buffer
	return milter.Scan{Remove: marks, Content: &content, Respond: func() (milter.Response, error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.seen = append(f.seen, sighting{*m, content.String()})
		return f.response, nil
	}}
}

func (f *fixture) respondWith(response milter.Response) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.response = response
}

func (f *fixture) sightings() []sighting {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.seen
}

func (f *fixture) last() sighting {
	f.t.Helper()
	seen := f.sightings()
	if len(seen) == 0 {
		f.t.Fatal("the filter has seen no message")
	}
	return seen[len(seen)-1]
}

func (f *fixture) postfix(main ...string) *testenv.Postfix {
	f.t.Helper()
	return testenv.StartPostfix(f.t, testenv.PostfixOptions{Milter: f.address, Main: main})
}

func (f *fixture) send(message string) milterclient.Result {
	f.t.Helper()
	result, err := milterclient.Send(f.address, testenv.Patience, milterclient.Envelope{}, milterclient.NewMail([]byte(message)))
	testenv.Check(f.t, err)
	return result
}

// mustServe fails the test unless a new connection gets a message marked.
func (f *fixture) mustServe() {
	f.t.Helper()
	if result := f.send(letter); result.Header("X-Mark") != "seen" {
		f.t.Fatalf("the message was not marked: %+v", result)
	}
}

func (f *fixture) awaitConnections(n int) {
	f.t.Helper()
	testenv.Eventually(f.t, "the number of connections", func() bool { return f.Connections() == n })
}

// drain starts a shutdown, and returns once the listener is closed.
func (f *fixture) drain(ctx context.Context) <-chan error {
	f.t.Helper()
	done := make(chan error, 1)
	go func() { done <- f.Shutdown(ctx) }()
	network, target, err := milter.SplitAddress(f.address)
	testenv.Check(f.t, err)
	testenv.Eventually(f.t, "the listener to close", func() bool { return !testenv.Listening(network, target) })
	return done
}
