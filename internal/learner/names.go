package learner

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"bayesmilter/classify"
	"bayesmilter/model"
)

// A Feature is one named feature of the model.
type Feature struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"` // above 0 speaks for spam
	Ham    uint32  `json:"ham"`    // the number of lessons that have it
	Spam   uint32  `json:"spam"`
}

// pooled returns the model with the table that scores mail to anyone.
func (m *Model) pooled() *Model { return &Model{Classifier: m.Classifier, Table: m.Pooled()} }

func (m *Model) feature(term classify.Term) Feature {
	counts := m.Table.At(term.Slot)
	return Feature{term.Name, m.Classifier.Ratio(m.Table, term.Slot), counts.Lessons[model.Ham], counts.Lessons[model.Spam]}
}

func (m *Model) uses(s model.Slot) bool { return m.Table.At(s).Lessons != [2]uint32{} }

// terms yields the features of each active lesson, until the loop ends. The
// table holds only hashes, so this is where names come from.
func (l *Learner) terms(ctx context.Context, m *Model, failure *error) iter.Seq[classify.Term] {
	return func(yield func(classify.Term) bool) {
		wanted, enough := context.WithCancel(ctx)
		defer enough()
		err := l.store.View(func(v *model.View) error {
			lessons, err := v.Lessons()
			if err != nil {
				return err
			}
			return walk(wanted, l, v, m.Classifier.Terms, newLessonSet(lessons).where(isActive), func(r tokenisedAs[[]classify.Term]) {
				if wanted.Err() == nil && slices.ContainsFunc(r.features, func(term classify.Term) bool { return !yield(term) }) {
					enough()
				}
			})
		})
		if *failure = err; wanted.Err() != nil {
			*failure = ctx.Err()
		}
	}
}

// Features calls visit once for each slot in use. A shared slot goes by the
// name that most of the first few lessons to have it give it.
func (l *Learner) Features(ctx context.Context, visit func(Feature) error) error {
	live := l.Live().pooled()
	var failure error
	err := l.name(ctx, live, live.uses, func(term classify.Term) bool {
		failure = visit(live.feature(term))
		return failure == nil
	})
	return cmp.Or(failure, err)
}

// name calls found once for each wanted slot, until it returns false.
func (l *Learner) name(ctx context.Context, m *Model, wanted func(model.Slot) bool, found func(classify.Term) bool) (err error) {
	// Boyer and Moore's majority vote, ended by a clear lead or the last lesson.
	const clearLead = 3
	type vote struct {
		name       string
		lead, seen uint32
	}
	votes := map[model.Slot]vote{}
	named := make([]bool, model.Slots)
	for term := range l.terms(ctx, m, &err) {
		if named[term.Slot] || !wanted(term.Slot) {
			continue
		}
		v := votes[term.Slot]
		if v.seen++; v.lead == 0 || v.name == term.Name {
			v.name, v.lead = term.Name, v.lead+1
		} else {
			v.lead--
		}
		if counts := m.Table.At(term.Slot).Lessons; v.lead < clearLead && v.seen < counts[model.Ham]+counts[model.Spam] {
			votes[term.Slot] = v
			continue
		}
		delete(votes, term.Slot)
		named[term.Slot] = true
		if !found(classify.Term{Name: v.name, Slot: term.Slot}) {
			break
		}
	}
	return err
}

// Top returns the n features that speak most for each class, strongest first
// and indexed by label.
func (l *Learner) Top(ctx context.Context, n int) (top [2][]Feature, err error) {
	live := l.Live().pooled()
	type ranked struct {
		slot   model.Slot
		weight float64
	}
	var best [2][]ranked
	for s := range model.Slot(model.Slots) {
		if !live.uses(s) {
			continue
		}
		label, r := model.Spam, ranked{s, live.Classifier.Ratio(live.Table, s)}
		if r.weight < 0 {
			label, r.weight = model.Ham, -r.weight
		}
		if list := best[label]; r.weight > 0 && (len(list) < n || r.weight > list[n-1].weight) {
			at, _ := slices.BinarySearchFunc(list, r, func(a, b ranked) int { return cmp.Compare(b.weight, a.weight) })
			best[label] = slices.Insert(list, at, r)[:min(len(list)+1, n)]
		}
	}
	names := map[model.Slot]string{}
	for _, r := range slices.Concat(best[model.Ham], best[model.Spam]) {
		names[r.slot] = ""
	}
	missing := len(names)
	err = l.name(ctx, live, func(s model.Slot) bool { _, ok := names[s]; return ok }, func(term classify.Term) bool {
		names[term.Slot] = term.Name
		missing--
		return missing > 0
	})
	for label, list := range best {
		for _, r := range list {
			top[label] = append(top[label], live.feature(classify.Term{Name: names[r.slot], Slot: r.slot}))
		}
	}
	return top, err
}
