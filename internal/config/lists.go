package config

import (
	"errors"
	"fmt"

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

func listKey(e policy.Entry) key {
	if e.Unverified {
		return key{listsTable, string(e.List) + "_unverified"}
	}
	return key{listsTable, string(e.List)}
}

// listSettings check each item's form. What an entry needs of the other keys is
// left to readLists.
func (c *Config) listSettings() []setting {
	var settings []setting
	entries := c.Policy.Lists.Entries()
	for _, kind := range entryKinds() {
		var matches []string
		for _, e := range entries {
			if e.List == kind.List && e.Unverified == kind.Unverified {
				matches = append(matches, e.Match)
			}
		}
		settings = append(settings, setting{
			key: listKey(kind), example: `["ann@example.org", "example.net"]`, value: list(&matches, policy.ParseMatch),
		})
	}
	return settings
}

func (c *Config) readLists(f *file) error {
	var entries []policy.Entry
	listedIn := map[string]key{}
	for _, kind := range entryKinds() {
		k := listKey(kind)
		items, _ := f.get(k).([]any)
		for i, item := range items {
			kind.Match, _ = item.(string)
			e, err := c.Policy.CheckEntry(kind)
			if _, ok := errors.AsType[*policy.UnverifiableError](err); ok {
				err = fmt.Errorf("%w by moving it to %s_unverified", err, kind.List)
			}
			if other, seen := listedIn[e.Match]; seen && other[1] != k[1] {
				err = fmt.Errorf("%s is in %s too; remove one of the two", e.Match, other)
			}
			if err != nil {
				return f.errorAt(k, itemError{i, err})
			}
			listedIn[e.Match] = k
			entries = append(entries, e)
		}
	}
	c.Policy.Lists = policy.NewLists(entries)
	return nil
}
