package control

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/site"
	"bayesmilter/model/statedir"
)

// lockPatience is how long a writer waits for another that it cannot call.
const lockPatience = 2 * time.Minute

// A Client reaches a site. It is safe for concurrent use.
type Client struct {
	site *site.Site // nil if the site is the daemon's

	socket string
	mu     sync.Mutex
	idle   []*link
}

type link struct {
	conn net.Conn
	in   *gob.Decoder
	out  *gob.Encoder
}

// Connect reaches the daemon that uses the config's state folder. If none
// runs it opens the state itself, waiting for another writer if it must.
func Connect(ctx context.Context, cfg *config.Config, access site.Access, log *slog.Logger) (*Client, error) {
	deadline := time.Now().Add(lockPatience)
	for tries := 0; ; tries++ {
		if client, err := Dial(SocketPath(cfg.StateDir)); err == nil {
			return client, nil
		}
		s, err := site.Open(ctx, cfg, access, log)
		if err == nil {
			return Local(s), nil
		}
		if !errors.Is(err, statedir.ErrLocked) || time.Now().After(deadline) {
			return nil, err
		}
		if tries == 40 {
			log.Info("waiting for another bayesmilter process to finish with " + cfg.StateDir)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// Local returns a client of a site in this process. Closing it closes the site.
func Local(s *site.Site) *Client { return &Client{site: s} }

// Dial reaches the daemon behind a control or report socket.
func Dial(socket string) (*Client, error) {
	c := &Client{socket: socket}
	l, err := c.take()
	if err != nil {
		return nil, err
	}
	c.idle = []*link{l}
	return c, nil
}

// Site returns the site if it is in this process, and nil if it is the daemon's.
func (c *Client) Site() *site.Site { return c.site }

func (c *Client) take() (*link, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n := len(c.idle); n > 0 {
		l := c.idle[n-1]
		c.idle = c.idle[:n-1]
		return l, nil
	}
	conn, err := dial(c.socket)
	if err != nil {
		return nil, fmt.Errorf("no daemon answers at %s: %w", c.socket, err)
	}
	return &link{conn, gob.NewDecoder(conn), gob.NewEncoder(conn)}, nil
}

func (c *Client) exchange(ctx context.Context, talk func(*link) error) error {
	l, err := c.take()
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = l.conn.Close() })
	if err := talk(l); !stop() || err != nil {
		_ = l.conn.Close()
		return fmt.Errorf("the daemon's answer did not come, so it may or may not have done this: %w", cmp.Or(ctx.Err(), err))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, l)
	return nil
}

// Close ends the connections, or closes the site that the client opened.
func (c *Client) Close() (err error) {
	if c.site != nil {
		return c.site.Close()
	}
	for _, l := range c.idle {
		err = errors.Join(err, l.conn.Close())
	}
	return err
}
