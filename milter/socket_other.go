//go:build !linux

package milter

import "syscall"

// Without TCP_QUICKACK, the answer to RCPT has to carry the acknowledgement.
const unansweredRcpt = 0

func acknowledge(uintptr) {}

func read(fd uintptr, p []byte) (int, error) { return syscall.Read(int(fd), p) }

func tryWrite(uintptr, []byte) int { return 0 }
