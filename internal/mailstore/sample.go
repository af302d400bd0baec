package mailstore

import (
	"cmp"
	"slices"
	"sort"

	"bayesmilter/classify"
	"bayesmilter/internal/corpus"
)

// A sample is the newest messages of one class in one mailbox.
type sample struct {
	messages []corpus.Stored
	floor    int64 // when the newest of those that it left out arrived
}

func (s *sample) add(message corpus.Stored, limit int) {
	if s.messages = append(s.messages, message); len(s.messages) > 2*limit {
		s.keepNewest(limit)
	}
}

// keepNewest leaves at most n messages, newest first.
func (s *sample) keepNewest(n int) {
	slices.SortFunc(s.messages, func(a, b corpus.Stored) int {
		return cmp.Or(cmp.Compare(b.Arrived, a.Arrived), cmp.Compare(a.Key, b.Key))
	})
	if len(s.messages) > n {
		s.floor = max(s.floor, s.messages[n].Arrived)
		s.messages = slices.Clone(s.messages[:n])
	}
}

// fairShare returns the most that any one of the sizes may be, if they are to
// add up to no more than total. This is max-min fairness: what a small mailbox
// leaves goes to the larger ones.
func fairShare(sizes []int, total int) int {
	return sort.Search(total, func(share int) bool { return sumUpTo(sizes, share+1) > total })
}

func sumUpTo(sizes []int, share int) (sum int) {
	for _, size := range sizes {
		sum += min(size, share)
	}
	return sum
}

// balancedShare returns the most that one mailbox may give: as much as all the
// others together, or more if that is what makes the model ready.
func balancedShare(sizes []int) int {
	largest := slices.Max(sizes)
	others := sumUpTo(sizes, largest) - largest
	if others == 0 {
		return largest
	}
	return max(others, classify.ReadyAt-others)
}

func sizesOf(mailboxes []*mailbox, c class) []int {
	sizes := make([]int, len(mailboxes))
	for i, m := range mailboxes {
		sizes[i] = len(m.sample[c].messages)
	}
	return sizes
}

// bound keeps the samples of a store of any size to twice the caps, while it is
// listed. A fair share only falls as mailboxes are added.
func (s *Store) bound() {
	for c := range class(classes) {
		if sizes := sizesOf(s.mailboxes, c); sumUpTo(sizes, s.caps[c]) > 2*s.caps[c] {
			// Half as much again stays, for the share of mailboxes that get left out.
			cut(s.mailboxes, c, max(1, fairShare(sizes, s.caps[c]*3/2)))
		}
	}
}

func cut(mailboxes []*mailbox, c class, share int) {
	for _, m := range mailboxes {
		if len(m.sample[c].messages) > share {
			m.sample[c].keepNewest(share)
		}
	}
}

// share cuts the samples to their final size.
func (s *Store) share() {
	used := s.used()
	for c := range class(classes) {
		sizes, total := sizesOf(used, c), s.caps[c]
		share := total
		if c != sent {
			total, share = min(total, s.fitting(c)), balancedShare(sizes)
		}
		cut(used, c, max(1, min(share, fairShare(sizes, total))))
		if c != sent {
			balanceOverRuns(used, c)
		}
	}
}

// leastPerRun is how much new mail of a class a mailbox may always give, so that
// the model stays current at a site with only one busy mailbox.
const leastPerRun = 10

// balanceOverRuns applies [balancedShare] to all that the mailboxes have ever
// given. The lessons of earlier samples are still in the model, so a flooded
// mailbox would otherwise add a whole share each night.
func balanceOverRuns(mailboxes []*mailbox, c class) {
	totals := make([]int, len(mailboxes))
	for i, m := range mailboxes {
		totals[i] = m.bookmark.Given[c] + len(m.arrivals(c))
	}
	share := balancedShare(totals)
	for _, m := range mailboxes {
		arrivals := m.arrivals(c)
		for _, message := range arrivals[min(len(arrivals), max(share-m.bookmark.Given[c], leastPerRun)):] {
			if m.withheld == nil {
				m.withheld = map[corpus.Key]bool{}
			}
			m.withheld[message.Key] = true
		}
	}
}

// fitting estimates how many lessons of a class fit under the cap on their size.
func (s *Store) fitting(c class) int {
	const margin = 0.9
	documents, bytes := s.probed[c].documents.Load()+s.kept.Lessons[c], s.probed[c].bytes.Load()+s.kept.Bytes[c]
	if bytes == 0 {
		return s.caps[c]
	}
	fit := int64(margin * float64(s.kept.MaxBytes) * float64(documents) / float64(bytes))
	return int(room(fit, s.kept.MaxLessons-int64(s.caps[c])))
}

// spread returns at most n of the messages, evenly spaced.
func spread(messages []corpus.Stored, n int) []corpus.Stored {
	if len(messages) <= n {
		return messages
	}
	picked := make([]corpus.Stored, n)
	for i := range picked {
		picked[i] = messages[i*len(messages)/n]
	}
	return picked
}
