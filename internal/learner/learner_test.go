package learner

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bayesmilter/classify"
	"bayesmilter/internal/personal"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

var (
	admin    = model.Teacher{Role: model.ByAdmin}
	importer = model.Teacher{Role: model.ByImport}
	other    = model.Teacher{Role: model.ByUser, User: "other@example.org"}
	user     = model.Teacher{Role: model.ByUser, User: "user@example.org"}
)

// message returns the nth made-up message. Odd ones read as spam.
func message(n int) *mime.Document {
	return testenv.Must(mime.Parse(strings.NewReader(testenv.Sample(n)), mime.Options{}))
}

func natural(n int) model.Label { return model.Label(n % 2) }

// A fixture is a learner that can be closed and opened again.
type fixture struct {
	*Learner
	t       *testing.T
	dir     string
	options Options
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, dir: t.TempDir(), options: Options{Features: classify.DefaultSettings(), Tag: 5, MaxLessons: 1e5, MaxBytes: 1e9}}
	f.open()
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) open() {
	f.Learner = testenv.Must(Open(f.t.Context(), testenv.Must(model.Open(f.dir)), f.options, slog.New(slog.DiscardHandler)))
	f.check(f.LoadCandidate(f.t.Context()))
}

func (f *fixture) reopen() {
	f.check(f.Close())
	f.open()
}

// staged stores the messages from up to to, with the labels that label gives.
func (f *fixture) staged(from, to int, label func(int) model.Label) []Staged {
	var docs []*mime.Document
	for n := from; n < to; n++ {
		docs = append(docs, message(n))
	}
	staged := testenv.Must(f.Stage(f.t.Context(), docs))
	for i := range staged {
		staged[i].Label = label(from + i)
	}
	return staged
}

func (f *fixture) train(from, to int) Result {
	return testenv.Must(f.Import(f.t.Context(), Import{f.staged(from, to, natural), model.ByImport, false}))
}

func mailTo(recipients ...string) personal.Audience {
	return personal.Audience{Recipients: recipients, Thresholds: policy.Default().Thresholds}
}

// scoresOf returns the scores of some messages for anyone, and for the user.
func scoresOf(m *Model) (scores []float64) {
	for n := 5000; n < 5010; n++ {
		scores = append(scores, m.Judge(message(n), mailTo()).Score, m.Judge(message(n), mailTo(user.User)).Score)
	}
	return scores
}

func (f *fixture) scores() []float64 { return scoresOf(f.Live()) }

func (f *fixture) score(n int, recipients ...string) float64 {
	return f.Live().Judge(message(n), mailTo(recipients...)).Score
}

func (f *fixture) wantScores(want []float64, when string) {
	f.t.Helper()
	if got := f.scores(); !slices.Equal(got, want) {
		f.t.Errorf("%s the scores are %v, want %v", when, got, want)
	}
}

func (f *fixture) wantLessons(ham, spam int64) {
	f.t.Helper()
	if got := f.Live().Lessons(); got != [2]int64{ham, spam} {
		f.t.Errorf("got %v lessons, want %d ham and %d spam", got, ham, spam)
	}
}

func (f *fixture) wantRebuildEqual() {
	f.t.Helper()
	if !testenv.Must(f.Verify(f.t.Context(), None{})) {
		f.t.Fatal("the table differs from a rebuild")
	}
}

func (f *fixture) forget(id model.Identity) Outcome {
	return testenv.Must(f.Forget(f.t.Context(), Forgetting{Identity: id}))
}

func (f *fixture) lesson(n int) model.Lesson { return f.lessonOf(admin, n) }

func (f *fixture) lessonOf(teacher model.Teacher, n int) (lesson model.Lesson) {
	f.check(f.store.View(func(v *model.View) (err error) {
		lesson, err = v.Lesson(model.Key{Identity: message(n).Identity, Owner: teacher.Owner()})
		return err
	}))
	return lesson
}

func (f *fixture) travel(d time.Duration) { f.now = func() time.Time { return time.Now().Add(d) } }

func TestBadSnapshotIsRebuilt(t *testing.T) {
	f := newFixture(t)
	f.train(0, 20)
	path := filepath.Join(f.dir, model.SnapshotFile)
	outdated := testenv.Must(os.ReadFile(path))
	f.train(20, 40)
	testenv.Must(f.Learn(user, model.Spam, message(41)))
	want := f.scores()
	for name, spoil := range map[string]func() error{
		"missing":  func() error { return os.Remove(path) },
		"cut":      func() error { return os.Truncate(path, 200) },
		"outdated": func() error { return os.WriteFile(path, outdated, 0o600) },
	} {
		f.check(f.Close())
		f.check(spoil())
		f.open()
		f.wantScores(want, "with a snapshot that is "+name)
		f.check(f.store.View(func(v *model.View) error {
			_, err := f.store.Table(v)
			return err
		}))
	}
}

func TestLostLessonsAreReportedUntilTheyAreReplaced(t *testing.T) {
	f := newFixture(t)
	f.train(0, 10)
	f.check(f.Close())
	f.check(os.Remove(filepath.Join(f.dir, model.LessonsFile)))
	f.open()
	testenv.Must(f.Learn(admin, model.Spam, message(1)))
	if f.reopen(); f.Lost() != 10 {
		t.Errorf("after one lesson and a restart, %d lessons count as lost", f.Lost())
	}
	f.wantLessons(0, 1)
	if f.train(0, 4); f.Lost() != 0 {
		t.Errorf("after training, %d lessons count as lost", f.Lost())
	}
}

func TestChangedFeatureSettingsRetrain(t *testing.T) {
	fresh := newFixture(t)
	fresh.options.Features.StopWords = []string{"cheap", "agenda"}
	fresh.reopen()
	fresh.train(0, 40)

	restarted, reloaded := newFixture(t), newFixture(t)
	restarted.train(0, 40)
	reloaded.train(0, 40)
	if slices.Equal(reloaded.scores(), fresh.scores()) {
		t.Fatal("the settings make no difference")
	}
	restarted.options = fresh.options
	restarted.reopen()
	restarted.wantScores(fresh.scores(), "after a restart")
	reloaded.check(reloaded.Configure(t.Context(), fresh.options))
	reloaded.wantScores(fresh.scores(), "after a reload")

	testenv.Must(reloaded.Rollback(t.Context(), 2))
	reloaded.wantScores(fresh.scores(), "after a rollback to a version with other settings")
	reloaded.wantRebuildEqual()
}

func TestTopNamesTheStrongestFeatures(t *testing.T) {
	f := newFixture(t)
	for n := range 12 {
		text := []string{"minutes", "lottery"}[n%2] + strings.Repeat(" "+string(rune('a'+n)), n%3) + " q" + strings.Repeat("x", n)
		testenv.Must(f.Learn(importer, natural(n), mime.FromText(text)))
	}
	top := testenv.Must(f.Top(t.Context(), 1))
	if ham, spam := top[model.Ham][0], top[model.Spam][0]; !strings.Contains(ham.Name, "minutes") || ham.Ham != 6 || ham.Weight >= 0 ||
		!strings.Contains(spam.Name, "lottery") || spam.Spam != 6 || spam.Weight <= 0 {
		t.Errorf("got %+v", top)
	}
	var all []Feature
	f.check(f.Features(t.Context(), func(feature Feature) error { all = append(all, feature); return nil }))
	used := 0
	for s := range model.Slot(model.Slots) {
		if f.Live().Table.At(s) != (model.Counts{}) {
			used++
		}
	}
	if len(all) != used || !slices.Contains(all, top[model.Spam][0]) {
		t.Errorf("%d features for %d slots in use", len(all), used)
	}
}
