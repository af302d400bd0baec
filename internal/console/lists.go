package console

import (
	"net/http"
	"net/url"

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
	return render(v, "lists", listsPage{
		v.frame(v.T("Lists")), listingOf(v, entries, func(e site.Listed) string { return e.Match }),
		[]policy.List{policy.Block, policy.Allow, policy.VIP}, v.r.PostForm,
	})
}

func (v *visit) addToLists() error {
	edited, err := v.site.AddToLists(v.ctx, site.ListEdit{List: policy.List(v.field("list")), Text: []string{v.field("entries")}, Unverified: v.field("unverified") != ""})
	if err == nil && len(edited.Questions) > 0 {
		err = edited.Questions[0]
	}
	if err != nil {
		v.status = http.StatusBadRequest
		v.complain(v.T("Nothing was added."), err)
		return v.lists()
	}
	return v.done("/lists", v.T("Added: %d. The lists count from the next message.", len(edited.Changes)), nil)
}

func (v *visit) removeFromLists() error {
	match := v.field("entry")
	_, err := v.site.RemoveFromLists(v.ctx, site.ListEdit{Text: []string{match}})
	return v.done(v.here(), v.T("Removed %s.", match), err)
}
