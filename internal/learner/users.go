package learner

import (
	"context"
	"errors"
	"maps"
	"slices"

	"bayesmilter/internal/personal"
	"bayesmilter/model"
)

var errNoName = errors.New("a user needs a name")

// loadUsers gives a model the stored users. One whose table is missing or
// damaged is summed again from their reports.
func loadUsers(v *model.View, m *Model) error {
	var lost []string
	if err := v.UserTables(func(owner string, body []byte) {
		if u, err := personal.Decode(body); err == nil {
			m.Users.Set(owner, u)
		} else {
			lost = append(lost, owner)
		}
	}); err != nil {
		return err
	}
	for _, owner := range lost {
		reports, err := v.Reports(owner)
		if err != nil {
			return err
		}
		u, err := new(personal.User).Revise(reports, func(digest model.Digest) (personal.Message, error) { return m.read(v, digest) })
		if err != nil {
			return err
		}
		m.Users.Set(owner, u)
	}
	return nil
}

func saveUser(tx *model.Tx, owner string, u *personal.User) error {
	body, err := u.Encode()
	if err != nil {
		return err
	}
	return tx.PutUserTable(owner, body)
}

// saveUsers stores the users that differ between the stored set and the next.
func saveUsers(tx *model.Tx, stored, next *personal.Users) error {
	owners := stored.All()
	maps.Copy(owners, next.All())
	for owner := range owners {
		if u := next.Get(owner); u != stored.Get(owner) {
			if err := saveUser(tx, owner, u); err != nil {
				return err
			}
		}
	}
	return nil
}

func isActiveReport(l model.Lesson) bool { return l.IsReport() && isActive(l) }

// reports returns the draft's active reports, by owner.
func (d *draft) reports() map[string][]model.Report {
	byOwner := map[string][]model.Report{}
	for _, lesson := range d.lessons.where(isActiveReport) {
		overruled := d.lessons.get(model.Key{Identity: lesson.Identity}).Overrules(lesson.Label)
		byOwner[lesson.Owner] = append(byOwner[lesson.Owner], model.Report{Lesson: *lesson, Overruled: overruled})
	}
	return byOwner
}

// sumUsers makes the draft's users the sums of its reports.
func (d *draft) sumUsers(ctx context.Context, read func(model.Digest) (personal.Message, error)) error {
	byOwner := d.reports()
	for owner := range d.Users.All() {
		if byOwner[owner] == nil {
			d.Users.Set(owner, new(personal.User))
		}
	}
	for owner, reports := range byOwner {
		start := d.summed[owner]
		if start == nil {
			start = new(personal.User)
		}
		u, err := start.Revise(reports, read)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		d.summed[owner] = u
		d.Users.Set(owner, u)
	}
	return nil
}

// reweighReports weighs each user's reports afresh against the draft's table.
func (l *Learner) reweighReports(ctx context.Context, d *draft) error {
	byOwner := map[string][]*model.Lesson{}
	for _, lesson := range d.lessons.where(isActiveReport) {
		byOwner[lesson.Owner] = append(byOwner[lesson.Owner], lesson)
	}
	var ordered []*model.Lesson
	d.summed = map[string]*personal.User{}
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		ordered, d.summed[owner] = append(ordered, inOrder(byOwner[owner])...), new(personal.User)
	}
	return l.walk(ctx, d, ordered, func(r tokenised) {
		u, m := d.summed[r.Owner], personal.Message{Document: r.document, Features: r.features}
		weighed := u.Weigh(d.Classifier, d.Table, r.Lesson, m)
		d.summed[r.Owner] = u.With(weighed, m)
		d.revise(weighed)
	})
}
