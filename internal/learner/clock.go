package learner

import (
	"sync"
	"time"

	"bayesmilter/internal/steady"
	"bayesmilter/model"
)

// A steadyClock is a [steady.Clock] that is safe for concurrent use.
type steadyClock struct {
	mu sync.Mutex
	steady.Clock
}

// Believed returns the time by which lessons age and are stamped. It follows the
// system's clock, but not when that leaps ahead.
func (l *Learner) Believed() time.Time {
	l.steady.mu.Lock()
	defer l.steady.mu.Unlock()
	return l.steady.Now(l.now())
}

// noteTime stores how far the clock has been believed, for the next start.
func (l *Learner) noteTime(tx *model.Tx) {
	tx.Head.Believed = max(tx.Head.Believed, l.Believed().UnixMicro())
}

// tick advances the Lamport clock. That never returns from the future, so it
// does not follow a leap either.
func (l *Learner) tick() model.Tick {
	for {
		last := l.clock.Load()
		if next := max(last+1, l.Believed().UnixMicro()); l.clock.CompareAndSwap(last, next) {
			return model.Tick{Clock: model.Clock(next), Node: l.node}
		}
	}
}

// advanceTo keeps the Lamport clock from lagging behind another node's.
func (l *Learner) advanceTo(seen model.Clock) {
	for last := l.clock.Load(); last < int64(seen) && !l.clock.CompareAndSwap(last, int64(seen)); {
		last = l.clock.Load()
	}
}
