package console

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"
)

// quickJob is how long a form waits for its job. Most end by then, and the next
// page shows their result instead of their progress.
const quickJob = 2 * time.Second

// A job is work that goes on when the visitor leaves the page.
type job struct {
	title    string
	back     string // the page that shows what it changes
	progress func() (done, total int64)
	work     func(context.Context) []notice

	id int
}

// A jobState is a running job as a page shows it.
type jobState struct {
	ID    int    `json:"id"`
	Title string `json:"-"`
	Back  string `json:"-"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"` // 0 while that is unknown
}

// jobs are those of all sessions, since they change what all of them see.
type jobs struct {
	patience time.Duration // see quickJob
	all      sync.WaitGroup

	mu      sync.Mutex // also guards session.results
	running []*job
	lastID  int
}

// start runs a job, and goes on to its page.
func (v *visit) start(j *job) error {
	v.jobs.mu.Lock()
	v.jobs.lastID++
	j.id, v.jobs.running = v.jobs.lastID, append(v.jobs.running, j)
	v.jobs.mu.Unlock()

	ctx, finish := context.WithCancel(context.WithoutCancel(v.ctx))
	finished := make(chan struct{})
	go func() {
		defer finish()
		select {
		case <-v.stopping:
		case <-finished:
		}
	}()
	v.jobs.all.Go(func() {
		defer close(finished)
		results := j.work(ctx)
		v.jobs.mu.Lock()
		defer v.jobs.mu.Unlock()
		v.jobs.running = slices.DeleteFunc(v.jobs.running, func(other *job) bool { return other == j })
		v.session.results = append(v.session.results, results...)
	})
	select {
	case <-finished:
	case <-time.After(v.jobs.patience):
	}
	return v.redirect(j.back)
}

// look returns the running jobs, and gives a session the results of its finished
// ones. A page looks before it reads anything, so it never shows a job's result
// above what was there before the job.
func (js *jobs) look(s *session) []jobState {
	js.mu.Lock()
	defer js.mu.Unlock()
	s.notify(s.results...)
	s.results = nil
	states := make([]jobState, len(js.running))
	for i, j := range js.running {
		states[i] = jobState{ID: j.id, Title: j.title, Back: j.back}
		states[i].Done, states[i].Total = j.progress()
	}
	return states
}

// progress answers the script that moves the progress bars.
func (v *visit) progress() error {
	v.w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(v.w).Encode(v.running)
}
