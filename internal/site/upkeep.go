package site

import (
	"context"
	"sync"
	"time"
)

// Maintain does a serving site's background work until ctx ends.
func (s *Site) Maintain(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { s.tendSenders(ctx) })
	// The stored weights are not to be shared until they fit the live settings.
	if <-s.learner.Built(); s.learner.Live().Interim {
		return
	}
	if s.cluster != nil {
		reports := s.remoteReports()
		running.Go(func() { s.followReports(ctx, reports) })
		running.Go(func() { s.cluster.Run(ctx) })
	}
	if err := s.learner.LoadCandidate(ctx); err != nil && ctx.Err() == nil {
		s.log.Error("the candidate model could not be loaded", "error", err)
	}
	s.autoLearn(ctx)
	often, hourly := time.NewTicker(10*time.Second), time.NewTicker(time.Hour)
	defer often.Stop()
	defer hourly.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-often.C:
			if err := s.learner.Checkpoint(); err != nil {
				s.log.Warn("forgotten text could not be removed from the disk", "error", err)
			}
		case <-hourly.C:
			s.autoLearn(ctx)
			if err := s.learner.Tidy(); err != nil {
				s.log.Warn("old lessons could not be removed", "error", err)
			}
		}
	}
}
