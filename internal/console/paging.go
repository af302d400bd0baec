package console

import (
	"maps"
	"strconv"
)

const pageSize = 100

// A listing is one page of the rows that match the field "find".
type listing[Row any] struct {
	Rows               []Row
	Find               string
	First, Last, Found int
	Partial            bool   // there may be more rows than were found
	Previous, Next     string // links, if there is such a page
}

// Total is how many rows there are, as far as is known.
func (l listing[Row]) Total() string {
	if l.Partial {
		return count(l.Found) + "+"
	}
	return count(l.Found)
}

// pageOf returns the page that was asked for, of all the rows that match.
func pageOf[Row any](v *visit, all []Row) listing[Row] {
	l := listing[Row]{Find: v.field("find")}
	pages := (len(all) + pageSize - 1) / pageSize
	page := max(1, min(v.page(), pages))
	l.First, l.Last, l.Found = (page-1)*pageSize+1, min(page*pageSize, len(all)), len(all)
	l.Rows = all[l.First-1 : l.Last]
	if page > 1 {
		l.Previous = v.linkWith("page", strconv.Itoa(page-1))
	}
	if page < pages {
		l.Next = v.linkWith("page", strconv.Itoa(page+1))
	}
	return l
}

func (v *visit) page() int {
	page, _ := strconv.Atoi(v.field("page"))
	return page
}

// linkWith returns this page's address with one field set or, if empty, left out.
func (v *visit) linkWith(name, value string) string {
	query := v.r.URL.Query()
	query.Set(name, value)
	maps.DeleteFunc(query, func(name string, _ []string) bool { return query.Get(name) == "" })
	return "?" + query.Encode()
}
