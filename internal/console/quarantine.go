package console

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
	"bayesmilter/internal/quarantine"
)

type quarantinePage struct {
	frame
	Held listing[quarantine.Mail]
}

// quarantine reads the whole queue only for a search, or a page far back.
func (v *visit) quarantine() error {
	read, near := v.site.Quarantine().List, v.field("find") == "" && v.page() < quarantine.NewestCount/pageSize
	if near {
		read = v.site.Quarantine().Newest
	}
	mails, err := read(v.ctx)
	if err != nil {
		return err
	}
	held := pageOf(v, quarantine.Filter{Text: v.field("find")}.Apply(mails))
	held.Partial = near && len(mails) == quarantine.NewestCount
	return render(v, "quarantine", quarantinePage{v.frame(v.T("Quarantine")), held})
}

type heldPage struct {
	frame
	Mail    quarantine.Mail
	Reading *reading
}

func (v *visit) heldMail() error {
	id := v.r.PathValue("id")
	if postfix.CheckID(id) != nil {
		return errNoPage
	}
	found, err := v.site.Quarantine().Find(v.ctx, id) // which may be the verdict's
	if err != nil {
		return err
	}
	content, err := v.site.Quarantine().Show(v.ctx, found[0].ID)
	if err != nil {
		return err
	}
	r, err := v.read(content.Document, slices.Sorted(maps.Keys(content.Mailboxes)))
	if err != nil {
		return err
	}
	return render(v, "held", heldPage{v.frame(v.T("Held mail")), content.Mail, r})
}

// stillHeld returns the mail that a form names. Postfix reuses short queue IDs,
// so a form gives the verdict's ID too: a page left open must not delete a later mail.
func (c *Console) stillHeld(ctx context.Context, names []string) ([]quarantine.Mail, error) {
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i], _, _ = strings.Cut(name, "/")
	}
	mails, err := c.site.Quarantine().Find(ctx, ids...)
	mails = slices.DeleteFunc(mails, func(m quarantine.Mail) bool { return !slices.Contains(names, m.ID+"/"+m.VerdictID) })
	return mails, ignore(err, quarantine.ErrNotFound)
}

func (v *visit) release() error {
	change, success := v.site.Release, func(n int) string { return v.T("Released for delivery: %d. The model learned nothing.", n) }
	if v.field("ham") != "" {
		change, success = v.site.ReleaseHam, func(n int) string { return v.T("Released for delivery, as ham: %d.", n) }
	}
	return v.changeHeld(v.T("Releasing held mail"), change, func(left []quarantine.Mail) []notice {
		results := []notice{{Text: success(len(left))}}
		if slices.ContainsFunc(left, func(m quarantine.Mail) bool { return m.List == policy.Block }) {
			results = append(results, notice{Text: v.T("The block list held some of it. That sender's next mail is held too, unless you remove the entry under Lists."), Warning: true})
		}
		return results
	})
}

func (v *visit) deleteHeld() error {
	if !v.confirmed() {
		mails, err := v.stillHeld(v.ctx, v.r.PostForm["mail"])
		if err != nil {
			return err
		}
		var items []string
		for _, m := range mails {
			items = append(items, cmp.Or(m.From, m.Sender)+" — "+m.Subject)
		}
		if len(items) > 0 {
			return v.ask(v.T("Delete this mail for good?"), v.T("It cannot be brought back. Nobody is told, and the model learns nothing."), v.T("Delete %d", len(mails)), items...)
		}
		v.session.notify(v.nothingChosen(len(v.r.PostForm["mail"])))
		return v.redirect(v.back())
	}
	remove := func(ctx context.Context, id string) (bool, error) {
		err := v.site.Quarantine().Delete(ctx, id)
		return err == nil, err
	}
	return v.changeHeld(v.T("Deleting held mail"), remove, func(left []quarantine.Mail) []notice {
		return []notice{{Text: v.T("Deleted: %d.", len(left))}}
	})
}

func (l *language) nothingChosen(gone int) notice {
	if gone == 0 {
		return notice{Text: l.T("Tick some mail first."), Bad: true}
	}
	return notice{Text: l.T("No longer held, and left out: %d.", gone), Bad: true}
}

// A heldChange takes one mail out of the quarantine, which it may do in spite of an error.
type heldChange func(ctx context.Context, id string) (left bool, err error)

// changeHeld starts the job of changing each mail that the form names.
func (v *visit) changeHeld(title string, change heldChange, success func(left []quarantine.Mail) []notice) error {
	names := v.r.PostForm["mail"]
	var done atomic.Int64
	work := func(ctx context.Context) (results []notice) {
		v.changingQuarantine.Lock()
		defer v.changingQuarantine.Unlock()
		mails, err := v.stillHeld(ctx, names)
		if err != nil {
			return []notice{v.outcome("", err)}
		}
		gone := len(names) - len(mails)
		if done.Add(int64(gone)); gone > 0 || len(names) == 0 {
			results = append(results, v.nothingChosen(gone))
		}
		left, failure := changeEach(ctx, mails, change, &done)
		if len(left) > 0 {
			results = append(results, success(left)...)
		}
		if still := len(mails) - len(left); still > 0 {
			results = append(results, v.complaint(v.T("Still held: %d.", still), failure))
		} else if failure != nil {
			results = append(results, v.complaint(v.T("Not everything went well."), failure))
		}
		return results
	}
	return v.start(&job{title: title, back: v.back(), work: work, progress: func() (int64, int64) { return done.Load(), int64(len(names)) }})
}

// changeEach returns the mail that left, and the failure that matters most. One
// mail's failure does not stop the rest, and a change that has begun is finished.
func changeEach(ctx context.Context, mails []quarantine.Mail, change heldChange, done *atomic.Int64) (left []quarantine.Mail, failure error) {
	for _, m := range mails {
		if ctx.Err() != nil {
			return left, ctx.Err()
		}
		changed, err := change(context.WithoutCancel(ctx), m.ID)
		if done.Add(1); changed {
			left = append(left, m)
		}
		if errors.Is(err, quarantine.ErrUnavailable) {
			return left, err
		}
		if err != nil && (failure == nil || !changed) {
			failure = err
		}
	}
	return left, failure
}
