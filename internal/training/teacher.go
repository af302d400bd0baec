package training

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"bayesmilter/classify"
	"bayesmilter/internal/control"
	"bayesmilter/internal/corpus"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
	"bayesmilter/model"
)

// A Teacher gives messages one label, as an administrator or as a user.
type Teacher struct {
	Client *control.Client
	Label  model.Label
	User   string // "" for an administrator

	Reporting     bool // Client is a report socket
	AllowForwards bool // teach a forward itself, without asking what was meant
}

// Peek looks ahead to tell corrections from a whole folder, and returns all the
// items with the label set. So many messages of one class, taught one by one,
// would tilt the model, and have to be taught as a [Batch]. Corrections are
// checked here, so that a mistake in the last one teaches none.
func (t Teacher) Peek(ctx context.Context, next func() (corpus.Item, error, bool)) (all iter.Seq2[corpus.Item, error], bulk bool, _ error) {
	var ahead []corpus.Item
	item, err, more := next()
	for ; more && err == nil && len(ahead) < classify.ReadyAt; item, err, more = next() {
		ahead = append(ahead, item)
	}
	if len(ahead) < classify.ReadyAt {
		for _, item := range ahead {
			if err := t.checkForward(ctx, item.Document); err != nil {
				return nil, false, fmt.Errorf("%s: %w", item.Name, err)
			}
		}
	}
	return func(yield func(corpus.Item, error) bool) {
		for _, item := range ahead {
			if item.Label = t.Label; !yield(item, nil) {
				return
			}
		}
		for ; more; item, err, more = next() {
			if item.Label = t.Label; !yield(item, err) {
				return
			}
		}
	}, t.User == "" && len(ahead) == classify.ReadyAt, nil
}

// Teach teaches one message. For an administrator it also finds what, if
// anything, keeps the verdict as it was.
func (t Teacher) Teach(ctx context.Context, item corpus.Item) (outcome learner.Outcome, obstacle site.Obstacle, err error) {
	if item.Document.Empty() {
		return outcome, obstacle, errNotMail
	}
	call, teaching := (*site.Site).Learn, site.Teaching{Label: t.Label, Document: item.Document, User: t.User, Delivery: item.Document.Delivery}
	if t.Reporting {
		call = (*site.Site).Report
	}
	if outcome, err = control.Call(ctx, t.Client, call, teaching); err == nil && t.User == "" {
		obstacle, _ = control.Call(ctx, t.Client, (*site.Site).Obstacle, teaching) // the lesson is stored, so a failure to look is no error
	}
	return outcome, obstacle, err
}

// Forget takes back the lesson for one message.
func Forget(ctx context.Context, client *control.Client, item corpus.Item) (learner.Outcome, error) {
	if item.Document.Empty() {
		return "", errNotMail
	}
	return control.Call(ctx, client, (*learner.Learner).Forget, learner.Forgetting{Identity: item.Document.Identity})
}

var errNotMail = errors.New("this is not a mail")
