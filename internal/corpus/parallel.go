package corpus

import (
	"context"
	"iter"
	"runtime"

	"bayesmilter/mime"
)

// Entries travel in batches, because handing a short text to another core
// costs more than parsing it.
const (
	batchEntries = 64
	batchBytes   = 256 << 10
)

type batch struct {
	entries []entry
	bytes   int
	err     error         // what ended the input, after these entries
	parsed  chan struct{} // closed once every entry has its document
}

// parseAll gives each entry its document, on all cores, and keeps their order.
func parseAll(ctx context.Context, entries iter.Seq2[entry, error], options mime.Options) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		batches := make(chan *batch, 8*runtime.GOMAXPROCS(0))
		go fillBatches(ctx, entries, options, batches)
		for {
			var b *batch
			select {
			case b = <-batches:
			case <-ctx.Done(): // the input may be a terminal that never ends
			}
			if err := ctx.Err(); err != nil {
				yield(entry{}, err)
				return
			}
			if b == nil {
				return
			}
			<-b.parsed
			for _, e := range b.entries {
				if !yield(e, nil) {
					return
				}
			}
			if b.err != nil {
				yield(entry{}, b.err)
				return
			}
		}
	}
}

// fillBatches starts a goroutine for each batch. The capacity of batches is
// what bounds their number and the memory that they hold.
func fillBatches(ctx context.Context, entries iter.Seq2[entry, error], options mime.Options, batches chan<- *batch) {
	defer close(batches)
	send := func(b *batch) bool {
		b.parsed = make(chan struct{})
		select {
		case batches <- b:
		case <-ctx.Done():
			return false
		}
		go func() {
			defer close(b.parsed)
			for i := range b.entries {
				b.entries[i].parse(options)
			}
		}()
		return true
	}
	b := new(batch)
	for e, err := range entries {
		if err != nil {
			b.err = err
			break
		}
		b.entries = append(b.entries, e)
		b.bytes += e.size()
		if len(b.entries) == batchEntries || b.bytes >= batchBytes {
			if !send(b) {
				return
			}
			b = new(batch)
		}
	}
	send(b)
}
