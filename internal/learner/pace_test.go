package learner

import (
	"testing"
	"testing/synctest"
	"time"
)

// The clock in here is simulated.
func TestBulkWorkRestsOnlyWhileMailFlows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := new(Learner)
		rest := func(work time.Duration) time.Duration {
			time.Sleep(work)
			began := time.Now()
			l.pace.giveWay()
			return time.Since(began)
		}
		if got := rest(time.Millisecond); got != 0 {
			t.Errorf("a quiet learner rested for %v", got)
		}
		l.NoteMail(time.Now())
		rest(0)
		l.NoteMail(time.Now())
		if got := rest(time.Millisecond); got != restPerWork*time.Millisecond {
			t.Errorf("beside mail it rested for %v", got)
		}
		if got := rest(mailFlowsFor); got != 0 {
			t.Errorf("after the mail it rested for %v", got)
		}
	})
}
