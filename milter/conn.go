package milter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"

	gomilter "github.com/emersion/go-milter"

	"bayesmilter/internal/stack"
)

const (
	maxPacket   = 1 << 20
	usualAnswer = 512 // bytes
	headSize    = 5   // a packet's length and command
)

// errProtocol marks the faults of a peer, as opposed to its going away.
var errProtocol = errors.New("not the milter protocol")

// A conn stands between a socket and go-milter. It lets only whole, valid
// packets through, and gathers the packets of an answer into one write.
//
// Header and body packets go straight from its buffer to the filter: go-milter
// would allocate for each, and keep a copy of all headers, however many.
type conn struct {
	net.Conn
	socket  socket
	session session
	crowded bool   // many others were open when it came
	pending []byte // the rest of the packet that go-milter is reading
	out     []byte // the answer so far
	err     error  // the first failure to write

	progress atomic.Int64 // see setStage
}

// Read gives go-milter the next packet. Every failure is io.EOF to it, because
// it would write any other to the global log.
func (c *conn) Read(p []byte) (int, error) {
	if !c.crowded { // a large stack for each of a crowd would cost too much memory
		stack.Grow()
	}
	for len(c.pending) == 0 {
		if err := c.next(); err != nil {
			c.report(err)
			return 0, io.EOF
		}
	}
	n := copy(p, c.pending)
	if c.pending = c.pending[n:]; len(c.pending) == 0 {
		c.socket.release()
	}
	return n, nil
}

// Write gathers an answer until the next packet is wanted.
func (c *conn) Write(p []byte) (int, error) {
	c.out = append(c.out, p...)
	if len(c.out) >= bufferSize {
		c.flush()
	}
	return len(p), nil
}

func (c *conn) flush() {
	if len(c.out) > 0 && c.err == nil {
		c.err = c.socket.send(c.out)
	}
	c.out = c.out[:0]
}

// Close is called once, by the goroutine that serves the connection. Others
// close the socket, which brings that goroutine here.
func (c *conn) Close() error {
	err := c.Conn.Close()
	c.session.drop()
	c.session.server.forget(c)
	return err
}

func (c *conn) report(err error) {
	log := c.session.server.log
	switch {
	case errors.Is(err, errProtocol):
		log.Warn("closing a milter connection", "peer", c.RemoteAddr(), "error", err)
	case c.stage() == stageContent && !errors.Is(err, net.ErrClosed):
		log.Warn("the mail server went away in the middle of a message", "peer", c.RemoteAddr(), "error", err)
	}
}

// next answers the last packet and serves the next, or leaves it in c.pending.
func (c *conn) next() error {
	c.flush()
	if c.err != nil {
		return c.err
	}
	c.noteStage()
	s := &c.session
	if s.ended && s.server.draining.Load() {
		return net.ErrClosed
	}
	s.ended = false

	code, size, err := c.peekHead()
	if err != nil {
		return err
	}
	if code == gomilter.CodeBody {
		return c.body(size)
	}
	packet, err := c.socket.take(headSize + size)
	if err != nil {
		return err
	}
	data := packet[headSize:]
	switch code {
	case gomilter.CodeHeader:
		return c.header(data)
	case gomilter.CodeEOH:
		s.content().endHeader()
		c.proceed(gomilter.OptNoEOHReply)
		return nil
	case gomilter.CodeEOB:
		// The end of the message may bring the last of the body.
		s.content().endHeader()
		s.content().write(data)
		c.noteStage()
	}
	if !wellFormed(code, data) {
		return fmt.Errorf("%w: unexpected or malformed command %q", errProtocol, byte(code))
	}
	c.pending = packet
	return nil
}

func wellFormed(code gomilter.Code, data []byte) bool {
	switch code {
	case gomilter.CodeConn:
		_, family, _ := bytes.Cut(data, []byte{0})
		return len(family) >= 3 || len(family) > 0 && family[0] != '4' && family[0] != '6'
	case gomilter.CodeMacro:
		return len(data) > 0
	case gomilter.CodeHelo, gomilter.CodeMail, gomilter.CodeRcpt, gomilter.CodeData,
		gomilter.CodeEOB, gomilter.CodeAbort, gomilter.CodeQuit:
		return true
	default:
		return false
	}
}

// peekHead returns the command and the size of the data of the next packet.
func (c *conn) peekHead() (gomilter.Code, int, error) {
	head, err := c.socket.peek(headSize - 1)
	if err != nil {
		return 0, 0, err
	}
	length := binary.BigEndian.Uint32(head)
	if length == 0 || length > maxPacket {
		return 0, 0, fmt.Errorf("%w: a packet of %d bytes", errProtocol, length)
	}
	if head, err = c.socket.peek(headSize); err != nil {
		return 0, 0, err
	}
	return gomilter.Code(head[headSize-1]), int(length) - 1, nil
}

func (c *conn) header(data []byte) error {
	name, value, ok := bytes.Cut(data, []byte{0})
	t := c.session.content()
	if !ok || t.inBody {
		return fmt.Errorf("%w: a header that is malformed or follows the body", errProtocol)
	}
	value, _, _ = bytes.Cut(value, []byte{0})
	t.header(name, value)
	c.proceed(gomilter.OptNoHeaderReply)
	return nil
}

func (c *conn) body(size int) error {
	t := c.session.content()
	t.endHeader()
	c.noteStage()
	if _, err := c.socket.take(headSize); err != nil {
		return err
	}
	if err := c.socket.stream(size, t.write); err != nil {
		return err
	}
	c.proceed(gomilter.OptNoBodyReply)
	return nil
}

func (c *conn) proceed(noReply gomilter.OptProtocol) {
	if c.session.options&noReply == 0 {
		c.out = append(c.out, 0, 0, 0, 1, byte(gomilter.ActContinue))
	}
}
