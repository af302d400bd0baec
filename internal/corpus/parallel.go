package corpus

import (
	"bytes"
	"context"
	"iter"
	"runtime"
)

// Messages travel in batches, because handing a short text to another core
// costs more than parsing it.
const (
	batchMessages = 64
	batchBytes    = 256 << 10
)

type batch struct {
	entries []entry
	bytes   int
	files   []file        // of one message each, which follow the entries and are yet to be read
	err     error         // what ended the input, after the entries
	parsed  chan struct{} // closed once every message is an entry with its document
}

func (b *batch) parse(r reader) {
	defer close(b.parsed)
	for i := range b.entries {
		b.entries[i].parse(r.options)
	}
	for e, err := range r.entries(r.prefetched(b.files)) {
		if b.err = err; err == nil {
			e.parse(r.options)
			b.entries = append(b.entries, e)
		}
	}
}

// parseAll reads and parses the files on all cores, and keeps the messages' order.
func (r reader) parseAll(ctx context.Context, files iter.Seq[file]) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		batches := make(chan *batch, 8*runtime.GOMAXPROCS(0))
		go r.fillBatches(ctx, files, batches)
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
func (r reader) fillBatches(ctx context.Context, files iter.Seq[file], batches chan<- *batch) {
	defer close(batches)
	b := new(batch)
	send := func() bool {
		b.parsed = make(chan struct{})
		select {
		case batches <- b:
		case <-ctx.Done():
			return false
		}
		go b.parse(r)
		b = new(batch)
		return true
	}
	sendIfFull := func() bool { return len(b.entries)+len(b.files) < batchMessages && b.bytes < batchBytes || send() }
	p := pass{reader: r, yield: func(e entry, err error) bool {
		if b.err = err; err != nil {
			return send()
		}
		e.data = bytes.Clone(e.data)
		b.entries, b.bytes = append(b.entries, e), b.bytes+e.size()
		return sendIfFull()
	}}
	for f := range files {
		// An mbox or a table has to be split here, and a named file may be a pipe.
		if f.single && !f.named {
			if b.files, b.bytes = append(b.files, f), b.bytes+int(f.size); !sendIfFull() {
				return
			}
		} else if len(b.files) > 0 && !send() || !p.read(f) {
			return
		}
	}
	send()
}
