package sender

import (
	"bytes"
	"errors"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"bayesmilter/classify"
	"bayesmilter/internal/learner"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t *Taught) contents() []any {
	t.put(model.Key{}, noProfile) // makes the maps
	return []any{t.lessons, t.mailboxes, t.firms, t.reported, t.verified, t.names, t.domains}
}

func TestIndexEqualsOneMadeAfreshWhateverWasTaughtAndStored(t *testing.T) {
	dir, f := t.TempDir(), newSite(t)
	path := filepath.Join(dir, "snapshot")
	store, err := model.Open(dir)
	check(t, err)
	options := learner.Options{Features: classify.DefaultSettings(), Tag: 5, MaxLessons: 1000, MaxBytes: 1e9}
	l, err := learner.Open(t.Context(), store, options, slog.New(slog.DiscardHandler))
	check(t, err)
	defer l.Close()
	var docs []*mime.Document
	for range 4 {
		docs = append(docs, f.parse(bank, signedBy("harbourline.example")), f.parse("From: Dana Whitfield <dana@gmail.com>"))
	}
	follower := Follow(new(Taught), store, path)
	l.Observe(func(c learner.Change) { follower.Note(c.Lessons, c.Bulk) })
	l.Preview(func(lesson model.Lesson, d *mime.Document) { follower.Preview(lesson, d) })

	r := rand.New(rand.NewPCG(3, 4))
	for range 150 {
		d := docs[r.IntN(len(docs))]
		switch r.IntN(10) {
		case 0:
			_, err = l.Forget(t.Context(), learner.Forgetting{Identity: d.Identity})
		case 1:
			_, err = l.Learn(model.Teacher{Role: model.ByAdmin}, model.Spam, d)
		case 2:
			_, err = l.Learn(model.Teacher{Role: model.ByUser, User: ann}, model.Ham, d)
		case 3:
			err = follower.Save()
		case 4: // a crash
			follower = Follow(new(Taught), store, path)
		case 5:
			afresh := Follow(new(Taught), store, filepath.Join(dir, "none"))
			check(t, errors.Join(afresh.Sync(), follower.Sync()))
			if got, want := follower.taught.contents(), afresh.taught.contents(); !reflect.DeepEqual(got, want) {
				t.Fatalf("got  %v\nwant %v", got, want)
			}
		case 6: // an import, which as the candidate is previewed and does not count
			var staged []learner.Staged
			if staged, err = l.Stage(t.Context(), docs); err == nil {
				_, err = l.Import(t.Context(), learner.Import{Messages: staged, Role: model.ByImport, Candidate: r.IntN(2) == 0})
			}
		default:
			_, err = l.Learn(model.Teacher{Role: model.ByAdmin}, model.Ham, d)
		}
		check(t, err)
	}

	check(t, follower.Save())
	for _, d := range slices.Concat(docs, docs) { // a correction, and then what it replaced
		_, err = l.Forget(t.Context(), learner.Forgetting{Identity: d.Identity})
		check(t, err)
	}
	_, err = l.ForgetUser(t.Context(), ann)
	check(t, errors.Join(err, follower.Sync(), follower.Scrub()))
	if stored, err := os.ReadFile(path); err != nil || bytes.Contains(stored, []byte("harbourline")) {
		t.Errorf("the snapshot names a forgotten sender, or cannot be read: %v", err)
	}
}
