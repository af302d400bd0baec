// Package milterclient plays Postfix's part towards a milter, with go-milter's client.
package milterclient

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	gomilter "github.com/emersion/go-milter"

	"bayesmilter/milter"
)

// An Envelope says who sends a message to whom. Its zero value is a stranger
// who writes to one user.
type Envelope struct {
	Client  string   // an IP address; default 192.0.2.7
	Helo    string   // default client.example.org
	Login   string   // the SASL name; default none
	From    string   // default sender@example.org
	To      []string // default user@example.net
	QueueID string   // default NOQUEUE
}

// A Client is one connection to a milter, for one goroutine.
type Client struct {
	session *gomilter.ClientSession
	greeted bool
}

// Send passes one message to a milter over a connection of its own.
func Send(address string, timeout time.Duration, envelope Envelope, mail *Mail) (Result, error) {
	c, err := Dial(address, timeout)
	if err != nil {
		return Result{}, err
	}
	defer c.Close()
	return c.Send(envelope, mail)
}

// Dial connects to an address in Postfix's spelling, and negotiates. The
// timeout bounds each step.
func Dial(address string, timeout time.Duration) (*Client, error) {
	network, target, err := milter.SplitAddress(address)
	if err != nil {
		return nil, err
	}
	session, err := gomilter.NewClientWithOptions(network, target, gomilter.ClientOptions{
		Dialer: &net.Dialer{Timeout: timeout}, ReadTimeout: timeout, WriteTimeout: timeout,
		ActionMask: gomilter.OptAddHeader | gomilter.OptChangeHeader | gomilter.OptQuarantine,
	}).Session()
	if err != nil {
		return nil, fmt.Errorf("no milter answers at %s: %w", address, err)
	}
	return &Client{session: session}, nil
}

// Close says goodbye and hangs up.
func (c *Client) Close() error { return c.session.Close() }

// A step sends one event, and returns the answer.
type step func() (*gomilter.Action, error)

// Send passes on one message. The first one's Client and Helo hold for the
// whole connection.
func (c *Client) Send(e Envelope, mail *Mail) (Result, error) {
	s, steps := c.session, c.opening(e)
	for _, header := range mail.Headers {
		field := strings.Split(string(header), "\x00")
		steps = append(steps, func() (*gomilter.Action, error) { return s.HeaderField(field[0], field[1]) })
	}
	steps = append(steps, s.HeaderEnd)
	for chunk := range slices.Chunk(mail.Body, gomilter.MaxBodyChunk) {
		steps = append(steps, func() (*gomilter.Action, error) { return s.BodyChunk(chunk) })
	}
	for _, step := range steps {
		if action, err := step(); err != nil {
			return Result{}, err
		} else if action.Code != gomilter.ActContinue {
			return resultOf(nil, action), nil
		}
	}
	if err := s.Macros(gomilter.CodeEOB, "i", cmp.Or(e.QueueID, "NOQUEUE")); err != nil {
		return Result{}, err
	}
	changes, action, err := s.End()
	if err != nil {
		return Result{}, err
	}
	return resultOf(changes, action), nil
}

// opening lists the events that precede the content.
func (c *Client) opening(e Envelope) (steps []step) {
	s := c.session
	if !c.greeted {
		c.greeted = true
		client, helo, family := cmp.Or(e.Client, "192.0.2.7"), cmp.Or(e.Helo, "client.example.org"), gomilter.FamilyInet
		if strings.Contains(client, ":") {
			family = gomilter.FamilyInet6
		}
		const port = 49152
		steps = append(steps,
			func() (*gomilter.Action, error) { return s.Conn(helo, family, port, client) },
			func() (*gomilter.Action, error) { return s.Helo(helo) })
	}
	steps = append(steps, func() (*gomilter.Action, error) {
		if err := s.Macros(gomilter.CodeMail, "{auth_authen}", e.Login); err != nil {
			return nil, err
		}
		return s.Mail("<"+cmp.Or(e.From, "sender@example.org")+">", nil)
	})
	if len(e.To) == 0 {
		e.To = []string{"user@example.net"}
	}
	for _, to := range e.To {
		steps = append(steps, func() (*gomilter.Action, error) { return s.Rcpt("<"+to+">", nil) })
	}
	return steps
}
