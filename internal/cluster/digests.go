package cluster

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"bayesmilter/internal/learner"
	"bayesmilter/model"
)

// Lessons fall into buckets by the first bits of their identity. The entries
// have the last bucket.
const (
	bucketBits    = 10
	lessonBuckets = 1 << bucketBits
	entryBucket   = lessonBuckets
)

// A summary has a digest for each bucket. It leaves out tombstones, so that
// each node can drop them in its own time.
type summary [lessonBuckets + 1]uint64

func bucketOf(id model.Identity) int { return int(binary.BigEndian.Uint16(id[:]) >> (16 - bucketBits)) }

func lessonsIn(v *model.View, bucket int) ([]model.Lesson, error) {
	var first, last model.Identity
	for i := range last {
		last[i] = 0xff
	}
	binary.BigEndian.PutUint16(first[:], uint16(bucket<<(16-bucketBits)))
	binary.BigEndian.PutUint16(last[:], uint16((bucket+1)<<(16-bucketBits)-1))
	return v.LessonsBetween(first, last)
}

// digests keeps our summary, and reads again only the buckets that changed.
type digests struct {
	valid [len(summary{})]atomic.Bool

	mu      sync.Mutex
	summary summary
}

func (d *digests) invalidate(c learner.Change) {
	for _, lesson := range c.Lessons {
		d.valid[bucketOf(lesson.Identity)].Store(false)
	}
	if len(c.Entries) > 0 {
		d.valid[entryBucket].Store(false)
	}
}

func (d *digests) current(store model.Reader) (summary, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	// Marking comes before reading, so a change in between is read next time.
	var stale []int
	for bucket := range d.valid {
		if !d.valid[bucket].Swap(true) {
			stale = append(stale, bucket)
		}
	}
	if len(stale) == 0 {
		return d.summary, nil
	}
	err := store.View(func(v *model.View) (err error) {
		for _, bucket := range stale {
			if d.summary[bucket], err = digestOf(v, bucket); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		for _, bucket := range stale {
			d.valid[bucket].Store(false)
		}
	}
	return d.summary, err
}

// digestOf hashes names and stamps, since one stamp stands for one state.
func digestOf(v *model.View, bucket int) (uint64, error) {
	var data []byte
	add := func(name []byte, ticks ...model.Tick) {
		data = append(data, name...)
		for _, t := range ticks {
			data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(data, uint64(t.Clock)), uint64(t.Node))
		}
	}
	if bucket == entryBucket {
		entries, err := v.Entries()
		for _, e := range entries {
			add([]byte(e.Key), e.Tick)
		}
		return xxh3.Hash(data), err
	}
	lessons, err := lessonsIn(v, bucket)
	for _, l := range lessons {
		if l.State != model.Forgotten {
			add(append(l.Identity[:], l.Owner...), model.Tick{Clock: l.Stamp.Authority}, l.Stamp.Teaching, l.Stamp.Revision)
		}
	}
	return xxh3.Hash(data), err
}

// differing returns the buckets in which two summaries differ.
func (s *summary) differing(other *summary) (buckets []int) {
	for bucket := range s {
		if s[bucket] != other[bucket] {
			buckets = append(buckets, bucket)
		}
	}
	return buckets
}
