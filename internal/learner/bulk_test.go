package learner

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"bayesmilter/classify"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

func wrong(n int) model.Label { return natural(n).Other() }

func TestOrderOfTrainingDoesNotMatter(t *testing.T) {
	together := newFixture(t)
	together.train(0, 60)
	for _, first := range []model.Label{model.Spam, model.Ham} {
		f := newFixture(t)
		for _, label := range []model.Label{first, first.Other()} {
			class := slices.DeleteFunc(f.staged(0, 60, natural), func(s Staged) bool { return s.Label != label })
			slices.Reverse(class)
			testenv.Must(f.Import(t.Context(), Import{class, model.ByImport, false}))
		}
		f.wantScores(together.scores(), "with "+first.String()+" first")
	}
}

func TestSmallImportsRetrainOnceTheyAddUp(t *testing.T) {
	f := newFixture(t)
	f.train(0, 200)
	if f.train(200, 206).Retrained || !f.train(206, 212).Retrained {
		t.Error("want a retrain by the second import only")
	}
	again := f.train(0, 212)
	if again.Outcomes[Duplicate] != [2]int{106, 106} || again.Version.Number != 4 || f.Live().Version != 4 {
		t.Errorf("repeating the import gave %+v", again)
	}
}

func TestRollbackUndoesABadImportAndCanBeUndone(t *testing.T) {
	f := newFixture(t)
	f.train(0, 40)
	testenv.Must(f.Learn(user, model.Spam, message(41)))
	good := f.scores()
	bad := testenv.Must(f.Import(t.Context(), Import{f.staged(30, 90, wrong), model.ByImport, false}))
	spoiled := f.scores()

	if result := testenv.Must(f.Rollback(t.Context(), 0)); result.Suspended != 50 {
		t.Errorf("suspended %d", result.Suspended)
	}
	f.wantScores(good, "after the rollback")
	f.reopen()
	f.wantScores(good, "after a restart")
	testenv.Must(f.Rollback(t.Context(), bad.Version.Number))
	f.wantScores(spoiled, "after rolling forward")
}

func TestEachRollbackGoesOneStepFurther(t *testing.T) {
	f := newFixture(t)
	f.train(0, 10)
	f.train(10, 20)
	testenv.Must(f.Learn(user, model.Ham, message(20)))
	for _, want := range []int64{10, 5, 0} {
		testenv.Must(f.Rollback(t.Context(), 0))
		f.wantLessons(want, want)
	}
	for _, version := range []int{0, 99} {
		if _, err := f.Rollback(t.Context(), version); err == nil {
			t.Errorf("rolled back to %d", version)
		}
	}
	testenv.Must(f.Restore(t.Context(), false))
	f.wantLessons(1, 0)
	testenv.Must(f.Restore(t.Context(), true))
	f.wantLessons(11, 10)
}

func TestForgottenLessonsNeverReturn(t *testing.T) {
	f := newFixture(t)
	version := f.train(0, 10).Version.Number
	f.forget(message(0).Identity)
	f.forget(message(1).Identity)
	testenv.Must(f.Learn(user, model.Ham, message(1)))
	testenv.Must(f.Rollback(t.Context(), version))
	f.wantLessons(4, 4)
	f.wantRebuildEqual()
}

func TestRetrainAgesOutLessonsButStaysReady(t *testing.T) {
	const day = 24 * time.Hour
	f := newFixture(t)
	f.options.MaxAge = 30 * day
	f.reopen()
	f.train(0, 2*classify.ReadyAt+20)
	f.travel(31 * day)
	f.train(1000, 1004)
	if result := testenv.Must(f.Retrain(t.Context(), false)); result.Suspended != 24 || f.lesson(1000).State != model.Active {
		t.Errorf("suspended %d", result.Suspended)
	}
	f.wantLessons(classify.ReadyAt, classify.ReadyAt)

	f.check(f.Tidy())
	if f.store.Head().Suspended != 24 {
		t.Error("suspended lessons went too early")
	}
	f.travel(32*day + KeepSuspended)
	f.check(f.Tidy())
	if head := f.store.Head(); head.Suspended != 0 || head.Kept != [2]int64{classify.ReadyAt, classify.ReadyAt} {
		t.Errorf("the head is %+v", head)
	}
}

func TestBulkWorkThatWasCalledOffIsNotStored(t *testing.T) {
	f := newFixture(t)
	f.train(0, 4)
	f.train(4, 6)
	before := f.store.Head()
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for name, work := range map[string]func() (Result, error){
		"retrain":   func() (Result, error) { return f.Retrain(stopped, false) },
		"candidate": func() (Result, error) { return f.Retrain(stopped, true) },
		"rollback":  func() (Result, error) { return f.Rollback(stopped, 0) },
	} {
		if _, err := work(); !errors.Is(err, context.Canceled) || f.store.Head() != before {
			t.Errorf("%s: got %v and the head %+v", name, err, f.store.Head())
		}
	}
}

func TestUnfinishedImportLeavesNothingBehind(t *testing.T) {
	f := newFixture(t)
	f.train(0, 4)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := f.Import(stopped, Import{f.staged(4, 900, natural), model.ByImport, false}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.wantLessons(2, 2)
	f.travel(2 * keepUnclaimed)
	f.check(f.Tidy())
	f.check(f.store.View(func(v *model.View) error {
		if left := testenv.Must(v.Unclaimed(time.Now().AddDate(10, 0, 0))); len(left) > 0 {
			t.Errorf("%d documents are left", len(left))
		}
		return nil
	}))
	f.wantRebuildEqual()
}

func TestCandidateLeavesTheLiveModelAloneUntilPromoted(t *testing.T) {
	f := newFixture(t)
	f.train(0, 20)
	live := f.scores()
	testenv.Must(f.Import(t.Context(), Import{f.staged(20, 60, natural), model.ByImport, true}))
	f.wantScores(live, "with a candidate")

	testenv.Must(f.Learn(user, model.Spam, message(101)))
	f.forget(message(0).Identity)
	f.forget(message(20).Identity) // which only the candidate has
	proposed := scoresOf(f.Candidate())
	f.reopen()
	if got := scoresOf(f.Candidate()); !slices.Equal(got, proposed) {
		t.Errorf("after a restart the candidate scores %v, want %v", got, proposed)
	}
	testenv.Must(f.Promote(t.Context(), None{}))
	f.wantScores(proposed, "after promotion")
	f.wantLessons(28, 31)
	if _, err := f.Promote(t.Context(), None{}); !errors.Is(err, ErrNoCandidate) || f.Candidate() != nil {
		t.Errorf("promoting twice gave %v", err)
	}
}

func TestLessonsTaughtDuringBulkWorkAreKept(t *testing.T) {
	f := newFixture(t)
	f.train(0, 20)
	testenv.Must(f.run(t.Context(), plan{origin: model.Origin{Event: model.Retraining}, fill: func(ctx context.Context, d *draft) error {
		testenv.Must(f.Learn(user, model.Spam, message(101)))
		testenv.Must(f.Learn(admin, model.Spam, message(2)))
		f.forget(message(4).Identity)
		return f.reweigh(ctx, d)
	}}))
	f.wantLessons(8, 12)
	f.wantRebuildEqual()
	f.reopen()
	f.wantLessons(8, 12)
}

func TestPromotionGivesTheModelThatWasCompared(t *testing.T) {
	for name, work := range map[string]func(*fixture){
		"an import": func(f *fixture) {
			testenv.Must(f.Import(t.Context(), Import{f.staged(15, 60, wrong), model.ByImport, false}))
		},
		"a small import": func(f *fixture) { f.train(100, 101) },
		"a rollback":     func(f *fixture) { testenv.Must(f.Rollback(t.Context(), 2)) },
		"a retrain":      func(f *fixture) { testenv.Must(f.Retrain(t.Context(), false)) },
	} {
		f := newFixture(t)
		f.train(0, 10)
		f.train(10, 30)
		testenv.Must(f.Import(t.Context(), Import{f.staged(30, 40, natural), model.ByImport, true}))
		testenv.Must(f.Learn(user, model.Spam, message(201)))
		compared := scoresOf(f.Candidate())
		if work(f); !slices.Equal(scoresOf(f.Candidate()), compared) {
			t.Errorf("%s changed the candidate", name)
		}
		f.check(f.store.View(func(v *model.View) error {
			if card := testenv.Must(v.Candidate()); card.Ham != 20 || card.Spam != 21 {
				t.Errorf("after %s the candidate is described as %+v", name, card)
			}
			return nil
		}))
		testenv.Must(f.Promote(t.Context(), None{}))
		f.wantScores(compared, "after "+name+" and the promotion")
		f.wantLessons(20, 21)
		f.wantRebuildEqual()
	}
}

func TestRollbackCountsTheFlipsThatItUndoes(t *testing.T) {
	f := newFixture(t)
	f.train(0, 10)
	testenv.Must(f.Import(t.Context(), Import{f.staged(4, 12, wrong), model.ByImport, false}))
	if result := testenv.Must(f.Rollback(t.Context(), 0)); result.Relabelled != 6 || result.Suspended != 2 {
		t.Errorf("got %+v", result)
	}
}

func TestRestoreRedoesTheCorrectionsThatARollbackUndid(t *testing.T) {
	f := newFixture(t)
	good := f.train(0, 10).Version.Number
	testenv.Must(f.Import(t.Context(), Import{f.staged(8, 20, wrong), model.ByImport, false}))
	testenv.Must(f.Learn(admin, model.Ham, message(1)))
	testenv.Must(f.Learn(admin, model.Ham, message(3)))
	testenv.Must(f.Rollback(t.Context(), good))
	testenv.Must(f.Retrain(t.Context(), false))
	testenv.Must(f.Learn(admin, model.Spam, message(3)))

	if result := testenv.Must(f.Restore(t.Context(), false)); result.Restored != 1 || f.lesson(1).Label != model.Ham || f.lesson(1).Teacher != admin {
		t.Errorf("restored %d, and the corrected lesson is %+v", result.Restored, f.lesson(1))
	}
	f.wantLessons(6, 4)
	if result := testenv.Must(f.Restore(t.Context(), true)); result.Restored != 12 || f.lesson(8).Label != wrong(8) {
		t.Errorf("restored %d, and the imported lesson is %+v", result.Restored, f.lesson(8))
	}
	f.wantRebuildEqual()
}

func TestWorkAfterARollbackToTheOldestVersionCanBeUndone(t *testing.T) {
	f := newFixture(t)
	oldest := f.train(0, 10).Version.Number
	f.check(f.store.Update(func(tx *model.Tx) error {
		for range model.KeptVersions - 1 {
			f.check(tx.SaveVersion(model.Origin{Event: model.Retraining}, f.tick().Clock))
		}
		return nil
	}))
	testenv.Must(f.Learn(user, model.Ham, message(10)))
	testenv.Must(f.Rollback(t.Context(), oldest))
	f.train(20, 30)
	testenv.Must(f.Rollback(t.Context(), 0))
	f.wantLessons(5, 5)
	f.check(f.store.View(func(v *model.View) error {
		if kept := testenv.Must(v.Versions()); len(kept) != model.KeptVersions+1 || kept[0].Number != oldest {
			t.Errorf("kept %+v", kept)
		}
		return nil
	}))
}

func TestForgetBetweenStagingAndImportSpoilsNeither(t *testing.T) {
	f := newFixture(t)
	f.train(0, 4)
	staged := f.staged(0, 10, natural)
	f.forget(message(0).Identity)
	if result := testenv.Must(f.Import(t.Context(), Import{staged, model.ByImport, false})); result.Outcomes[Forgotten] != [2]int{1, 0} {
		t.Errorf("got %v", result.Outcomes)
	}
	f.wantLessons(4, 5)

	backup := Backup{Settings: f.Live().Settings(), Lessons: []model.Lesson{f.lesson(1), f.lesson(2)}}
	f.forget(message(1).Identity)
	testenv.Must(f.LoadBackup(t.Context(), BackupLoad{Backup: backup}))
	f.wantLessons(1, 0)
}

func TestBackupAddsEntriesAndRemovesNone(t *testing.T) {
	f := newFixture(t)
	f.check(f.SetEntries(model.Entry{Key: "added since", Value: "allow"}))
	testenv.Must(f.LoadBackup(t.Context(), BackupLoad{Backup: Backup{Entries: []model.Entry{{Key: "added since"}, {Key: "old", Value: "block"}}}}))
	if entries := testenv.Must(f.Entries()); len(entries) != 2 || entries[0].Value != "allow" || entries[1].Value != "block" {
		t.Errorf("got %+v", entries)
	}
}
