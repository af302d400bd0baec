package console

import (
	"net/http"
	"net/url"
	"strings"
	"unicode"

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
	var entries []policy.Entry
	separator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;，；、", r) }
	for match := range strings.FieldsFuncSeq(v.field("entries"), separator) {
		entries = append(entries, policy.Entry{List: policy.List(v.field("list")), Match: match, Unverified: v.field("unverified") != ""})
	}
	added, err := v.site.AddToLists(v.ctx, entries)
	if err != nil {
		v.status = http.StatusBadRequest
		v.complain(v.T("Nothing was added."), err)
		return v.lists()
	}
	return v.done("/lists", v.T("Added: %d. The lists count from the next message.", len(added)), nil)
}

func (v *visit) removeFromLists() error {
	match := v.field("entry")
	_, err := v.site.RemoveFromLists(v.ctx, []string{match})
	return v.done(v.here(), v.T("Removed %s.", match), err)
}
