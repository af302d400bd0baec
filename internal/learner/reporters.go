package learner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"bayesmilter/internal/personal"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Reporter is a user who has reports, or is barred.
type Reporter struct {
	Name string `json:"name"`
	personal.Record

	// The reports of a user who is flagged or barred count for their own mail alone.
	Flagged bool `json:"flagged"`
	Barred  bool `json:"barred"`

	Addresses []personal.Address `json:"addresses,omitempty"`
}

// Reporters lists the reporters, the flagged first and then by their number of reports.
func (l *Learner) Reporters(context.Context, None) ([]Reporter, error) {
	users := l.Live().Users
	all := users.All()
	for _, owner := range users.Directory().BarredOwners() {
		all[owner] = users.Get(owner)
	}
	reporters := make([]Reporter, 0, len(all))
	for _, owner := range slices.Sorted(maps.Keys(all)) {
		reporters = append(reporters, reporterOf(users, owner))
	}
	slices.SortStableFunc(reporters, func(a, b Reporter) int {
		if a.Flagged && !b.Flagged {
			return -1
		} else if b.Flagged && !a.Flagged {
			return 1
		}
		return cmp.Compare(b.Spam+b.Ham, a.Spam+a.Ham)
	})
	return reporters, nil
}

func reporterOf(users *personal.Users, owner string) Reporter {
	record, directory := users.Get(owner).Record(), users.Directory()
	return Reporter{owner, record, record.Flagged(), directory.Barred(owner), directory.Addresses(owner)}
}

// A Barring bars a user, or lifts the bar.
type Barring struct {
	Name   string
	Barred bool
}

// Bar decides whether a user's reports, past and future, may count for others.
func (l *Learner) Bar(_ context.Context, b Barring) (Reporter, error) {
	owner := l.Live().Users.Resolve(b.Name)
	if owner == "" {
		return Reporter{}, errNoName
	}
	if err := l.SetEntries(personal.BarEntry(owner, b.Barred)); err != nil {
		return Reporter{}, err
	}
	l.audit("bar", "user", b.Name, "barred", b.Barred)
	return reporterOf(l.Live().Users, owner), nil
}

// A Standing is what has become of a report beyond its user's own mail.
type Standing string

// The standings.
const (
	Waiting     Standing = "waiting"   // everyone else's score still says the opposite
	BorneOut    Standing = "borne-out" // it now says the same
	Confirmed   Standing = "confirmed" // a higher teacher has given the same label
	Contradicts Standing = "overruled" // a higher teacher has given the other
)

// A Report is one user's word on a message.
type Report struct {
	Key      model.Key   `json:"-"`
	User     string      `json:"user"`
	Label    model.Label `json:"label"`
	Time     time.Time   `json:"time"`
	From     string      `json:"from"`
	Subject  string      `json:"subject"`
	Score    float64     `json:"score"`   // that the message now gets for others
	Against  bool        `json:"against"` // the site was sure of the opposite
	Standing Standing    `json:"standing"`
	Verdict  string      `json:"verdict,omitempty"` // its ID, if the reported copy had one
}

// Reported is a reporter with their reports, newest first.
type Reported struct {
	Reporter
	Reports []Report `json:"reports"`
}

// ReportsBy returns a user's reports.
func (l *Learner) ReportsBy(ctx context.Context, name string) (Reported, error) {
	owner := l.Live().Users.Resolve(name)
	if owner == "" {
		return Reported{}, errNoName
	}
	r := Reported{Reporter: reporterOf(l.Live().Users, owner)}
	err := l.store.View(func(v *model.View) error {
		theirs, err := v.LessonsOf(owner)
		if err == nil {
			r.Reports, err = l.describe(ctx, v, theirs, len(theirs), func(Report) bool { return true })
		}
		return err
	})
	return r, err
}

// reviewedReports bounds how many of the newest reports are scored to find
// those that wait.
const reviewedReports = 2000

// WaitingReports returns up to limit reports that nothing has borne out yet,
// newest first and one for each message. Flagged and barred users' are left out.
func (l *Learner) WaitingReports(ctx context.Context, limit int) (waiting []Report, err error) {
	reporters, err := l.Reporters(ctx, None{})
	if err != nil {
		return nil, err
	}
	err = l.store.View(func(v *model.View) error {
		var heeded []model.Lesson
		for _, r := range reporters {
			if r.Flagged || r.Barred {
				continue
			}
			theirs, err := v.LessonsOf(r.Name)
			if err != nil {
				return err
			}
			heeded = append(heeded, theirs...)
		}
		offered := map[model.Identity]bool{}
		waiting, err = l.describe(ctx, v, heeded, limit, func(r Report) bool {
			wanted := r.Standing == Waiting && !offered[r.Key.Identity]
			offered[r.Key.Identity] = offered[r.Key.Identity] || wanted
			return wanted
		})
		return err
	})
	return waiting, err
}

// describe returns up to limit wanted reports among the active lessons, newest first.
func (l *Learner) describe(ctx context.Context, v *model.View, lessons []model.Lesson, limit int, wanted func(Report) bool) ([]Report, error) {
	lessons = slices.DeleteFunc(lessons, func(l model.Lesson) bool { return l.State != model.Active })
	slices.SortFunc(lessons, func(a, b model.Lesson) int {
		return cmp.Or(cmp.Compare(b.Taught, a.Taught), b.Stamp.Teaching.Compare(a.Stamp.Teaching))
	})
	reports := []Report{}
	for _, lesson := range lessons[:min(len(lessons), max(limit, reviewedReports))] {
		if len(reports) >= limit {
			break
		}
		r, err := l.reportOf(v, lesson)
		if errors.Is(err, model.ErrDamagedDocument) {
			continue // the next retrain names it
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if wanted(r) {
			reports = append(reports, r)
		}
	}
	return reports, nil
}

func (l *Learner) reportOf(v *model.View, lesson model.Lesson) (Report, error) {
	doc, err := readDocument(v, lesson.Document)
	if err != nil {
		return Report{}, err
	}
	r := Report{
		Key: lesson.Key(), User: lesson.Owner, Label: lesson.Label, Time: time.Unix(lesson.Taught, 0), Verdict: lesson.Verdict,
		From: doc.Sender(), Subject: doc.Subject, Score: l.Live().Judge(doc, personal.Audience{}).Score,
		Against: personal.Against(lesson.Label, lesson.SiteScore), Standing: Waiting,
	}
	ofSite, err := v.Lesson(model.Key{Identity: lesson.Identity})
	switch {
	case ofSite.Overrules(lesson.Label):
		r.Standing = Contradicts
	case ofSite.Overrules(lesson.Label.Other()):
		r.Standing = Confirmed
	case (r.Score >= l.options.Load().Tag) == (lesson.Label == model.Spam):
		r.Standing = BorneOut
	}
	return r, err
}

// Document returns the document of a lesson. The error wraps [ErrChanged] if
// the lesson has been forgotten.
func (l *Learner) Document(_ context.Context, key model.Key) (doc *mime.Document, err error) {
	err = l.store.View(func(v *model.View) error {
		lesson, err := v.Lesson(key)
		if err != nil {
			return err
		} else if lesson.State == model.Forgotten {
			return ErrChanged
		}
		doc, err = readDocument(v, lesson.Document)
		return err
	})
	return doc, err
}
