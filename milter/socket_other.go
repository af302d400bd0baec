//go:build !linux

package milter

import "net"

// Without TCP_QUICKACK, the answer to RCPT has to carry the acknowledgement.
const unansweredRcpt = 0

func acknowledge(*net.TCPConn) {}
