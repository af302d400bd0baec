package personal

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"bayesmilter/classify"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A User is the sum of one user's reports. It never changes. The zero value has
// no reports.
type User struct {
	words   sparse
	reports []report // oldest first
}

// A report is what scoring and the reporter's record need to know of one.
type report struct {
	Counted
	Origin    origin
	Slots     originSlots
	SiteScore int8
	Overruled bool
}

// Counted is what decides a report's part in a user's table.
type Counted struct {
	Identity model.Identity
	Document model.Digest
	Weight   model.Weight
	Label    model.Label
}

func counted(l model.Lesson) Counted { return Counted{l.Identity, l.Document, l.Weight, l.Label} }

// A Message is a lesson's document with its features.
type Message struct {
	Document *mime.Document
	Features classify.Features
}

// Weigh returns a report with its weight and the site's score filled in. It is
// weighed as if the site had this one user.
func (u *User) Weigh(c *classify.Classifier, site *model.Table, l model.Lesson, m Message) model.Lesson {
	l.Weight = c.Weigh(site.With(&u.words), m.Features, l.Label)
	// The starter takes much spam for ham, so its word alone puts no report of spam in doubt.
	score := max(c.Score(site, m.Features), c.WithoutStarter().Score(site, m.Features))
	l.SiteScore = int8(min(max(math.Round(score), math.MinInt8), math.MaxInt8))
	return l
}

func newReport(l model.Lesson, m Message) report {
	return report{Counted: counted(l), Origin: originOf(m.Document), Slots: originSlotsOf(m.Features), SiteScore: l.SiteScore}
}

// With returns the user with one more report.
func (u *User) With(l model.Lesson, m Message) *User {
	return &User{u.words.changed(m.Features.Slots, l.Label, l.Weight, 1), append(slices.Clip(u.reports), newReport(l, m))}
}

// Without returns the user without their report of a message, if they have one.
func (u *User) Without(id model.Identity, m Message) *User {
	i := slices.IndexFunc(u.reports, func(r report) bool { return r.Identity == id })
	if i < 0 {
		return u
	}
	r := u.reports[i]
	return &User{u.words.changed(m.Features.Slots, r.Label, r.Weight, -1), slices.Concat(u.reports[:i], u.reports[i+1:])}
}

// Revise returns the user who has exactly the given reports, or u if that is u.
// It reads only the documents of those that u counts otherwise. The result does
// not depend on u.
func (u *User) Revise(reports []model.Report, read func(model.Digest) (Message, error)) (*User, error) {
	wanted := make(map[Counted]bool, len(reports))
	for _, r := range reports {
		wanted[counted(r.Lesson)] = true
	}
	next, err := u.keepOnly(wanted, read)
	if err != nil {
		return nil, err
	}
	known := make(map[model.Identity]report, len(reports))
	for _, r := range next.reports {
		known[r.Identity] = r
	}
	reports = slices.SortedFunc(slices.Values(reports), func(a, b model.Report) int {
		return cmp.Or(cmp.Compare(a.Taught, b.Taught), cmp.Compare(a.Stamp.Teaching.Clock, b.Stamp.Teaching.Clock), a.Key().Compare(b.Key()))
	})
	next = &User{words: next.words, reports: make([]report, len(reports))}
	for i, r := range reports {
		summed, has := known[r.Identity]
		if !has {
			m, err := read(r.Document)
			if err != nil {
				return nil, err
			}
			summed, next.words = newReport(r.Lesson, m), next.words.changed(m.Features.Slots, r.Label, r.Weight, 1)
		}
		summed.SiteScore, summed.Overruled = r.SiteScore, r.Overruled
		next.reports[i] = summed
	}
	if slices.Equal(next.reports, u.reports) {
		return u, nil
	}
	return next, nil
}

// keepOnly returns the user with none but wanted reports. It starts afresh if
// that is less work, or if a document to take out is gone.
func (u *User) keepOnly(wanted map[Counted]bool, read func(model.Digest) (Message, error)) (*User, error) {
	leaving := slices.DeleteFunc(slices.Clone(u.reports), func(r report) bool { return wanted[r.Counted] })
	if 2*len(leaving) > len(u.reports) {
		return new(User), nil
	}
	for _, r := range leaving {
		m, err := read(r.Document)
		if errors.Is(err, model.ErrNoDocument) {
			return new(User), nil
		} else if err != nil {
			return nil, err
		}
		u = u.Without(r.Identity, m)
	}
	return u, nil
}

// Equal reports whether two users hold the same reports and counts.
func (u *User) Equal(other *User) bool {
	return slices.Equal(u.reports, other.reports) && u.words.totals == other.words.totals && slices.Equal(u.words.entries, other.words.entries)
}
