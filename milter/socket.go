package milter

import "net"

// A socket keeps TCP from stalling on events that get no answer. Postfix holds
// back a small write until its last one is acknowledged (Nagle's algorithm),
// while our kernel holds back the acknowledgement for 40 ms, hoping for an
// answer to send it with.
type socket struct {
	conn       net.Conn
	unanswered bool // all that came has been read, and nothing written since
}

func (s *socket) Read(p []byte) (int, error) {
	if tcp, ok := s.conn.(*net.TCPConn); ok && s.unanswered {
		acknowledge(tcp)
	}
	n, err := s.conn.Read(p)
	s.unanswered = n < len(p)
	return n, err
}

func (s *socket) Write(p []byte) (int, error) {
	s.unanswered = false
	return s.conn.Write(p)
}
