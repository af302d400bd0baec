// Package training feeds mail and backups to a site in bulk, from the process
// that can read them.
package training

import (
	"context"
	"errors"
	"iter"
	"slices"

	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/learner"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// batchSize is how many documents are stored at a time: enough to share the
// cost of a commit, and few enough that a user's report never waits long.
const batchSize = 200

const bothLabels = "given as both spam and ham"

// A Batch is messages that are stored at the site and wait to be taught.
type Batch struct {
	client  *control.Client
	staged  []learner.Staged
	pending []*mime.Document
	seen    map[model.Identity]sighting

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
	b := &Batch{client: client, seen: map[model.Identity]sighting{}, Skipped: map[string]Skipped{}}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		if b.add(item); len(b.pending) == batchSize {
			if err := b.flush(ctx); err != nil {
				return nil, err
			}
		}
	}
	if err := b.flush(ctx); err != nil {
		return nil, err
	}
	b.staged = slices.DeleteFunc(b.staged, func(s learner.Staged) bool { return b.seen[s.Identity].conflicted })
	return b, nil
}

func (b *Batch) add(item corpus.Item) {
	if item.Document == nil {
		b.skip(item.Skip, item.Name)
		return
	}
	if d := item.Document; len(d.Headers) == 0 && d.Text == "" {
		b.skip("empty, or not a mail", item.Name)
		return
	}
	id := item.Document.Identity
	switch first, seen := b.seen[id]; {
	case !seen:
		b.seen[id] = sighting{name: item.Name, label: item.Label}
		b.pending = append(b.pending, item.Document)
	case first.conflicted:
		b.skip(bothLabels, item.Name)
	case first.label != item.Label:
		b.seen[id] = sighting{conflicted: true}
		b.skip(bothLabels, first.name)
		b.skip(bothLabels, item.Name)
	default:
		b.Repeats[item.Label]++
	}
}

func (b *Batch) flush(ctx context.Context) error {
	if len(b.pending) == 0 {
		return nil
	}
	staged, err := control.Call(ctx, b.client, (*learner.Learner).Stage, b.pending)
	for _, s := range staged {
		s.Label = b.seen[s.Identity].label
		b.staged = append(b.staged, s)
	}
	b.pending = b.pending[:0]
	return err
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
