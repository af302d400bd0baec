package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
)

type listsPage struct {
	frame
	Entries listing[site.Listed]
	Lists   []policy.List
	Form    url.Values // as it was sent, if it was refused
}

func (v *visit) lists() error {
	entries, err := v.site.Lists(v.ctx, site.None{})
	if err != nil {
		return err
	}
	find := strings.ToLower(v.field("find"))
	entries = slices.DeleteFunc(entries, func(e site.Listed) bool { return !strings.Contains(e.Match+"\n"+e.Recipient, find) })
	return render(v, "lists", listsPage{v.frame(v.T("Lists")), pageOf(v, entries), []policy.List{policy.Block, policy.Allow, policy.VIP}, v.r.PostForm})
}

func (v *visit) addToLists() error {
	edited, err := v.site.AddToLists(v.ctx, site.ListEdit{
		Text: []string{v.field("entries")}, Recipient: v.field("recipient"),
		List: policy.List(v.field("list")), Unverified: v.field("unverified") != "", Confirmed: v.confirmed(),
	})
	if err != nil {
		v.status = http.StatusBadRequest
		v.complain(v.T("Nothing was added."), err)
		return v.lists()
	}
	if len(edited.Questions) > 0 {
		var questions []string
		for _, q := range edited.Questions {
			questions = append(questions, v.objection(q))
		}
		return v.ask(v.T("Is this what you mean?"), v.T("Nothing has been added yet."), v.T("Add anyway"), questions...)
	}
	v.session.notify(v.additions(edited.Changes)...)
	return v.redirect("/lists")
}

// additions names what was understood, since the text may have been pasted.
func (l *language) additions(changes []site.ListChange) (notices []notice) {
	var added, unchanged, replaced []string
	for _, c := range changes {
		if c.Before == c.Entry {
			unchanged = append(unchanged, c.Entry.Match)
			continue
		}
		if added = append(added, c.Entry.Match); c.Before.List != "" && c.Before.List != c.Entry.List {
			replaced = append(replaced, l.T("%s (%s)", c.Before.Match, l.list(c.Before.List)))
		}
	}
	if len(added) > 0 {
		notices = append(notices, notice{Text: l.T("Added: %d. The lists count from the next message.", len(added)), Detail: l.some(added)})
	}
	if len(unchanged) > 0 {
		notices = append(notices, notice{Text: l.T("Listed already: %d.", len(unchanged)), Detail: l.some(unchanged)})
	}
	if len(replaced) > 0 {
		notices = append(notices, notice{Text: l.T("This replaced what was on another list:"), Detail: l.some(replaced), Warning: true})
	}
	if slices.ContainsFunc(changes, func(c site.ListChange) bool { return c.InShadow }) {
		notices = append(notices, notice{Text: l.T("In shadow mode a block is only recorded, and the mail is still delivered."), Warning: true})
	}
	return notices
}

// some lists the first few.
func (l *language) some(items []string) string {
	const shown = 10
	if len(items) > shown {
		items = append(items[:shown:shown], l.T("%s more", count(len(items)-shown)))
	}
	return strings.Join(items, ", ")
}

func (l *language) objection(o *policy.Objection) string {
	return policy.Object(cmp.Or(l.objections[o.Format], o.Format), o.Args...).Error()
}

func (v *visit) removeFromLists() error {
	match := v.field("entry")
	_, err := v.site.RemoveFromLists(v.ctx, site.ListEdit{Text: []string{match}, Recipient: v.field("recipient")})
	return v.done(v.here(), v.T("Removed %s.", match), err)
}
