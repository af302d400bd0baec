package learner

import (
	"bayesmilter/internal/personal"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// batchSize is how many lessons one edit takes on: few enough that a single
// lesson never waits long behind it.
const batchSize = 64

// An edit changes some lessons in one transaction. The models follow only once
// that is durable.
type edit struct {
	l  *Learner
	tx *model.Tx

	changed         []model.Lesson
	evicted         []model.Lesson  // as they were
	owners          map[string]bool // whose reports, or whose record, it changes
	live, candidate pending
	known           map[model.Digest]personal.Message
}

// pending is what an edit has in store for a model.
type pending struct {
	deltas []model.Delta
	users  map[string]*personal.User
}

func (p pending) applyTo(m *Model) {
	for _, d := range p.deltas {
		m.Table.Apply(d)
	}
	for owner, u := range p.users {
		m.Users.Set(owner, u)
	}
}

func (l *Learner) edit(remote bool, change func(*edit) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := &edit{l: l, owners: map[string]bool{}, known: map[model.Digest]personal.Message{}}
	err := l.store.Update(func(tx *model.Tx) error {
		e.tx = tx
		start := tx.Head
		l.noteTime(tx)
		if tx.Head.Empty() { // which fits any settings
			tx.Head.Settings = l.Live().settings
		}
		if tx.Head.Kept == [2]int64{} { // which fits no earlier snapshot
			if err := tx.BreakLineage(); err != nil {
				return err
			}
		}
		if err := change(e); err != nil {
			return err
		}
		// Each node makes room for its own lessons, so none imposes its caps on the others'.
		if !remote {
			if err := e.evictDownTo(l.options.Load().allowance(&start, &tx.Head)); err != nil {
				return err
			}
		}
		return e.reviseUsers()
	})
	if err != nil || len(e.changed) == 0 {
		return err
	}
	l.logEvictions(e.evicted, remote)
	e.live.applyTo(l.Live())
	e.candidate.applyTo(l.Candidate())
	if l.touched != nil {
		for _, lesson := range e.changed {
			l.touched[lesson.Key()] = struct{}{}
		}
	}
	l.announce(Change{Lessons: e.changed, Remote: remote})
	return nil
}

// put replaces the stored lesson before with after.
func (e *edit) put(before, after model.Lesson) error {
	deltas, err := e.deltas(before, after)
	if err != nil {
		return err
	}
	for _, d := range deltas {
		if err := e.tx.Journal(d); err != nil {
			return err
		}
	}
	e.live.deltas = append(e.live.deltas, deltas...)
	replaced, passed, err := passToCandidate(e.tx, before, after, holdsForCandidate(before, after))
	if err == nil && passed && e.l.Candidate() != nil {
		deltas, err = e.deltas(replaced, after)
		e.candidate.deltas = append(e.candidate.deltas, deltas...)
	}
	if err == nil {
		err = e.noteOwners(after)
	}
	if err != nil {
		return err
	}
	if e.changed = append(e.changed, after); isEviction(before, after) {
		e.evicted = append(e.evicted, before)
	}
	e.tx.Head.Changed = e.tx.Head.Changed || !countAlike(before, after)
	return e.tx.Put(before, after)
}

// noteOwners notes whom a lesson concerns: its owner or, as the site's lesson
// may overrule them, all who have reported the message.
func (e *edit) noteOwners(lesson model.Lesson) (err error) {
	concerned := []model.Lesson{lesson}
	if !lesson.IsReport() && e.tx.Head.Reports > 0 {
		concerned, err = e.tx.LessonsOn(lesson.Identity)
	}
	for _, l := range concerned {
		if l.IsReport() {
			e.owners[l.Owner] = true
		}
	}
	return err
}

// reviseUsers sums the reports of the users concerned, and stores the live sums.
func (e *edit) reviseUsers() (err error) {
	live := e.l.Live()
	if e.live.users, err = e.revised(live, e.tx.Reports); err != nil {
		return err
	}
	for owner, u := range e.live.users {
		if err := saveUser(e.tx, owner, u); err != nil {
			return err
		}
	}
	if candidate := e.l.Candidate(); candidate != nil {
		e.candidate.users, err = e.revised(candidate, e.tx.CandidateReports)
	}
	return err
}

func (e *edit) revised(m *Model, reportsOf func(owner string) ([]model.Report, error)) (map[string]*personal.User, error) {
	changed := map[string]*personal.User{}
	for owner := range e.owners {
		reports, err := reportsOf(owner)
		if err != nil {
			return nil, err
		}
		before := m.Users.Get(owner)
		after, err := before.Revise(reports, e.read)
		if err != nil {
			return nil, err
		}
		if after != before {
			changed[owner] = after
		}
	}
	return changed, nil
}

// deltas returns what takes the site's table from one lesson to the other.
func (e *edit) deltas(before, after model.Lesson) (deltas []model.Delta, err error) {
	if after.IsReport() || countAlike(before, after) {
		return nil, nil
	}
	for i, lesson := range []model.Lesson{before, after} {
		if lesson.State != model.Active {
			continue
		}
		m, err := e.read(lesson.Document)
		if err != nil {
			return nil, err
		}
		d := lesson.Delta(m.Features.Slots)
		d.Remove = i == 0
		deltas = append(deltas, d)
	}
	return deltas, nil
}

// countAlike reports whether two lessons add the same to a table.
func countAlike(a, b model.Lesson) bool {
	if a.State != model.Active || b.State != model.Active {
		return a.State != model.Active && b.State != model.Active
	}
	return a.Label == b.Label && a.Weight == b.Weight && a.Bin == b.Bin && a.Document == b.Document
}

// read returns a stored document with its features, which the live model and a
// loaded candidate agree on.
func (e *edit) read(digest model.Digest) (m personal.Message, err error) {
	m, ok := e.known[digest]
	if ok {
		return m, nil
	}
	if m, err = e.l.Live().read(&e.tx.View, digest); err == nil && len(e.known) < batchSize {
		e.known[digest] = m
	}
	return m, err
}

func (m *Model) read(v *model.View, digest model.Digest) (personal.Message, error) {
	doc, err := readDocument(v, digest)
	if err != nil {
		return personal.Message{}, err
	}
	return personal.Message{Document: doc, Features: m.Classifier.Features(doc)}, nil
}

func readDocument(v *model.View, digest model.Digest) (*mime.Document, error) {
	doc := new(mime.Document)
	if err := v.ReadDocument(digest, doc.UnmarshalBinary); err != nil {
		return nil, err
	}
	return doc, nil
}
