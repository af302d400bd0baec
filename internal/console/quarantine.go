package console

import (
	"errors"
	"slices"
	"strings"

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
	held := listingOf(v, mails, func(m quarantine.Mail) string {
		return strings.Join(append([]string{m.ID, m.Sender, m.Subject}, m.Recipients...), "\n")
	})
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
	content, err := v.site.Quarantine().Show(v.ctx, id)
	if err != nil {
		return err
	}
	r, err := v.read(content.Document)
	if err != nil {
		return err
	}
	return render(v, "held", heldPage{v.frame(v.T("Held mail")), content.Mail, r})
}

// chosen returns the mail that a form names and that is still held. Postfix
// reuses short queue IDs, so a form gives the verdict's ID too: a page left
// open must not delete a later mail.
func (v *visit) chosen() ([]quarantine.Mail, error) {
	names := v.r.PostForm["mail"]
	if len(names) == 0 {
		v.session.notify(notice{Text: v.T("Tick some mail first."), Bad: true})
		return nil, nil
	}
	mails, err := v.site.Quarantine().List(v.ctx)
	if err != nil {
		return nil, err
	}
	mails = slices.DeleteFunc(mails, func(m quarantine.Mail) bool { return !slices.Contains(names, m.ID+"/"+m.VerdictID) })
	if gone := len(names) - len(mails); gone > 0 {
		v.session.notify(notice{Text: v.T("No longer held, and left out: %d.", gone), Bad: true})
	}
	return mails, nil
}

func (v *visit) release() error {
	mails, err := v.chosen()
	if err != nil {
		return err
	}
	released := v.forEach(mails, func(id string) (bool, error) { return v.site.Release(v.ctx, id) })
	if released > 0 {
		v.session.notify(notice{Text: v.T("Released for delivery: %d.", released)})
	}
	return v.redirect("/quarantine")
}

func (v *visit) deleteHeld() error {
	mails, err := v.chosen()
	if err != nil {
		return err
	}
	if len(mails) > 0 && !v.confirmed() {
		var items []string
		for _, m := range mails {
			items = append(items, m.Sender+" — "+m.Subject)
		}
		return v.ask(v.T("Delete this mail for good?"), v.T("It cannot be brought back. Nobody is told, and the model learns nothing."), v.T("Delete %d", len(mails)), items...)
	}
	deleted := v.forEach(mails, func(id string) (bool, error) {
		err := v.site.Quarantine().Delete(v.ctx, id)
		return err == nil, err
	})
	if deleted > 0 {
		v.session.notify(notice{Text: v.T("Deleted: %d.", deleted)})
	}
	return v.redirect("/quarantine")
}

// forEach counts the mail that left the quarantine. One failure does not stop the rest.
func (v *visit) forEach(mails []quarantine.Mail, do func(id string) (left bool, err error)) (n int) {
	v.takeTime()
	var failures error
	for _, m := range mails {
		left, err := do(m.ID)
		if failures = errors.Join(failures, err); left {
			n++
		}
	}
	if failures != nil {
		v.complain(v.T("Not everything went well."), failures)
	}
	return n
}
