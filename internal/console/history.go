package console

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"bayesmilter/internal/history"
	"bayesmilter/internal/moment"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

// A verdictList is a table whose rows link to their messages.
type verdictList struct {
	Records []history.Record
	Back    string // see places.go
}

type historyPage struct {
	frame
	Form          url.Values
	Actions       []policy.Action
	Filtered      bool
	More          bool // one of the rarer conditions is set
	Found         verdictList
	Newest, Older string // links, if there is such a page
}

func (v *visit) history() error {
	maps.DeleteFunc(v.r.Form, func(name string, _ []string) bool { return v.field(name) == "" })
	page := historyPage{
		Form: v.r.Form, Filtered: len(v.r.Form) > 0,
		Actions: []policy.Action{policy.None, policy.Tag, policy.Quarantine, policy.Reject},
		More:    slices.ContainsFunc([]string{"since", "until", "min", "max", "label", "recipient", "client"}, v.r.Form.Has),
	}
	if query, err := v.query(); err != nil {
		v.status = http.StatusBadRequest
		v.complain(v.T("The search could not be read. Write times as `12h`, `7d` or `2027-01-31 09:00`, and scores as `4.5`."), err)
	} else {
		found, err := v.site.History().Search(v.ctx, query)
		if err != nil {
			return err
		}
		page.Found = verdictList{found.Records, v.here()}
		if !found.Next.IsZero() {
			page.Older = v.linkWith("before", found.Next.String())
		}
		if !query.Before.IsZero() {
			page.Newest = v.linkWith("before", "")
		}
	}
	page.frame = v.frame(v.T("History"))
	return render(v, "history", page)
}

func (v *visit) query() (history.Query, error) {
	q := history.Query{Text: v.field("find"), Recipient: v.field("recipient"), Client: v.field("client")}
	var action policy.Action
	var label model.Label
	now := time.Now()
	err := errors.Join(
		parseField(v, "since", &q.Since, func(s string) (time.Time, error) { return moment.Parse(s, now, false) }),
		parseField(v, "until", &q.Until, func(s string) (time.Time, error) { return moment.Parse(s, now, true) }),
		parseField(v, "min", &q.MinScore, history.ParseScore),
		parseField(v, "max", &q.MaxScore, history.ParseScore),
		parseField(v, "before", &q.Before, history.ParseID),
		parseField(v, "action", &action, policy.ParseAction),
		parseField(v, "label", &label, model.ParseLabel),
	)
	if v.r.Form.Has("action") {
		q.Actions = []policy.Action{action}
	}
	if v.r.Form.Has("label") {
		q.Labels = []model.Label{label}
	}
	return q, err
}

func parseField[T any](v *visit, name string, into *T, parse func(string) (T, error)) (err error) {
	if s := v.field(name); s != "" {
		*into, err = parse(strings.ToLower(s))
	}
	return err
}
