package learner

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"bayesmilter/internal/personal"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

func (f *fixture) reportAll(teacher model.Teacher, from, to int, label func(int) model.Label) {
	for n := from; n < to; n++ {
		testenv.Must(f.Learn(teacher, label(n), message(n)))
	}
}

func TestForgettingAUserLeavesNoEffectWhateverCameBetween(t *testing.T) {
	rogue := model.Teacher{Role: model.ByUser, User: "rogue"}
	for seed := range uint64(*seeds) {
		with, without, random, ctx := newFixture(t), newFixture(t), rand.New(rand.NewPCG(seed, 3)), t.Context()
		for step := range 40 {
			n, label, kind := random.IntN(pool), model.Label(random.IntN(2)), random.IntN(8)
			testenv.Must(with.Learn(rogue, model.Label(random.IntN(2)), message(random.IntN(pool))))
			for _, f := range []*fixture{with, without} {
				f.travel(time.Duration(step) * time.Second)
				switch kind {
				case 0:
					testenv.Must(f.Retrain(ctx, false))
				case 1:
					f.train(n, n+6)
				case 2:
					testenv.Must(f.Retrain(ctx, true))
					testenv.Must(f.Learn(other, label, message(n)))
					testenv.Must(f.Promote(ctx, None{}))
				case 3:
					version := testenv.Must(f.Retrain(ctx, false)).Version.Number
					f.train(100, 110)
					testenv.Must(f.Rollback(ctx, version))
				default:
					testenv.Must(f.Learn([]model.Teacher{admin, user, user, other}[kind-4], label, message(n)))
				}
			}
		}
		testenv.Must(with.ForgetUser(ctx, rogue.User))
		with.wantScores(without.scores(), "after forgetting the user")
		if !with.Live().Table.Equal(without.Live().Table) || !with.Live().Users.Equal(without.Live().Users) {
			t.Errorf("seed %d: the model differs from one that never had the user", seed)
		}
	}
}

func TestOneUsersWrongReportsChangeNothingForOthers(t *testing.T) {
	f := newFixture(t)
	f.train(0, 40)
	before := f.scores()
	f.reportAll(other, 20, 80, wrong)
	f.wantScores(before, "after the reports")
	testenv.Must(f.Retrain(t.Context(), false))
	f.wantScores(before, "after a retrain")
	if f.score(22, other.User) < 5 || f.score(23, other.User) >= 5 {
		t.Error("the reports do not count for their user against the site's lessons")
	}
	reporters := testenv.Must(f.Reporters(t.Context(), None{}))
	if r := reporters[0]; !r.Flagged || r.Overruled != 20 || r.Spam != 30 || r.Ham != 30 {
		t.Errorf("got %+v", r)
	}
}

func TestReportsPushOutOnlyReports(t *testing.T) {
	f := newFixture(t)
	f.options.MaxLessons = 5
	f.reopen()
	f.train(0, 10)
	f.reportAll(other, 50, 52, natural)
	for n := 100; n < 130; n++ {
		f.travel(time.Duration(n) * time.Minute)
		testenv.Must(f.Learn(user, model.Spam, message(n)))
	}
	f.wantLessons(5+1, 5+1+5)
	if f.lessonOf(user, 124).State != model.Forgotten || f.lessonOf(user, 125).State != model.Active {
		t.Error("the wrong reports went")
	}
	for n := range 6 { // all reports together are capped at twice that
		testenv.Must(f.Learn(model.Teacher{Role: model.ByUser, User: fmt.Sprint("user", n)}, model.Ham, message(0)))
	}
	if head := f.store.Head(); head.Reports != 10 || head.Kept != [2]int64{5, 5} || f.Live().Users.Len() != 8 {
		t.Errorf("%d users are left, and the head is %+v", f.Live().Users.Len(), head)
	}
	f.wantRebuildEqual()
}

func TestForgettingACorrectionBringsBackWhatItReplaced(t *testing.T) {
	f := newFixture(t)
	f.train(0, 20)
	testenv.Must(f.Learn(user, model.Spam, message(100)))
	for _, n := range []int{0, 100} {
		before := f.scores()
		testenv.Must(f.Learn(admin, model.Spam, message(n)))
		testenv.Must(f.Learn(admin, model.Ham, message(n)))
		f.reopen()
		if outcome := f.forget(message(n).Identity); outcome != Reverted {
			t.Errorf("message %d: got %s", n, outcome)
		}
		f.wantScores(before, "after forgetting the correction")
		f.wantRebuildEqual()
		if outcome := f.forget(message(n).Identity); outcome != Forgotten {
			t.Errorf("message %d, again: got %s", n, outcome)
		}
	}
	f.wantLessons(9, 10)
}

func TestAnUndoNeverDeletesALaterLesson(t *testing.T) {
	f, id := newFixture(t), message(1).Identity
	seen := func() Forgetting { return Forgetting{id, testenv.Must(f.LessonsOn(t.Context(), id)).Teaching()} }
	testenv.Must(f.Learn(admin, model.Ham, message(1)))
	first := seen()
	testenv.Must(f.Learn(admin, model.Spam, message(1)))
	second := seen()
	testenv.Must(f.Learn(user, model.Spam, message(1)))
	if _, err := f.Forget(t.Context(), first); !errors.Is(err, ErrChanged) {
		t.Errorf("undoing the first correction gave %v", err)
	}
	testenv.Must(f.Forget(t.Context(), second))
	if _, err := f.Forget(t.Context(), second); !errors.Is(err, ErrChanged) || f.lessonOf(user, 1).State != model.Active {
		t.Errorf("undoing the second twice gave %v, and left %+v", err, f.lessonOf(user, 1))
	}
}

func TestReportsWaitUntilTheyAreBorneOutOrRuledOn(t *testing.T) {
	f := newFixture(t)
	f.train(0, 40)
	waiting := func() (users []string) {
		for _, r := range testenv.Must(f.WaitingReports(t.Context(), 10)) {
			users = append(users, r.User)
		}
		return users
	}
	testenv.Must(f.Learn(user, model.Ham, message(100))) // as the site says already
	testenv.Must(f.Learn(user, model.Spam, message(102)))
	testenv.Must(f.Learn(other, model.Spam, message(104)))
	if got := waiting(); !slices.Equal(got, []string{other.User, user.User}) {
		t.Errorf("the reports of %v wait", got)
	}
	testenv.Must(f.Bar(t.Context(), Barring{other.User, true}))
	testenv.Must(f.Learn(admin, model.Ham, message(102)))
	reported := testenv.Must(f.ReportsBy(t.Context(), user.User))
	if r := reported.Reports; len(waiting()) > 0 || reported.Overruled != 1 || r[0].Standing != Contradicts || r[1].Standing != BorneOut {
		t.Errorf("the reports of %v wait, and the user has %+v", waiting(), reported)
	}
}

func TestReportsBarsAndAddressesOutlastARestartAndABackup(t *testing.T) {
	f := newFixture(t)
	f.train(0, 4)
	for i, name := range []string{user.User, other.User, "third"} {
		f.reportAll(model.Teacher{Role: model.ByUser, User: name}, 100+5*i, 110+5*i, natural)
	}
	all := f.scores()
	testenv.Must(f.Bar(t.Context(), Barring{"Third", true}))
	f.check(f.SetEntries(personal.Address{Address: "sales@example.org", Owner: user.User, Alias: true}.Entry()))
	want := f.scores()
	if slices.Equal(want, all) {
		t.Fatal("the bar makes no difference")
	}
	f.check(f.store.Update(func(tx *model.Tx) error { return tx.PutUserTable(other.User, []byte("damaged")) }))
	f.reopen()
	f.wantScores(want, "after a restart")

	path, restored := filepath.Join(t.TempDir(), "export.db"), newFixture(t)
	testenv.Must(f.store.Backup(path))
	restored.importFile(path)
	restored.wantScores(want, "after an import")
	if restored.score(5001, "sales@example.org") != restored.score(5001, user.User) {
		t.Error("the alias was lost")
	}
	testenv.Must(restored.ForgetUser(t.Context(), user.User))
	if left := restored.Live().Users.Directory().Addresses(user.User); len(left) > 0 {
		t.Errorf("a forgotten user still gets %v", left)
	}
}

func TestAnImportKeepsTheTextThatAForgottenUserShared(t *testing.T) {
	f := newFixture(t)
	testenv.Must(f.Learn(user, model.Spam, message(1)))
	report := f.lessonOf(user, 1)
	testenv.Must(f.run(t.Context(), plan{origin: model.Origin{Event: model.Retraining}, fill: func(ctx context.Context, d *draft) error {
		d.revise(f.taught(model.Lesson{}, report, importer, model.Spam))
		f.check(f.expire([]model.Lesson{report}))
		return f.reweigh(ctx, d)
	}}))
	f.wantLessons(0, 1)
	f.wantRebuildEqual()
}

func TestAForgottenMessageTakesAlongTheReportsThatWereNotSeenYet(t *testing.T) {
	a, b := newFixture(t), newFixture(t)
	for n := range 2 {
		testenv.Must(a.Learn(user, model.Spam, message(n)))
		testenv.Must(b.Learn(other, model.Spam, message(n)))
	}
	a.forget(message(0).Identity)
	testenv.Must(a.Learn(admin, model.Ham, message(1)))
	a.forget(message(1).Identity) // only the correction
	meet(a, b)
	if b.wantLessons(0, 2); b.lessonOf(other, 0).State != model.Forgotten {
		t.Error("the wrong reports are left")
	}
}
