package milter

import (
	"net"
	"syscall"

	gomilter "github.com/emersion/go-milter"
)

// With prompt acknowledgements, not even RCPT needs an answer.
const unansweredRcpt = gomilter.OptNoRcptReply

// acknowledge sends a pending acknowledgement now. Failure costs only time.
func acknowledge(conn *net.TCPConn) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
		})
	}
}
