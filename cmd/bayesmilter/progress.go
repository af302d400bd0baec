package main

import (
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"bayesmilter/internal/control"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
)

// showProgress draws a bar on a terminal until stop is called.
func showProgress(cmd *cobra.Command, title string, progress func() (done, total int64)) (stop func()) {
	if !isTerminal(cmd.ErrOrStderr()) {
		return func() {}
	}
	const steps = 1000
	bar := progressbar.NewOptions(steps, progressbar.OptionSetDescription(title), progressbar.OptionSetWriter(cmd.ErrOrStderr()),
		progressbar.OptionSetWidth(30), progressbar.OptionClearOnFinish())
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			select {
			case <-stopped:
				_ = bar.Finish()
				return
			case <-time.After(100 * time.Millisecond):
				if done, total := progress(); total > 0 {
					_ = bar.Set64(min(steps*done/total, steps-1))
				}
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}

// showLearning is showProgress for the site's bulk work.
func showLearning(cmd *cobra.Command, client *control.Client) (stop func()) {
	return showProgress(cmd, "Learning", func() (done, total int64) {
		p, _ := control.Call(cmd.Context(), client, (*learner.Learner).Progress, site.None{})
		return p.Done, p.Total
	})
}
