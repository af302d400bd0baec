package console

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

const (
	// maxConnections leaves the process's descriptors to mail.
	maxConnections = 32
	retryListen    = 2 * time.Second
	shutdownTime   = 5 * time.Second
)

// port is the console's listener, or why there is none.
type port struct {
	mu       sync.Mutex
	listener net.Listener
	err      error
}

func (p *port) open(address string) (net.Listener, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listener == nil {
		p.listener, p.err = net.Listen("tcp", address)
	}
	return p.listener, p.err
}

func (c *Console) listen() (net.Listener, error) { return c.port.open(c.site.Config().Console.Listen) }

// Listen opens the console's port. A failure is only logged, since mail does
// not depend on it, and [Console.Serve] keeps trying.
func (c *Console) Listen() {
	if _, err := c.listen(); err != nil {
		c.log.Error("the console and the metrics wait for their port; mail is filtered without them", "error", err)
	}
}

// Link returns an address that signs one browser in, within [LinkLife]. There
// is none while another program has the port, for that would be handed the token.
func (c *Console) Link() (string, error) {
	listener, err := c.listen()
	if err != nil {
		return "", fmt.Errorf("the console cannot open its port: %w; free the port, or change listen under [console] and restart the daemon", err)
	}
	return "http://" + listener.Addr().String() + "/signin?token=" + c.sessions.newToken(), nil
}

// Serve answers browsers until ctx ends.
func (c *Console) Serve(ctx context.Context) {
	listener, err := c.listen()
	for ; err != nil; listener, err = c.listen() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryListen):
		}
	}
	server := &http.Server{
		Handler:           c,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          slog.NewLogLogger(c.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       10 * time.Second,
		MaxHeaderBytes:    64 << 10,
	}
	c.log.Info("the console is up; `bayesmilter console` prints a link to sign in", "address", listener.Addr())
	go func() { _ = server.Serve(netutil.LimitListener(listener, maxConnections)) }() // it outlasts passing errors

	<-ctx.Done()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	if server.Shutdown(last) != nil {
		_ = server.Close()
	}
	c.jobs.all.Wait()
}
