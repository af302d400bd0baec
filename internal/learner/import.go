package learner

import (
	"bytes"
	"context"
	"errors"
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
func (l *Learner) Stage(_ context.Context, docs []*mime.Document) (staged []Staged, err error) {
	defer l.pace.giveWay()
	size := 0
	for _, doc := range docs {
		size += usualHeader + len(doc.Text) + len(doc.Tail) + len(doc.Hidden)
	}
	if err := l.store.CheckRoom(int64(size)); err != nil {
		return nil, l.unlessFull(err)
	}
	err = l.store.Update(func(tx *model.Tx) error {
		for _, doc := range docs {
			lesson, err := tx.Lesson(model.Key{Identity: doc.Identity})
			if err == nil && lesson.State == model.Forgotten {
				lesson, err = l.stage(tx, doc)
			}
			if err != nil {
				return err
			}
			staged = append(staged, Staged{Identity: lesson.Identity, Document: lesson.Document, Size: lesson.Size, Sent: lesson.Sent})
		}
		return nil
	})
	return staged, l.unlessFull(err)
}

// StageEncoded is [Learner.Stage] for the documents of a backup or of another
// node, which must keep their bytes.
func (l *Learner) StageEncoded(bodies [][]byte) error {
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
		for _, body := range bodies {
			if err := new(mime.Document).UnmarshalBinary(body); err != nil {
				return err
			}
			if err := tx.PutDocument(model.DigestOf(body), body, l.now()); err != nil {
				return err
			}
		}
		return nil
	})
}

// stage stores a document, and returns a lesson that names it and says no more.
func (l *Learner) stage(tx *model.Tx, doc *mime.Document) (model.Lesson, error) {
	body, err := doc.MarshalBinary()
	if err != nil {
		return model.Lesson{}, err
	}
	lesson := model.Lesson{Identity: doc.Identity, Document: model.DigestOf(body), Size: int64(len(body)), Sent: doc.Date().Unix()}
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
		d.result.Outcomes = map[Outcome][2]int{}
		fresh := make([]model.Lesson, 0, len(i.Messages))
		for _, s := range inOrderOfDigest(i.Messages) {
			key := model.Key{Identity: s.Identity}
			before := d.base[key]
			outcome, err := d.outcomeOfImport(before, teacher, s)
			if err != nil {
				return err
			}
			counts := d.result.Outcomes[outcome]
			counts[s.Label]++
			d.result.Outcomes[outcome] = counts
			content := before
			if before.State == model.Forgotten {
				content = model.Lesson{Identity: s.Identity, Document: s.Document, Size: s.Size, Sent: s.Sent}
			}
			if outcome == Learned || outcome == Relabelled || outcome == Duplicate && teacher.Role > before.Teacher.Role {
				fresh = append(fresh, l.taught(before, content, teacher, s.Label))
			}
		}
		if len(fresh) == 0 {
			return nil
		}
		d.imported += len(fresh)
		totals := l.Live().Table.Totals()
		if float64(d.imported) >= retrainShare*float64(totals.Lessons[model.Ham]+totals.Lessons[model.Spam]) {
			for _, lesson := range fresh {
				d.lessons[lesson.Key()] = lesson
			}
			return l.reweigh(ctx, d)
		}
		for _, lesson := range fresh {
			d.lessons[lesson.Key()] = model.Lesson{Identity: lesson.Identity}
		}
		if err := l.adjust(ctx, d); err != nil {
			return err
		}
		return l.teachInOrder(ctx, d, fresh)
	}})
	return result, l.unlessFull(err)
}

// inOrderOfDigest lets look-ups pass through the documents' index once.
func inOrderOfDigest(staged []Staged) []Staged {
	staged = slices.Clone(staged)
	slices.SortFunc(staged, func(a, b Staged) int { return bytes.Compare(a.Document[:], b.Document[:]) })
	return staged
}

var errStagedGone = errors.New("the text that was read has been deleted meanwhile, for its age or for lack of room, so nothing was changed: run this again")

// outcomeOfImport is [outcomeOf], but for a message that has been forgotten or
// evicted since it was staged: its text is gone, and it stays forgotten.
func (d *draft) outcomeOfImport(before model.Lesson, teacher model.Teacher, s Staged) (Outcome, error) {
	if before.State == model.Forgotten {
		if has, err := d.view.HasDocument(s.Document); !has && err == nil && before.Stamp == (model.Stamp{}) {
			return "", errStagedGone
		} else if !has {
			return Forgotten, err
		}
	}
	return outcomeOf(before, teacher, s.Label), nil
}

// adjust gives the draft the sum of its lessons, like sum, but by changing a
// copy of the live table where that is less work.
func (l *Learner) adjust(ctx context.Context, d *draft) error {
	var leaving, entering []model.Lesson
	active := 0
	for key, after := range d.lessons {
		if key.Owner != "" {
			continue
		}
		before := d.base[key]
		if after.State == model.Active {
			active++
		}
		if countAlike(before, after) {
			continue
		}
		if before.State == model.Active {
			leaving = append(leaving, before)
		}
		if after.State == model.Active {
			entering = append(entering, after)
		}
	}
	l.mu.Lock()
	// A live table that has moved on is not the sum of the draft's base, nor is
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
