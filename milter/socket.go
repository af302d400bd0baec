package milter

import (
	"bytes"
	"errors"
	"io"
	"net"
	"sync"
	"syscall"
)

// bufferSize holds most messages whole.
const bufferSize = 16 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// A socket buffers what a connection receives. It has a buffer only while bytes
// are waiting in it, so a crowd of connections costs little memory.
//
// It also keeps TCP from stalling on events that get no answer. Postfix holds
// back a small write until its last one is acknowledged (Nagle's algorithm),
// while our kernel holds back the acknowledgement for 40 ms, hoping for an
// answer to send it with.
type socket struct {
	conn       net.Conn
	raw        syscall.RawConn // nil if the connection has no descriptor
	buffer     *[bufferSize]byte
	unread     []byte // in buffer
	unanswered bool   // something has been received since the last write
}

func newSocket(conn net.Conn) socket {
	s := socket{conn: conn}
	if c, ok := conn.(syscall.Conn); ok {
		s.raw, _ = c.SyscallConn()
	}
	return s
}

// peek returns the bytes that are waiting, once there are at least n, which is
// at most bufferSize. Like those of take, they are valid until the next call.
func (s *socket) peek(n int) ([]byte, error) {
	for len(s.unread) < n {
		if err := s.receive(); err != nil {
			return nil, err
		}
	}
	return s.unread, nil
}

// take consumes n bytes.
func (s *socket) take(n int) ([]byte, error) {
	if n <= bufferSize {
		p, err := s.peek(n)
		if err != nil {
			return nil, err
		}
		s.unread = p[n:]
		return p[:n], nil
	}
	// Memory follows the bytes that come, not the length that was claimed.
	var whole bytes.Buffer
	err := s.stream(n, func(piece []byte) { whole.Write(piece) })
	return whole.Bytes(), err
}

// stream consumes n bytes, piece by piece as they come.
func (s *socket) stream(n int, use func([]byte)) error {
	for n > 0 {
		p, err := s.peek(1)
		if err != nil {
			return err
		}
		p = p[:min(n, len(p))]
		s.unread, n = s.unread[len(p):], n-len(p)
		use(p)
	}
	return nil
}

// release gives up the buffer if it is empty.
func (s *socket) release() {
	if s.buffer != nil && len(s.unread) == 0 {
		buffers.Put(s.buffer)
		s.buffer, s.unread = nil, nil
	}
}

// room moves the unread bytes to the start of a buffer, and returns the rest.
func (s *socket) room() []byte {
	if s.buffer == nil {
		s.buffer = buffers.Get().(*[bufferSize]byte)
	}
	s.unread = append(s.buffer[:0], s.unread...)
	return s.buffer[len(s.unread):]
}

// receive waits for more bytes.
func (s *socket) receive() error {
	var (
		n   int
		err error
	)
	if s.raw == nil {
		n, err = s.conn.Read(s.room())
	} else if closed := s.raw.Read(func(fd uintptr) (done bool) {
		if n, err = read(fd, s.room()); n == 0 && err == nil {
			err = io.EOF
		}
		if !errors.Is(err, syscall.EAGAIN) {
			return true
		}
		if s.release(); s.unanswered {
			acknowledge(fd)
		}
		return false
	}); closed != nil {
		return closed
	}
	if n <= 0 {
		return err
	}
	s.unread, s.unanswered = s.unread[:len(s.unread)+n], true
	return nil
}

func (s *socket) send(p []byte) (err error) {
	if s.unanswered = false; s.raw != nil {
		// The connection's own Write waits for room, and explains any failure.
		_ = s.raw.Control(func(fd uintptr) { p = p[tryWrite(fd, p):] })
	}
	if len(p) > 0 {
		_, err = s.conn.Write(p)
	}
	return err
}
