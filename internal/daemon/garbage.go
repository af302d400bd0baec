package daemon

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Most of the heap is tables without pointers, which cost a collection nothing.
// By default Go would let as much again pile up in garbage, and more with each
// user's reports.
const (
	mostGarbage      = 24 << 20
	mostGarbageShare = 40 // percent of the live heap
	leastGarbage     = 15 // likewise, so that a large retrain does not crawl
)

// LimitGarbage sets the collector's pace by the size of the heap, until ctx ends.
func LimitGarbage(ctx context.Context) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for percent := uint64(0); ; {
		metrics.Read(live)
		if next := max(leastGarbage, min(mostGarbageShare, 100*mostGarbage/(1+live[0].Value.Uint64()))); next != percent {
			percent = next
			debug.SetGCPercent(int(percent))
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
