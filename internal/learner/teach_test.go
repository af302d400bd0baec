package learner

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func TestMessageCountsOnceFlipsAndIsForgottenExactly(t *testing.T) {
	for _, teacher := range []model.Teacher{admin, user} {
		f := newFixture(t)
		f.train(0, 40)
		doc, untaught := message(101), f.scores()
		step := func(got, want Outcome) {
			t.Helper()
			if got != want {
				t.Errorf("%s: got %s, want %s", teacher, got, want)
			}
		}
		step(testenv.Must(f.Learn(teacher, model.Ham, doc)), Learned)
		asHam := f.scores()
		step(testenv.Must(f.Learn(teacher, model.Ham, doc)), Duplicate)
		f.wantScores(asHam, "after a repeat")
		f.wantLessons(21, 20)
		step(testenv.Must(f.Learn(teacher, model.Spam, doc)), Relabelled)
		f.wantLessons(20, 21)
		step(testenv.Must(f.Learn(teacher, model.Ham, doc)), Relabelled)
		f.wantScores(asHam, "after flipping twice")
		step(f.forget(doc.Identity), Forgotten)
		f.wantScores(untaught, "after forgetting")
		step(f.forget(doc.Identity), Unknown)
	}
}

func TestCorrectionChangesTheVerdictAndSurvivesARetrain(t *testing.T) {
	for _, trained := range []int{0, 420} {
		f := newFixture(t)
		if trained > 0 {
			f.train(0, trained)
		}
		testenv.Must(f.Learn(admin, model.Spam, message(1000)))
		if score := f.score(1000); score < 5 {
			t.Errorf("with %d lessons the corrected spam scores %.1f", trained, score)
		}
		testenv.Must(f.Retrain(t.Context(), false))
		if score := f.score(1000); score < 5 {
			t.Errorf("with %d lessons and a retrain the corrected spam scores %.1f", trained, score)
		}
		testenv.Must(f.Learn(admin, model.Ham, message(1001)))
		if score := f.score(1001); score >= 5 {
			t.Errorf("with %d lessons the corrected ham scores %.1f", trained, score)
		}
	}
}

func TestNobodyOverrulesAHigherTeacher(t *testing.T) {
	f := newFixture(t)
	ranked := []model.Teacher{{Role: model.ByFilter}, importer, admin}
	for i, first := range ranked {
		for j, second := range ranked {
			n := i*len(ranked) + j
			testenv.Must(f.Learn(first, model.Ham, message(n)))
			want, label := Relabelled, model.Spam
			if j < i {
				want, label = Overruled, model.Ham
			}
			if got := testenv.Must(f.Learn(second, model.Spam, message(n))); got != want || f.lesson(n).Label != label {
				t.Errorf("%s after %s: got %s, want %s", second, first, got, want)
			}
		}
	}
}

func TestForgettingAUserLeavesWhatOthersTaught(t *testing.T) {
	f := newFixture(t)
	f.train(0, 20)
	testenv.Must(f.Learn(other, model.Spam, message(21)))
	before := f.scores()
	for n := 100; n < 200; n++ {
		testenv.Must(f.Learn(user, natural(n).Other(), message(n)))
	}
	if n := testenv.Must(f.ForgetUser(t.Context(), "User@example.org")); n != 100 {
		t.Errorf("forgot %d", n)
	}
	f.wantScores(before, "after forgetting the user")

	testenv.Must(f.Learn(user, model.Spam, message(301)))
	testenv.Must(f.Learn(admin, model.Spam, message(301)))
	testenv.Must(f.ForgetUser(t.Context(), user.User))
	if f.lesson(301).State != model.Active {
		t.Error("forgot a lesson that an administrator had confirmed")
	}
	f.wantRebuildEqual()
}

func TestForgottenTextLeavesTheDisk(t *testing.T) {
	f := newFixture(t)
	doc := mime.FromText("a very private matter")
	onDisk := func() (found bool) {
		for _, path := range testenv.Must(filepath.Glob(filepath.Join(f.dir, "*"))) {
			found = found || bytes.Contains(testenv.Must(os.ReadFile(path)), []byte(doc.Text))
		}
		return found
	}
	for after, tidy := range map[string]func(){"a stop": f.reopen, "a scrub": func() { f.check(f.store.Scrub()) }} {
		testenv.Must(f.Learn(admin, model.Ham, doc))
		if tidy(); !onDisk() {
			t.Fatal("the test cannot see stored text")
		}
		testenv.Must(f.Learn(admin, model.Spam, mime.FromText("on the same page, before "+after)))
		f.forget(doc.Identity)
		if tidy(); onDisk() {
			t.Errorf("the text is still there after %s", after)
		}
	}
}

func TestScrubLeavesAReaderItsView(t *testing.T) {
	f := newFixture(t)
	f.train(0, 2)
	lesson := f.lesson(0)
	f.check(f.store.View(func(v *model.View) error {
		f.forget(lesson.Identity)
		f.check(f.store.Scrub())
		_, err := v.Document(lesson.Document)
		return err
	}))
	f.wantRebuildEqual()
}

func TestOldestLessonsOfAFullClassAreForgotten(t *testing.T) {
	f := newFixture(t)
	f.options.MaxLessons = 5
	f.reopen()
	testenv.Must(f.Learn(importer, model.Ham, message(0)))
	for i := range 7 {
		f.travel(time.Duration(i) * time.Minute)
		testenv.Must(f.Learn(importer, model.Spam, message(2*i+1)))
	}
	f.wantLessons(1, 5)
	if f.lesson(3).State != model.Forgotten || f.lesson(5).State != model.Active {
		t.Error("the wrong lessons went")
	}
	if result := f.train(100, 300); result.Evicted != 196 {
		t.Errorf("a large import evicted %d", result.Evicted)
	}
	f.wantLessons(5, 5)
	f.wantRebuildEqual()

	f.options.MaxBytes = f.store.Head().Bytes[model.Spam]
	f.check(f.Configure(t.Context(), f.options))
	f.check(f.Tidy())
	f.wantLessons(5, 5)
	testenv.Must(f.Trim(t.Context(), None{}))
	if head := f.store.Head(); head.Bytes[model.Spam]+head.Bytes[model.Ham] > f.options.MaxBytes || head.Kept[model.Spam] == 0 {
		t.Errorf("under a cap of %d bytes the head is %+v", f.options.MaxBytes, head)
	}
}
