// Package milterclient plays Postfix's part towards any milter. go-milter's own
// client writes each packet by itself, and would measure mostly that.
package milterclient

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	gomilter "github.com/emersion/go-milter"

	"bayesmilter/milter"
)

// ErrNotMilter means that what answered does not speak the milter protocol.
var ErrNotMilter = errors.New("the answer is not the milter protocol")

const (
	version    = 6
	allActions = 1<<9 - 1
	// Header values are sent without their leading space.
	allOptions = gomilter.OptHeaderLeadingSpace - 1
	maxAnswer  = 1 << 20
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
	conn    net.Conn
	buffers *bufio.ReadWriter
	timeout time.Duration
	options gomilter.OptProtocol
	greeted bool
	answer  []byte
}

var bufferPool = sync.Pool{New: func() any {
	return bufio.NewReadWriter(bufio.NewReader(nil), bufio.NewWriterSize(nil, 64<<10))
}}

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
// timeout bounds that, and then each message.
func Dial(address string, timeout time.Duration) (*Client, error) {
	network, target, err := milter.SplitAddress(address)
	if err != nil {
		return nil, err
	}
	conn, err := (&net.Dialer{Timeout: timeout, KeepAlive: -1}).Dial(network, target)
	if err != nil {
		return nil, err
	}
	c := &Client{conn: conn, buffers: bufferPool.Get().(*bufio.ReadWriter), timeout: timeout}
	c.buffers.Reader.Reset(conn)
	c.buffers.Writer.Reset(conn)
	if err := c.negotiate(); err != nil {
		conn.Close()
		return nil, fmt.Errorf("negotiating with %s: %w", address, err)
	}
	return c, nil
}

func (c *Client) negotiate() error {
	if err := c.conn.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return err
	}
	var offer []byte
	for _, word := range []uint32{version, allActions, uint32(allOptions)} {
		offer = binary.BigEndian.AppendUint32(offer, word)
	}
	c.write(gomilter.CodeOptNeg, offer)
	code, data, err := c.read()
	if err != nil {
		return err
	}
	if gomilter.Code(code) != gomilter.CodeOptNeg || len(data) < len(offer) {
		return ErrNotMilter
	}
	c.options = gomilter.OptProtocol(binary.BigEndian.Uint32(data[8:]))
	return nil
}

// Close says goodbye and hangs up. It must be called only once.
func (c *Client) Close() error {
	c.write(gomilter.CodeQuit, nil)
	_ = c.buffers.Flush() // the milter may have hung up first
	bufferPool.Put(c.buffers)
	c.buffers = nil
	return c.conn.Close()
}

// An event is a packet that the milter may have declined to get or to answer.
type event struct {
	code                 gomilter.Code
	data                 []byte
	unwanted, unanswered gomilter.OptProtocol
}

// Send passes on one message. The first one's Client and Helo hold for the
// whole connection.
func (c *Client) Send(envelope Envelope, mail *Mail) (Result, error) {
	var result Result
	if err := c.conn.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return result, err
	}
	if c.greeted {
		c.write(gomilter.CodeAbort, nil)
	}
	for _, events := range []iter.Seq[event]{c.opening(envelope), mail.events} {
		var skipped gomilter.Code
		for e := range events {
			if c.options&e.unwanted != 0 || e.code == skipped {
				continue
			}
			c.write(e.code, e.data)
			if e.code == gomilter.CodeMacro || c.options&e.unanswered != 0 {
				continue
			}
			code, data, err := c.read()
			switch action := gomilter.ActionCode(code); {
			case err != nil:
				return result, err
			case action == gomilter.ActSkip:
				skipped = e.code
			case action != gomilter.ActContinue:
				err = result.conclude(action, data)
				return result, err
			}
		}
	}

	c.write(gomilter.CodeMacro, terminated("Ei", cmp.Or(envelope.QueueID, "NOQUEUE")))
	c.write(gomilter.CodeEOB, nil)
	for {
		code, data, err := c.read()
		if err != nil {
			return result, err
		}
		if !result.modify(code, data) {
			err = result.conclude(gomilter.ActionCode(code), data)
			return result, err
		}
	}
}

// opening lists the events that precede the content.
func (c *Client) opening(e Envelope) iter.Seq[event] {
	var events []event
	if !c.greeted {
		c.greeted = true
		client, helo, family := cmp.Or(e.Client, "192.0.2.7"), cmp.Or(e.Helo, "client.example.org"), "4"
		if strings.Contains(client, ":") {
			family = "6"
		}
		const port = "\xc0\x00"
		events = append(events,
			event{gomilter.CodeConn, terminated(helo, family+port+client), gomilter.OptNoConnect, gomilter.OptNoConnReply},
			event{gomilter.CodeHelo, terminated(helo), gomilter.OptNoHelo, gomilter.OptNoHeloReply})
	}
	if e.Login != "" {
		events = append(events, event{code: gomilter.CodeMacro, data: terminated("M{auth_authen}", e.Login)})
	}
	from := "<" + cmp.Or(e.From, "sender@example.org") + ">"
	events = append(events, event{gomilter.CodeMail, terminated(from), gomilter.OptNoMailFrom, gomilter.OptNoMailReply})
	if len(e.To) == 0 {
		e.To = []string{"user@example.net"}
	}
	for _, to := range e.To {
		events = append(events, event{gomilter.CodeRcpt, terminated("<" + to + ">"), gomilter.OptNoRcptTo, gomilter.OptNoRcptReply})
	}
	return slices.Values(events)
}

func terminated(parts ...string) []byte {
	return append([]byte(strings.Join(parts, "\x00")), 0)
}

// write buffers a packet. A failure sticks, and the next read returns it.
func (c *Client) write(code gomilter.Code, data []byte) {
	head := binary.BigEndian.AppendUint32(c.buffers.AvailableBuffer(), uint32(len(data)+1))
	_, _ = c.buffers.Write(append(head, byte(code)))
	_, _ = c.buffers.Write(data)
}

// read returns the next answer, whose data is valid until the one after it.
func (c *Client) read() (code byte, data []byte, err error) {
	if err := c.buffers.Flush(); err != nil {
		return 0, nil, err
	}
	var head [4]byte
	if _, err := io.ReadFull(c.buffers, head[:]); err != nil {
		return 0, nil, fmt.Errorf("no answer from the milter: %w", err)
	}
	length := int(binary.BigEndian.Uint32(head[:]))
	if length <= 0 || length > maxAnswer {
		return 0, nil, ErrNotMilter
	}
	c.answer = slices.Grow(c.answer[:0], length)[:length]
	if _, err := io.ReadFull(c.buffers, c.answer); err != nil {
		return 0, nil, fmt.Errorf("half an answer from the milter: %w", err)
	}
	return c.answer[0], c.answer[1:], nil
}
