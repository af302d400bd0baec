package milter

import (
	"syscall"
	"unsafe"

	gomilter "github.com/emersion/go-milter"
)

// With prompt acknowledgements, not even RCPT needs an answer.
const unansweredRcpt = gomilter.OptNoRcptReply

// acknowledge sends a pending acknowledgement now. Failure costs only time.
func acknowledge(fd uintptr) {
	_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
}

// The socket never blocks, so the scheduler need not hear of these calls. If it
// did, it would hand our work to another thread whenever the mail server, woken
// by an answer, took this thread's core for a moment.

func read(fd uintptr, p []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(syscall.SYS_READ, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// tryWrite returns how many bytes the socket took at once.
func tryWrite(fd uintptr, p []byte) int {
	n, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)))
	if errno != 0 {
		return 0
	}
	return int(n)
}
