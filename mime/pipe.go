package mime

import (
	"io"
	"iter"

	"bayesmilter/internal/stack"
)

// A pipe hands what is written to a function that wants a reader, as go-message
// does. Unlike io.Pipe it runs the function as a coroutine, so a panic reaches
// the writer, and a message that comes in one last write needs no goroutine.
type pipe struct {
	consume func(io.Reader)

	data   []byte
	last   bool // nothing will follow data
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
}

// Write returns once the bytes are consumed. The last are kept for close.
func (p *pipe) Write(b []byte) (int, error) {
	p.data = b
	if p.last {
		return len(b), nil
	}
	if p.resume == nil {
		p.resume, p.stop = iter.Pull(func(yield func(struct{}) bool) {
			stack.Grow()
			p.yield = yield
			p.consume(p)
		})
	}
	p.resume()
	return len(b), nil
}

// Read always fills b, so that what is read does not depend on the writes.
func (p *pipe) Read(b []byte) (n int, err error) {
	for {
		more := copy(b[n:], p.data)
		if n, p.data = n+more, p.data[more:]; n == len(b) {
			return n, nil
		}
		if p.last || !p.yield(struct{}{}) {
			return n, io.EOF
		}
	}
}

// close runs the function to its end. It needs p.last to be set.
func (p *pipe) close() {
	if p.resume == nil {
		p.consume(p)
	} else {
		p.resume()
	}
}

// abandon ends the coroutine of a message that nobody waits for any more.
func (p *pipe) abandon() {
	defer func() { _ = recover() }() // there is no caller left to tell
	p.stop()
}
