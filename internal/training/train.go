// Package training feeds mail and backups to a site in bulk, from the process
// that can read them.
package training

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/learner"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// Documents are stored in batches. A commit rewrites most of the index by
// digest, so they are as large as they can be without making a user's report wait long.
const (
	stageCount = 2000
	stageBytes = 4 << 20 // of text

	batchSize = 200 // of a backup's documents, whose sizes are not known ahead
)

const bothLabels = "given as both spam and ham"

// A Batch is messages that are stored at the site and wait to be taught.
type Batch struct {
	client *control.Client
	staged []learner.Staged

	Repeats [2]int             // further copies of a message, indexed by label
	Skipped map[string]Skipped // by reason
}

// Skipped counts the items that were passed over for one reason.
type Skipped struct {
	Count int
	First []string // a few of their names
}

func (b *Batch) skip(why, name string) {
	const examples = 3
	s := b.Skipped[why]
	if s.Count++; s.Count <= examples {
		s.First = append(s.First, name)
	}
	b.Skipped[why] = s
}

type sighting struct {
	name       string
	label      model.Label
	conflicted bool
}

// Gather reads labelled items and stores them at the site. Nothing is learned
// until [Batch.Teach], so an error in the last source leaves the model alone.
func Gather(ctx context.Context, client *control.Client, items iter.Seq2[corpus.Item, error]) (*Batch, error) {
	b := &Batch{client: client, Skipped: map[string]Skipped{}}
	seen := map[model.Identity]sighting{}
	group, staging := errgroup.WithContext(ctx)
	group.SetLimit(1) // one batch is stored while the next is read
	var pending []*mime.Document
	size := 0
	flush := func() {
		docs := pending
		pending, size = nil, 0
		group.Go(func() error {
			if err := staging.Err(); err != nil {
				return err // a batch that did not fit has had the earlier ones deleted
			}
			staged, err := control.Call(staging, client, (*learner.Learner).Stage, docs)
			b.staged = append(b.staged, staged...)
			return err
		})
	}
	for item, err := range items {
		if err != nil || staging.Err() != nil {
			return nil, cmp.Or(group.Wait(), err, ctx.Err())
		}
		if !b.admit(item, seen) {
			continue
		}
		d := item.Document
		pending, size = append(pending, d), size+len(d.Text)+len(d.Tail)+len(d.Hidden)
		if len(pending) == stageCount || size >= stageBytes {
			flush()
		}
	}
	if len(pending) > 0 {
		flush()
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	b.staged = slices.DeleteFunc(b.staged, func(s learner.Staged) bool { return seen[s.Identity].conflicted })
	for i, s := range b.staged {
		b.staged[i].Label = seen[s.Identity].label
	}
	return b, nil
}

// admit reports whether an item is a message that has not come before, and counts it if not.
func (b *Batch) admit(item corpus.Item, seen map[model.Identity]sighting) bool {
	d := item.Document
	if d == nil || len(d.Headers) == 0 && d.Text == "" {
		b.skip(cmp.Or(item.Skip, "empty, or not a mail"), item.Name)
		return false
	}
	first, again := seen[d.Identity]
	switch {
	case !again:
		seen[d.Identity] = sighting{name: item.Name, label: item.Label}
	case first.conflicted:
		b.skip(bothLabels, item.Name)
	case first.label != item.Label:
		seen[d.Identity] = sighting{conflicted: true}
		b.skip(bothLabels, first.name)
		b.skip(bothLabels, item.Name)
	default:
		b.Repeats[item.Label]++
	}
	return !again
}

// ErrNothing is returned for a batch without a single usable message.
var ErrNothing = errors.New("found no message to learn")

// Teach teaches the whole batch, or after an error none of it.
func (b *Batch) Teach(ctx context.Context, role model.Role, candidate bool) (learner.Result, error) {
	if len(b.staged) == 0 {
		return learner.Result{}, ErrNothing
	}
	return control.Call(ctx, b.client, (*learner.Learner).Import, learner.Import{Messages: b.staged, Role: role, Candidate: candidate})
}

// Scarce reports whether one class is so much rarer than the other that the
// model would gain most from more of it.
func Scarce(ham, spam int64) (model.Label, bool) {
	const ratio = 5
	if spam < ham {
		return model.Spam, ham > ratio*spam
	}
	return model.Ham, spam > ratio*ham
}
