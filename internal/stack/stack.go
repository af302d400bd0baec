// Package stack sizes a new goroutine's stack ahead of need.
package stack

// Grow gives the goroutine a stack of 16 KB or more. Go starts with less and
// doubles it on demand, adjusting every frame each time. For a goroutine that
// reads one message that is 5% of the work, and next to none while it has few
// frames.
func Grow() { largeFrame(-1) }

//go:noinline
func largeFrame(i int) byte {
	if i < 0 {
		return 0
	}
	var frame [10 << 10]byte // reserved on entry, though never reached
	return frame[i]
}
