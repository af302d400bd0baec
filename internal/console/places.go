package console

import (
	"cmp"
	"net/url"
	"strings"
)

// Two fields keep a visitor's place, with its search and page number. Every form
// sends "here", the page that it stands on. A link from a list to one of its rows
// carries "back", the list.

// section is the first step of the path.
func (v *visit) section() string {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.path(), "/"), "/")
	return section
}

// here is the page on screen: this one, or the one whose form this is.
func (v *visit) here() string { return v.hereOr("/" + v.section()) }

// hereOr is here, with a page for a form that does not name its own.
func (v *visit) hereOr(page string) string {
	if v.changes() {
		return localPath(cmp.Or(v.field("here"), page))
	}
	return strings.TrimPrefix(v.r.URL.RequestURI(), v.root)
}

// back is the list that led to this row.
func (v *visit) back() string { return localPath(cmp.Or(v.field("back"), "/"+v.section())) }

// localPath keeps a link or a redirect within the console.
func localPath(s string) string {
	u, err := url.Parse(s)
	if err != nil {
		return "/"
	}
	return (&url.URL{Path: "/" + strings.TrimLeft(u.Path, "/"), RawQuery: u.RawQuery}).String()
}
