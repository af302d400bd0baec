package config

import (
	"errors"
	"fmt"
	"slices"

	"bayesmilter/internal/policy"
)

const listsTable = "lists"

// entryKinds returns an entry without its Match for each key of [lists].
func entryKinds() []policy.Entry {
	return []policy.Entry{
		{List: policy.Allow}, {List: policy.Allow, Unverified: true},
		{List: policy.VIP}, {List: policy.VIP, Unverified: true},
		{List: policy.Block},
	}
}

// listKey returns the key that an entry stands under: in [lists], or in the
// table of a recipient, as that is written.
func listKey(recipient string, e policy.Entry) key {
	in := key{listsTable}
	if recipient != "" {
		in = key{recipientsTable, recipient}
	}
	if e.Unverified {
		return in.with(string(e.List) + "_unverified")
	}
	return in.with(string(e.List))
}

// listSettings check each item's form. What an entry needs of the other keys is
// left to readLists.
func (c *Config) listSettings(recipient string) []setting {
	var settings []setting
	entries := c.Policy.Lists.EntriesFor(recipient)
	for _, kind := range entryKinds() {
		var matches []string
		for _, e := range entries {
			if e.List == kind.List && e.Unverified == kind.Unverified {
				matches = append(matches, e.Match)
			}
		}
		settings = append(settings, setting{
			key: listKey(recipient, kind), example: `["ann@example.org", "example.net"]`, value: list(&matches, policy.ParseMatch),
		})
	}
	return settings
}

func (c *Config) readLists(f *file) error {
	var entries []policy.Entry
	for _, recipient := range append([]string{""}, f.names(key{recipientsTable})...) {
		own, err := c.readEntries(f, recipient)
		if err != nil {
			return err
		}
		entries = append(entries, own...)
	}
	c.Policy.Lists = policy.NewLists(entries)
	return nil
}

func (c *Config) readEntries(f *file, recipient string) (entries []policy.Entry, _ error) {
	listedIn := map[string]key{}
	for _, kind := range entryKinds() {
		k := listKey(recipient, kind)
		items, _ := f.get(k).([]any)
		for i, item := range items {
			kind.Match, _ = item.(string)
			kind.Recipient = recipient
			e, err := c.Policy.CheckEntry(kind)
			if o, ok := errors.AsType[*policy.Objection](err); ok && o.Format == policy.Unverifiable {
				err = fmt.Errorf("%w by moving it to %s_unverified", err, kind.List)
			}
			if other, seen := listedIn[e.Match]; seen && !slices.Equal(other, k) {
				err = fmt.Errorf("%s is in %s too; remove one of the two", e.Match, other)
			}
			if err != nil {
				return nil, f.errorAt(k, itemError{i, err})
			}
			listedIn[e.Match] = k
			entries = append(entries, e)
		}
	}
	return entries, nil
}
