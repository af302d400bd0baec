package eval

import "sync/atomic"

// A Meter follows an evaluation from another goroutine. The zero value is ready.
type Meter struct {
	bytesRead, bytes atomic.Int64
	lessonsDone      atomic.Int64
	lessons          atomic.Int64
}

// Progress estimates how much of the work is done. Reading is most of it.
func (m *Meter) Progress() (done, total int64) {
	const reading, learning = 700, 300
	done = reading*m.bytesRead.Load()/max(1, m.bytes.Load()) + learning*m.lessonsDone.Load()/max(1, m.lessons.Load())
	return done, reading + learning
}
