package learner

import (
	"context"
	"errors"
	"maps"
	"slices"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// Staged names a document that is stored and waits for [Learner.Import].
type Staged struct {
	Identity model.Identity
	Document model.Digest
	Size     int64
	Sent     int64
	Label    model.Label // for the caller to fill in
}

// Stage stores documents ahead of an import, which so needs little memory
// however large it is. Those that are never imported are removed in time.
func (l *Learner) Stage(_ context.Context, docs []*mime.Document) ([]Staged, error) {
	ids := make([]model.Identity, len(docs))
	for i, doc := range docs {
		ids[i] = doc.Identity
	}
	known := map[model.Identity]model.Lesson{}
	if err := l.store.View(func(v *model.View) error {
		lessons, err := v.SiteLessonsOn(ids)
		for _, lesson := range lessons {
			known[lesson.Identity] = lesson
		}
		return err
	}); err != nil {
		return nil, err
	}
	staged, bodies := make([]Staged, len(docs)), make(map[model.Digest][]byte, len(docs))
	for i, doc := range docs {
		lesson, isKnown := known[doc.Identity]
		if !isKnown {
			var body []byte
			var err error
			if lesson, body, err = encode(doc); err != nil {
				return nil, err
			}
			bodies[lesson.Document] = body
		}
		staged[i] = Staged{Identity: lesson.Identity, Document: lesson.Document, Size: lesson.Size, Sent: lesson.Sent}
	}
	if err := l.putDocuments(bodies); err != nil {
		return nil, l.unlessFull(err)
	}
	return staged, nil
}

// StageEncoded is [Learner.Stage] for the documents of a backup or of another
// node, which must keep their bytes.
func (l *Learner) StageEncoded(bodies [][]byte) error {
	byDigest := make(map[model.Digest][]byte, len(bodies))
	for _, body := range bodies {
		if err := new(mime.Document).UnmarshalBinary(body); err != nil {
			return err
		}
		byDigest[model.DigestOf(body)] = body
	}
	return l.putDocuments(byDigest)
}

func (l *Learner) putDocuments(bodies map[model.Digest][]byte) error {
	if len(bodies) == 0 {
		return nil
	}
	defer l.pace.giveWay()
	size := 0
	for _, body := range bodies {
		size += len(body)
	}
	if err := l.store.CheckRoom(int64(size)); err != nil {
		return err
	}
	return l.store.Update(func(tx *model.Tx) error {
		// In this order each page of the documents' index is read and written once.
		for _, digest := range slices.SortedFunc(maps.Keys(bodies), model.Digest.Compare) {
			if err := tx.PutDocument(digest, bodies[digest], l.now()); err != nil {
				return err
			}
		}
		return nil
	})
}

// encode returns a document's bytes, and a lesson that names them and says no more.
func encode(doc *mime.Document) (_ model.Lesson, body []byte, err error) {
	body, err = doc.MarshalBinary()
	return model.Lesson{Identity: doc.Identity, Document: model.DigestOf(body), Size: int64(len(body)), Sent: doc.Date().Unix()}, body, err
}

// stage stores a document, and returns what [encode] does.
func (l *Learner) stage(tx *model.Tx, doc *mime.Document) (model.Lesson, error) {
	lesson, body, err := encode(doc)
	if err != nil {
		return lesson, err
	}
	return lesson, tx.PutDocument(lesson.Document, body, l.now())
}

// An import retrains once the lessons imported since the last retrain are this
// share of all. Weights depend on order, and a long run of one class added
// last would tilt the model towards it.
const retrainShare = 0.05

// An Import is staged messages of distinct identities, to teach the site in bulk.
type Import struct {
	Messages  []Staged
	Role      model.Role
	Candidate bool
}

// Import teaches all of the messages or none, as one new version or as the candidate.
func (l *Learner) Import(ctx context.Context, i Import) (Result, error) {
	teacher := model.Teacher{Role: i.Role}
	if teacher.Role == model.ByUser {
		return Result{}, errors.New("a user's reports are not imported in bulk")
	}
	origin := model.Origin{Event: model.Training, Messages: len(i.Messages)}
	if err := l.store.CheckRoom(bytesPerLesson * int64(len(i.Messages))); err != nil {
		return Result{}, l.unlessFull(err)
	}
	result, err := l.run(ctx, plan{origin: origin, candidate: i.Candidate, evicts: true, fill: func(ctx context.Context, d *draft) error {
		fresh, err := l.admit(d, teacher, i.Messages)
		if err != nil || len(fresh) == 0 {
			return err
		}
		d.imported += len(fresh)
		totals := l.Live().Table.Totals()
		if float64(d.imported) >= retrainShare*float64(totals.Lessons[model.Ham]+totals.Lessons[model.Spam]) {
			return l.reweigh(ctx, d)
		}
		unweighed := make([]*model.Lesson, len(fresh))
		for i, id := range fresh {
			key := model.Key{Identity: id}
			unweighed[i] = new(d.lessons.get(key))
			d.lessons.put(key.Untaught())
		}
		if err := l.adjust(ctx, d); err != nil {
			return err
		}
		return l.teachInOrder(ctx, d, unweighed)
	}})
	return result, l.unlessFull(err)
}

var errStagedGone = errors.New("the text that was read has been deleted meanwhile, for its age or for lack of room, so nothing was changed: run this again")

// admit counts the outcomes of an import, and gives the draft the lessons that
// are news, without their weights. It returns their identities.
func (l *Learner) admit(d *draft, teacher model.Teacher, messages []Staged) (fresh []model.Identity, _ error) {
	var unclaimed []model.Digest
	for _, s := range messages {
		if d.lessons.get(model.Key{Identity: s.Identity}).State == model.Forgotten {
			unclaimed = append(unclaimed, s.Document)
		}
	}
	slices.SortFunc(unclaimed, model.Digest.Compare) // to pass through the documents' index once
	gone, err := d.view.Lacking(slices.Values(unclaimed))
	if err != nil {
		return nil, err
	}
	d.lessons.grow(len(unclaimed))
	d.result.Outcomes = map[Outcome][2]int{}
	for _, s := range messages {
		before := d.lessons.get(model.Key{Identity: s.Identity})
		content, outcome := before, outcomeOf(before, teacher, s.Label)
		switch {
		case before.State != model.Forgotten:
		case !gone[s.Document]:
			content = model.Lesson{Identity: s.Identity, Document: s.Document, Size: s.Size, Sent: s.Sent}
		case before.Stamp == model.Stamp{}:
			return nil, errStagedGone
		default: // forgotten or evicted since it was staged, and it stays so
			outcome = Forgotten
		}
		counts := d.result.Outcomes[outcome]
		counts[s.Label]++
		d.result.Outcomes[outcome] = counts
		if outcome == Learned || outcome == Relabelled || outcome == Duplicate && teacher.Role > before.Teacher.Role {
			d.lessons.put(l.taught(before, content, teacher, s.Label))
			fresh = append(fresh, s.Identity)
		}
	}
	return fresh, nil
}

// adjust gives the draft the sum of its lessons, like sum, but by changing a
// copy of the live table where that is less work.
func (l *Learner) adjust(ctx context.Context, d *draft) error {
	var leaving, entering []*model.Lesson
	all, active := d.lessons.all(), len(d.lessons.where(inTable))
	if err := d.eachChange(func(i int, before model.Lesson) error {
		if countAlike(before, all[i]) {
			return nil
		}
		if inTable(before) {
			leaving = append(leaving, new(before))
		}
		if inTable(all[i]) {
			entering = append(entering, &all[i])
		}
		return nil
	}); err != nil {
		return err
	}
	l.mu.Lock()
	// A live table that has moved on is not the sum of the draft's view, nor is
	// one with a lesson whose row is unreadable.
	if len(leaving)+len(entering) < active && len(l.touched) == 0 && len(d.result.Damaged) == 0 {
		d.Table = l.Live().Table.Clone()
	}
	l.mu.Unlock()
	if d.Table == nil {
		return l.sum(ctx, d)
	}
	err := l.walk(ctx, d, leaving, func(r tokenised) { d.Table.Apply(r.delta().Undone()) })
	if err != nil {
		return err
	}
	return l.walk(ctx, d, entering, func(r tokenised) { d.Table.Apply(r.delta()) })
}
