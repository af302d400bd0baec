package daemon

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Most of the heap is tables without pointers, which cost a collection nothing.
// By default Go would let as much again pile up in garbage. The daemon allows a
// smaller share, and less still when reports, a crowd of messages or a second
// table take the heap towards heapTarget.
const (
	heapTarget   = 68 << 20
	mostGarbage  = 40 // percent of the live heap
	leastGarbage = 15 // likewise, so that a large retrain does not crawl
)

// LimitGarbage sets the collector's pace by the size of the heap, now and after
// each collection.
func LimitGarbage() { pace(0) }

func pace(percent int) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	next := int(min(max(100*(heapTarget-live)/(1+live), leastGarbage), mostGarbage))
	if next != percent {
		debug.SetGCPercent(next)
	}
	runtime.AddCleanup(new(*byte), pace, next) // the next collection finds it unused
}
