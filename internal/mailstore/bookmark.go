package mailstore

import (
	"context"
	"slices"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/training"
)

// A bookmark is a mailbox's last sample. It is as small as that, however large
// the mailbox: what has arrived no later than the floor is never read.
type bookmark struct {
	Keys   [classes][]corpus.Key `json:"keys"` // ascending
	Floors [classes]int64        `json:"floors"`
	Given  [classes]int          `json:"given"` // by all runs together
}

func (b *bookmark) has(c class, key corpus.Key) bool {
	_, found := slices.BinarySearch(b.Keys[c], key)
	return found
}

func (m *mailbox) noteKey() string { return "mailbox " + m.Path }

func (m *mailbox) loadBookmark(ctx context.Context, client *control.Client) error {
	return training.LoadBookmark(ctx, client, m.noteKey(), &m.bookmark)
}

// SaveBookmarks keeps what has been read. Call it once that mail is learned.
func (s *Store) SaveBookmarks(ctx context.Context) error {
	for _, m := range s.used() {
		var next bookmark
		changed := false
		for c, sample := range m.sample {
			next.Keys[c] = slices.Clone(m.older[c])
			next.Given[c] = m.bookmark.Given[c] + len(m.arrivals(class(c)))
			for _, message := range slices.Concat(sample.messages, m.moved[c]) {
				if !s.failed[message.Key] {
					next.Keys[c] = append(next.Keys[c], message.Key)
				}
			}
			slices.Sort(next.Keys[c])
			next.Floors[c] = max(m.bookmark.Floors[c], sample.floor)
			changed = changed || !slices.Equal(next.Keys[c], m.bookmark.Keys[c])
		}
		if !changed && next.Floors == m.bookmark.Floors {
			continue
		}
		if err := training.SaveBookmark(ctx, s.client, m.noteKey(), next); err != nil {
			return err
		}
	}
	return nil
}
