package site

import (
	"context"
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
// sender at once settle on one list for it.
const (
	listKeyPrefix    = "list:"
	unverifiedSuffix = " unverified"
	maxStoredEntries = 100_000
)

// storedLists mirrors the list entries in the state.
type storedLists struct {
	mu      sync.Mutex // also orders the changes of the site's policy
	entries map[string]policy.Entry
}

// A Listed is a list entry and where it comes from.
type Listed struct {
	policy.Entry
	InConfig bool   `json:"in_config"`          // else it is in the state, and can be removed at run time
	Inactive string `json:"inactive,omitempty"` // why the entry has no effect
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
		match, ours := strings.CutPrefix(e.Key, listKeyPrefix)
		if !ours {
			continue
		}
		taken = true
		if list, unverified := strings.CutSuffix(e.Value, unverifiedSuffix); list == "" {
			delete(l.entries, match)
		} else {
			l.entries[match] = policy.Entry{List: policy.List(list), Match: match, Unverified: unverified}
		}
	}
	return taken
}

func storedForm(e policy.Entry) model.Entry {
	stored := model.Entry{Key: listKeyPrefix + e.Match, Value: string(e.List)}
	if e.Unverified {
		stored.Value += unverifiedSuffix
	}
	return stored
}

// admit returns an entry as it is listed beside the config's. Stored entries
// pass here again, since they may come from a node or a time with another config.
func admit(configured *policy.Policy, e policy.Entry) (policy.Entry, error) {
	e, err := configured.CheckEntry(e)
	if own, listed := configured.Lists.Find(e.Match); err == nil && listed && own != e {
		err = fmt.Errorf("the config file has %s, which wins; change it there", own)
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
	for _, match := range slices.Sorted(maps.Keys(s.lists.entries)) {
		listed := Listed{Entry: s.lists.entries[match]}
		if _, err := admit(configured, listed.Entry); err != nil {
			listed.Inactive = err.Error()
		}
		all = append(all, listed)
	}
	return all, nil
}

// AddToLists stores entries, all or none, and returns them as they are listed.
// They count from the next message. What is on another list moves.
func (s *Site) AddToLists(_ context.Context, entries []policy.Entry) ([]policy.Entry, error) {
	added, stored := make([]policy.Entry, len(entries)), make([]model.Entry, len(entries))
	for i, e := range entries {
		var err error
		if added[i], err = admit(&s.Config().Policy, e); err != nil {
			return nil, err
		}
		stored[i] = storedForm(added[i])
	}
	if !s.lists.haveRoom(added) {
		return nil, fmt.Errorf("the lists take at most %d stored entries; remove some, or list domains and networks", maxStoredEntries)
	}
	return s.editLists("listed", added, stored)
}

func (l *storedLists) haveRoom(entries []policy.Entry) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	fresh := map[string]bool{}
	for _, e := range entries {
		if _, stored := l.entries[e.Match]; !stored {
			fresh[e.Match] = true
		}
	}
	return len(fresh) == 0 || len(l.entries)+len(fresh) <= maxStoredEntries
}

// RemoveFromLists removes the stored entries for these addresses, domains or
// networks, all or none, and returns them.
func (s *Site) RemoveFromLists(_ context.Context, matches []string) ([]policy.Entry, error) {
	removed, deletions := make([]policy.Entry, len(matches)), make([]model.Entry, len(matches))
	for i, written := range matches {
		var err error
		if removed[i], err = s.storedEntry(written); err != nil {
			return nil, err
		}
		deletions[i] = storedForm(policy.Entry{Match: removed[i].Match})
	}
	return s.editLists("unlisted", removed, deletions)
}

func (s *Site) storedEntry(written string) (policy.Entry, error) {
	match, err := policy.ParseMatch(written)
	s.lists.mu.Lock()
	defer s.lists.mu.Unlock()
	// Whatever is shown can be removed, even if it does not parse here.
	for _, key := range []string{written, match} {
		if e, ok := s.lists.entries[key]; ok {
			return e, nil
		}
	}
	if err != nil {
		return policy.Entry{}, err
	}
	if _, ok := s.Config().Policy.Lists.Find(match); ok {
		return policy.Entry{}, fmt.Errorf("%s is listed in %s; remove it there and reload", match, s.Config().Path)
	}
	return policy.Entry{}, fmt.Errorf("%s is on no list", match)
}

func (s *Site) editLists(what string, entries []policy.Entry, stored []model.Entry) ([]policy.Entry, error) {
	if err := s.learner.SetEntries(stored...); err != nil {
		return nil, err
	}
	if s.access == Serve && len(entries) > 0 {
		s.log.Info(what, "entry", entries[0].String(), "more", len(entries)-1)
	}
	return entries, nil
}
