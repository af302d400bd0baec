package personal

import (
	"strings"

	"github.com/zeebo/xxh3"

	"bayesmilter/classify"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// An origin is hashes of a message's sender and of its list. 0 means none.
type origin struct{ Sender, List uint64 }

func originOf(d *mime.Document) origin {
	hash := func(s string) uint64 {
		if s == "" {
			return 0
		}
		return xxh3.HashString(s)
	}
	return origin{hash(d.Sender()), hash(listOf(d))}
}

// originSlots are the features of the same two, by which the site knows them.
type originSlots struct{ Sender, List model.Slot }

func originSlotsOf(f classify.Features) originSlots {
	first := func(section classify.Section) model.Slot {
		if slots := f.In(section); len(slots) > 0 {
			return slots[0]
		}
		return 0
	}
	return originSlots{first(classify.Sender), first(classify.List)}
}

// listOf returns the ID of a message's list (RFC 2919) or, from older list
// servers, its address.
func listOf(d *mime.Document) string {
	for _, name := range [...]string{"list-id", "x-mailing-list", "mailing-list", "x-beenthere"} {
		value := d.Header(name)
		if i := strings.LastIndexByte(value, '<'); i >= 0 {
			value, _, _ = strings.Cut(value[i+1:], ">")
		}
		if value = strings.TrimSpace(value); value != "" {
			return strings.ToLower(value)
		}
	}
	return ""
}
