package learner

import (
	"sync"
	"sync/atomic"
	"time"
)

// Go has no goroutine priorities, so while mail flows, bulk work rests for most
// of the time. A quiet daemon does it at full speed.
const (
	mailFlowsFor = 20 * time.Millisecond // after each message
	stint        = 200 * time.Microsecond
	restPerWork  = 5
	longestRest  = 100 * time.Millisecond
)

// A pacer is shared by all bulk work, so that more workers take no more time.
type pacer struct {
	lastMail atomic.Int64 // in Unix nanoseconds

	mu     sync.Mutex
	rested time.Time
}

// NoteMail tells the learner that a message is being scored at the given time.
func (l *Learner) NoteMail(at time.Time) { l.pace.lastMail.Store(at.UnixNano()) }

// giveWay is called between small pieces of work, with no lock held that a
// single lesson needs.
func (p *pacer) giveWay() {
	if time.Since(time.Unix(0, p.lastMail.Load())).Abs() > mailFlowsFor {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if worked := time.Since(p.rested); worked > stint {
		time.Sleep(min(restPerWork*worked, longestRest))
		p.rested = time.Now()
	}
}
