package hashset

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"iter"
	"slices"
)

const (
	maxBacklog      = 1 << 16
	bucketsPerBatch = 32 // at most 512 KB
	recordsPerLock  = 256
)

// A batch is a part of a set, as it is stored and sent.
type batch struct {
	Keys    []key
	Swept   Day
	Records []record
}

// A backlog holds the changes that a file or a cluster has yet to take. Past its
// limit it only notes that the whole set is due.
type backlog struct {
	wanted, whole bool
	records       []record
}

func (b *backlog) add(r record) {
	if len(b.records) == maxBacklog {
		b.whole, b.records = true, nil
	}
	if b.wanted && !b.whole {
		b.records = append(b.records, r)
	}
}

// take empties a backlog, which from then on collects changes. It returns them
// encoded, or nil if there are none or the whole set is due.
func (s *Set) take(b *backlog) (changes []byte, whole bool) {
	s.mu.Lock()
	taken := *b
	*b = backlog{wanted: true}
	s.mu.Unlock()
	if len(taken.records) == 0 || taken.whole {
		return nil, taken.whole
	}
	return s.encode(taken.records), false
}

func (s *Set) encode(records []record) []byte {
	s.mu.RLock()
	b := batch{slices.Clone(s.keys), s.swept, records}
	s.mu.RUnlock()
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(b) // numbers into memory cannot fail
	return encoded.Bytes()
}

// Changes returns, for another set's [Set.Merge], what was added since the last
// call. Changes are collected from the first call on.
func (s *Set) Changes() iter.Seq[[]byte] {
	changes, whole := s.take(&s.unshared)
	if whole {
		return s.All()
	}
	return func(yield func([]byte) bool) {
		if changes != nil {
			yield(changes)
		}
	}
}

// All returns the whole set in batches, for another set's [Set.Merge].
func (s *Set) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for buckets := range slices.Chunk(s.buckets[:], bucketsPerBatch) {
			s.mu.RLock()
			records := slices.Concat(buckets...)
			s.mu.RUnlock()
			if len(records) > 0 && !yield(s.encode(records)) {
				return
			}
		}
	}
}

// Merge adds a batch of another set.
func (s *Set) Merge(encoded []byte) error {
	var b batch
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&b); err != nil {
		return fmt.Errorf("a batch of hashes is damaged: %w", err)
	}
	s.mu.Lock()
	s.swept = cmp.Or(s.swept, b.Swept)
	for _, k := range b.Keys {
		s.mergeKey(k)
	}
	s.mu.Unlock()
	for records := range slices.Chunk(b.Records, recordsPerLock) {
		s.mu.Lock()
		for _, r := range records {
			if s.insert(r) {
				s.unsaved.add(r)
			}
		}
		s.mu.Unlock()
	}
	return nil
}
