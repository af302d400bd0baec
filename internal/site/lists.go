package site

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"bayesmilter/internal/learner"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// A stored list entry is keyed by what it matches, so nodes that edit the same
// sender at once settle on one list for it. A recipient's entries have a prefix of
// their own, so that a node which does not know them cannot take them for the site's.
const (
	listKeyPrefix    = "list:"
	ownListKeyPrefix = "list-for:"
	unverifiedSuffix = " unverified"
	maxStoredEntries = 100_000
)

// storedLists mirrors the list entries in the state.
type storedLists struct {
	mu      sync.Mutex              // also orders the changes of the site's policy
	entries map[string]policy.Entry // by stored key
}

// A Listed is a list entry and where it comes from.
type Listed struct {
	policy.Entry
	InConfig bool   `json:"in_config"`          // else it is in the state, and can be removed at run time
	Inactive string `json:"inactive,omitempty"` // why the entry has no effect

	Objection *policy.Objection `json:"-"` // Inactive, to be translated
}

// openLists reads the stored entries, and follows the edits of this node and others.
func (s *Site) openLists() error {
	entries, err := s.learner.Entries()
	if err != nil {
		return fmt.Errorf("reading the lists: %w", err)
	}
	s.lists.entries = map[string]policy.Entry{}
	s.lists.take(entries)
	s.learner.Observe(func(c learner.Change) {
		if len(c.Entries) == 0 {
			return
		}
		s.lists.mu.Lock()
		defer s.lists.mu.Unlock()
		if s.lists.take(c.Entries) {
			s.policy.Store(s.lists.merged(&s.Config().Policy))
		}
	})
	return nil
}

// take reports whether any of the entries belonged to the lists.
func (l *storedLists) take(entries []model.Entry) (taken bool) {
	for _, e := range entries {
		recipient, match := "", ""
		if rest, ok := strings.CutPrefix(e.Key, ownListKeyPrefix); ok {
			recipient, match, _ = strings.Cut(rest, " ")
		} else if match, ok = strings.CutPrefix(e.Key, listKeyPrefix); !ok {
			continue
		}
		taken = true
		if list, unverified := strings.CutSuffix(e.Value, unverifiedSuffix); list == "" {
			delete(l.entries, e.Key)
		} else {
			l.entries[e.Key] = policy.Entry{List: policy.List(list), Match: match, Recipient: recipient, Unverified: unverified}
		}
	}
	return taken
}

// find returns the stored entry with the same Match and Recipient as like.
func (l *storedLists) find(like policy.Entry) (policy.Entry, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e, ok := l.entries[keyOf(like)]
	return e, ok
}

func (l *storedLists) len() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.entries)
}

func keyOf(e policy.Entry) string {
	if e.Recipient == "" {
		return listKeyPrefix + e.Match
	}
	return ownListKeyPrefix + e.Recipient + " " + e.Match
}

func storedForm(e policy.Entry) model.Entry {
	stored := model.Entry{Key: keyOf(e), Value: string(e.List)}
	if e.Unverified {
		stored.Value += unverifiedSuffix
	}
	return stored
}

// admit returns an entry as it is listed beside the config's. Stored entries
// pass here again, since they may come from a node or a time with another config.
func admit(configured *policy.Policy, e policy.Entry) (policy.Entry, error) {
	e, err := configured.CheckEntry(e)
	if own, listed := configured.Lists.Find(e); err == nil && listed && own != e {
		err = policy.Object("the config file has %s, which wins; change it there", own.String())
	}
	return e, err
}

func (l *storedLists) merged(configured *policy.Policy) *policy.Policy {
	var active []policy.Entry
	for _, e := range l.entries {
		if e, err := admit(configured, e); err == nil {
			active = append(active, e)
		}
	}
	if len(active) == 0 {
		return configured
	}
	return configured.WithEntries(active)
}

// Lists returns the config's entries in their order, then the stored ones, sorted.
func (s *Site) Lists(context.Context, None) ([]Listed, error) {
	s.lists.mu.Lock()
	defer s.lists.mu.Unlock()
	configured := &s.Config().Policy
	var all []Listed
	for _, e := range configured.Lists.Entries() {
		all = append(all, Listed{Entry: e, InConfig: true})
	}
	for _, key := range slices.Sorted(maps.Keys(s.lists.entries)) {
		listed := Listed{Entry: s.lists.entries[key]}
		if _, err := admit(configured, listed.Entry); err != nil {
			listed.Inactive = err.Error()
			listed.Objection, _ = errors.AsType[*policy.Objection](err)
		}
		all = append(all, listed)
	}
	return all, nil
}
