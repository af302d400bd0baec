package eval

import (
	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// contentOf hashes what a message says. Copies sent to two mailboxes differ in
// identity, yet testing on one after training on the other proves nothing.
func contentOf(doc *mime.Document) uint64 {
	hash := xxh3.HashStringSeed(norm.NFC.String(doc.WholeText()), xxh3.HashString(norm.NFC.String(doc.Subject)))
	for _, link := range doc.Links {
		hash = xxh3.HashStringSeed(link.URL, hash)
	}
	for _, attachment := range doc.Attachments {
		hash = xxh3.HashStringSeed(attachment.Name, hash)
	}
	return hash
}

// dropDuplicates keeps the oldest copy of each message. One that is listed
// under both labels has no right answer, and goes altogether.
func dropDuplicates(messages run) (kept run, duplicates, conflicts int) {
	labels := make(map[[16]byte][2]bool, len(messages))
	for _, s := range messages {
		seen := labels[s.identity]
		seen[s.label] = true
		labels[s.identity] = seen
	}
	type copyKey struct {
		label   model.Label
		content uint64
	}
	seen := make(map[copyKey]bool, len(messages))
	for _, s := range messages {
		switch key := (copyKey{s.label, s.content}); {
		case labels[s.identity][s.label.Other()]:
			conflicts++
		case seen[key]:
			duplicates++
		default:
			seen[key] = true
			kept = append(kept, s)
		}
	}
	return kept, duplicates, conflicts
}
