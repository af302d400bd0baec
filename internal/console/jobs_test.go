package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"bayesmilter/internal/quarantine"
	"bayesmilter/internal/testenv"
)

// begin starts a job from a request that is then given up.
func (v *visitor) begin(work func(context.Context) []notice) {
	ctx, leave := context.WithCancel(v.t.Context())
	defer leave()
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, v.url("/lists"), nil)
	visit := v.newVisit(httptest.NewRecorder(), r)
	visit.session, v.jobs.patience = v.sessions.find(key{v.root, v.cookies[sessionCookie].Value}), 0
	testenv.Check(v.t, visit.start(&job{title: "Counting", back: "/lists", work: work, progress: func() (int64, int64) { return 3, 10 }}))
}

func TestAJobOutlivesItsRequestAndShowsOnEveryPage(t *testing.T) {
	v, finish := signedIn(t, ""), make(chan struct{})
	v.begin(func(ctx context.Context) []notice {
		<-finish
		return []notice{{Text: fmt.Sprint("Counted, with the error ", ctx.Err())}}
	})
	v.get("/history").want(200, "Counting 3 / 10", "!Counted")
	v.get("/jobs").want(200, `[{"id":1,"done":3,"total":10}]`)
	close(finish)
	v.jobs.all.Wait()
	v.get("/jobs").want(200, "[]")
	v.get("/model").want(200, "Counted, with the error <nil>", "!Counting")
	v.get("/model").want(200, "!Counted")
}

func TestAJobIsToldWhenTheDaemonStops(t *testing.T) {
	v, stopping := signedIn(t, ""), make(chan struct{})
	v.stopping = stopping
	v.begin(func(ctx context.Context) []notice {
		<-ctx.Done()
		return []notice{{Text: "Stopped"}}
	})
	close(stopping)
	v.jobs.all.Wait()
	v.get("/lists").want(200, "Stopped")
}

func TestOnlyALostHelperStopsTheRestOfTheMail(t *testing.T) {
	mails := []quarantine.Mail{{ID: "a"}, {ID: "b"}, {ID: "c"}, {ID: "d"}}
	for failure, want := range map[error]int{quarantine.ErrNotFound: 3, quarantine.ErrUnavailable: 1} {
		left, err := changeEach(t.Context(), mails, func(_ context.Context, id string) (bool, error) {
			if id == "b" {
				return false, failure
			}
			return true, nil
		}, new(atomic.Int64))
		if len(left) != want || !errors.Is(err, failure) {
			t.Errorf("after %q, %d left with %v", failure, len(left), err)
		}
	}
}
