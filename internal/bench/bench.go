// Package bench measures how fast a milter, or a Postfix with its milters, gets
// through real mail. It talks to this machine only.
package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// messageTimeout is Postfix's patience with a milter's answer to a command.
const messageTimeout = 30 * time.Second

// A Target prepares a message for sending, so that the work of doing so is not
// measured. See [Milter] and [SMTP].
type Target func(raw []byte) Send

// A Send passes one message over a new connection, and reports whether it was
// refused. It is safe for concurrent use.
type Send func() (refused bool, err error)

// Options shape a run.
type Options struct {
	Connections int
	Duration    time.Duration
}

// Validate refuses options that could measure nothing.
func (o Options) Validate() error {
	const maxConnections = 10_000
	if o.Connections < 1 || o.Connections > maxConnections {
		return fmt.Errorf("the number of connections must be from 1 to %d", maxConnections)
	}
	if o.Duration <= 0 {
		return errors.New("the duration must be above zero, such as 10s")
	}
	return nil
}

// A Result sums up a run. A message's time runs from connecting to the answer
// to its end.
type Result struct {
	Messages    int     `json:"messages"`
	Refused     int     `json:"refused"` // rejected, deferred or discarded; part of Messages
	Connections int     `json:"connections"`
	Seconds     float64 `json:"seconds"`
	PerSecond   float64 `json:"per_second"`
	MeanMS      float64 `json:"mean_ms"`
	P50MS       float64 `json:"p50_ms"`
	P99MS       float64 `json:"p99_ms"`
	MaxMS       float64 `json:"max_ms"`
}

// Run sends the messages round and round until the time is up. The first
// failure ends it: figures that left out failures would flatter.
func Run(ctx context.Context, messages []Send, options Options) (Result, error) {
	if err := options.Validate(); err != nil {
		return Result{}, err
	}
	if len(messages) == 0 {
		return Result{}, errors.New("there is no mail to send")
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	var (
		workers       sync.WaitGroup
		next, refused atomic.Int64
	)
	times := make([][]time.Duration, options.Connections)
	began := time.Now()
	for worker := range times {
		workers.Go(func() {
			for now := began; ctx.Err() == nil && now.Sub(began) < options.Duration; {
				send := messages[(next.Add(1)-1)%int64(len(messages))]
				now = time.Now()
				wasRefused, err := send()
				if err != nil {
					fail(err)
				}
				if wasRefused {
					refused.Add(1)
				}
				took := time.Since(now)
				times[worker], now = append(times[worker], took), now.Add(took)
			}
		})
	}
	workers.Wait()
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	result := summarise(slices.Concat(times...), time.Since(began))
	result.Connections, result.Refused = options.Connections, int(refused.Load())
	return result, nil
}

func summarise(times []time.Duration, elapsed time.Duration) Result {
	slices.Sort(times)
	var total time.Duration
	for _, t := range times {
		total += t
	}
	milliseconds := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	// The nearest rank: a time that some message really took.
	percentile := func(p int) float64 { return milliseconds(times[(len(times)*p+99)/100-1]) }
	return Result{
		Messages:  len(times),
		Seconds:   math.Round(elapsed.Seconds()*1000) / 1000,
		PerSecond: math.Round(float64(len(times))/elapsed.Seconds()*10) / 10,
		MeanMS:    milliseconds(total / time.Duration(len(times))),
		P50MS:     percentile(50),
		P99MS:     percentile(99),
		MaxMS:     percentile(100),
	}
}
