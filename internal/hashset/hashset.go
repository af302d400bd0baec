// Package hashset remembers facts as keyed hashes, each with the day on which it
// was last true. A set can say whether it holds a fact, but cannot list any.
//
// It is bounded, and its facts expire. Sets merge in any order: the later day
// wins, and a full bucket drops its oldest fact.
package hashset

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"
	"time"
)

// A Day counts days from 1970, in UTC.
type Day uint16

// DayOf returns the day of a time.
func DayOf(t time.Time) Day { return Day(t.Unix() / (24 * 60 * 60)) }

// How long a fact lasts after it was last added.
const (
	BriefDays = 90
	LongDays  = 400
)

// A Kind keeps facts of different meanings apart. Odd ones last [BriefDays], even
// ones [LongDays]. The numbers go into the hashes.
type Kind uint8

const (
	bucketBits = 10
	bucketSize = 2000 // with 8 bytes a fact, a full set takes 16 MB
	maxKeys    = 16
)

// A record is 47 bits of hash, a bit that is set for a brief fact, and the day.
type record uint64

const (
	dayBits  = 16
	briefBit = 1 << dayBits
)

func (r record) day() Day     { return Day(r) }
func (r record) hash() uint64 { return uint64(r >> dayBits) }
func (r record) bucket() int  { return int(r >> (64 - bucketBits)) }

func (r record) expired(today Day) bool {
	if r&briefBit != 0 {
		return int(today)-int(r.day()) > BriefDays
	}
	return int(today)-int(r.day()) > LongDays
}

// A key is the secret of the hashes. Sets that began apart have different ones.
// Once merged they look facts up under each, and add them under the oldest.
type key struct {
	Secret     [16]byte
	Made, Used Day
}

// record hashes a fact. Every part is closed by a zero and the digest is cut
// short, so SHA-256 with the secret in front needs no HMAC around it.
func (k *key) record(kind Kind, parts []string) record {
	text := append(append(make([]byte, 0, 256), k.Secret[:]...), byte(kind))
	for _, part := range parts {
		text = append(append(text, part...), 0)
	}
	sum := sha256.Sum256(text)
	return record(binary.BigEndian.Uint64(sum[:]))&^(2*briefBit-1) | record(kind&1)*briefBit
}

// A Set is safe for concurrent use. The zero value is empty. No method of it
// does I/O: a [File] and a cluster take its changes in their own time.
type Set struct {
	mu      sync.RWMutex
	keys    []key                     // oldest first
	buckets [1 << bucketBits][]record // each in order
	swept   Day                       // what had expired by then is gone

	unsaved, unshared backlog
}

// Add notes that a fact is true today.
func (s *Set) Add(today Day, kind Kind, parts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.keys) == 0 {
		s.keys = []key{{Made: today}}
		_, _ = rand.Read(s.keys[0].Secret[:]) // it never fails
	}
	k := &s.keys[0]
	k.Used, s.swept = max(k.Used, today), cmp.Or(s.swept, today)
	if r := k.record(kind, parts) | record(today); s.insert(r) {
		s.unsaved.add(r)
		s.unshared.add(r)
	}
}

// Last returns the day on which a fact was last added, unless it has expired.
func (s *Set) Last(today Day, kind Kind, parts ...string) (last Day, ok bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i := range s.keys {
		r := s.keys[i].record(kind, parts)
		bucket := s.buckets[r.bucket()]
		if at, found := search(bucket, r); found && !bucket[at].expired(today) {
			last, ok = max(last, bucket[at].day()), true
		}
	}
	return last, ok
}

// Has reports whether a fact was added and has not expired.
func (s *Set) Has(today Day, kind Kind, parts ...string) bool {
	_, ok := s.Last(today, kind, parts...)
	return ok
}

// Crowded reports whether brief facts that were added since a day may have been
// dropped for lack of room. Hashes spread evenly, so one bucket speaks for all.
func (s *Set) Crowded(since Day) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if len(s.buckets[0]) < bucketSize*9/10 {
		return false
	}
	oldest := victim(s.buckets[0])
	return oldest&briefBit != 0 && oldest.day() >= since
}

// Len returns the number of facts.
func (s *Set) Len() (n int) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i := range s.buckets {
		n += len(s.buckets[i])
	}
	return n
}

// search is an interpolation search: hashes spread evenly, so it starts near its goal.
func search(bucket []record, r record) (at int, found bool) {
	at = int(uint64(r) << bucketBits >> 32 * uint64(len(bucket)) >> 32)
	for at > 0 && bucket[at-1].hash() >= r.hash() {
		at--
	}
	for at < len(bucket) && bucket[at].hash() < r.hash() {
		at++
	}
	return at, at < len(bucket) && bucket[at].hash() == r.hash()
}

// victim returns the oldest of the brief facts or of the long ones, whichever are
// more, so that a flood of one sort leaves the other half the room.
func victim(bucket []record) record {
	var count [2]int
	var oldest [2]record
	for _, r := range bucket {
		sort := r.hash() & 1
		if count[sort]++; count[sort] == 1 || r.day() < oldest[sort].day() {
			oldest[sort] = r
		}
	}
	if count[1] >= count[0] {
		return oldest[1]
	}
	return oldest[0]
}

// insert reports whether the record changed the set.
func (s *Set) insert(r record) bool {
	bucket := s.buckets[r.bucket()]
	at, found := search(bucket, r)
	if found {
		later := r > bucket[at]
		bucket[at] = max(bucket[at], r)
		return later
	}
	bucket = slices.Insert(bucket, at, r)
	var dropped record
	if len(bucket) > bucketSize {
		dropped = victim(bucket)
		at, _ = search(bucket, dropped)
		bucket = slices.Delete(bucket, at, at+1)
	}
	s.buckets[r.bucket()] = bucket
	return dropped != r
}

func (s *Set) mergeKey(k key) {
	if i := slices.IndexFunc(s.keys, func(ours key) bool { return ours.Secret == k.Secret }); i >= 0 {
		s.keys[i].Used = max(s.keys[i].Used, k.Used)
		return
	}
	s.keys = append(s.keys, k)
	slices.SortFunc(s.keys, func(a, b key) int {
		return cmp.Or(cmp.Compare(a.Made, b.Made), bytes.Compare(a.Secret[:], b.Secret[:]))
	})
	s.keys = s.keys[:min(len(s.keys), maxKeys)]
}

// sweep drops what has expired, and reports whether a day has passed. It moves
// on by one day a call, so that a clock that jumps ahead erases little.
func (s *Set) sweep(today Day) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.swept == 0 || s.swept >= today {
		s.swept = min(s.swept, today)
		return false
	}
	s.swept++
	s.keys = slices.DeleteFunc(s.keys, func(k key) bool { return record(k.Used).expired(s.swept) })
	for i := range s.buckets {
		s.buckets[i] = slices.DeleteFunc(s.buckets[i], func(r record) bool { return r.expired(s.swept) })
	}
	return true
}
