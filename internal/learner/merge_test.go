package learner

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

// pull merges all that another node holds.
func (f *fixture) pull(from *fixture) {
	f.check(from.store.View(func(v *model.View) error {
		lessons := testenv.Must(v.Lessons())
		f.check(f.StageEncoded(documentsOf(v, lessons)))
		return f.Merge(f.t.Context(), from.Live().Settings(), lessons)
	}))
}

// meet lets nodes that were cut off from each other share, and wants them equal.
func meet(nodes ...*fixture) {
	nodes[0].t.Helper()
	for range 3 {
		for i, f := range nodes {
			f.pull(nodes[(i+1)%len(nodes)])
		}
	}
	for _, f := range nodes[1:] {
		if !f.Live().Table.Equal(nodes[0].Live().Table) || !f.Live().Users.Equal(nodes[0].Live().Users) {
			f.t.Fatal("the nodes' tables differ")
		}
	}
}

func TestLessonOutlastsAnEarlierForgetThatItHadNotSeen(t *testing.T) {
	for _, teacher := range []model.Teacher{user, importer} {
		for _, forgetterFirst := range []bool{false, true} {
			a, b := newFixture(t), newFixture(t)
			testenv.Must(a.Learn(admin, model.Ham, message(1)))
			a.forget(message(1).Identity)
			testenv.Must(b.Learn(teacher, model.Spam, message(1)))
			if forgetterFirst {
				a.pull(b)
			}
			meet(b, a)
			a.wantLessons(0, 1)
		}
	}
}

func TestCorrectionOutlastsALaterImportThatHadNotSeenIt(t *testing.T) {
	a, b := newFixture(t), newFixture(t)
	testenv.Must(a.Learn(admin, model.Ham, message(1)))
	testenv.Must(b.Learn(importer, model.Spam, message(1)))
	meet(a, b)
	b.wantLessons(1, 0)
}

func TestRepeatedCorrectionOutlastsAnEarlierFlipThatItHadNotSeen(t *testing.T) {
	a, b := newFixture(t), newFixture(t)
	testenv.Must(a.Learn(admin, model.Ham, message(0)))
	meet(a, b)
	testenv.Must(a.Learn(admin, model.Spam, message(0)))
	testenv.Must(b.Learn(admin, model.Ham, message(0)))
	meet(a, b)
	a.wantLessons(1, 0)
}

func TestRetrainOnAnAbsentNodeUndoesNoRollback(t *testing.T) {
	a, absent := newFixture(t), newFixture(t)
	a.train(0, 10)
	testenv.Must(a.Import(t.Context(), Import{a.staged(9, 15, wrong), model.ByImport, false}))
	meet(a, absent)
	testenv.Must(absent.Learn(user, model.Ham, message(20)))
	testenv.Must(absent.Learn(importer, model.Ham, message(10))) // which the rollback has not seen
	testenv.Must(a.Rollback(t.Context(), 0))
	testenv.Must(absent.Retrain(t.Context(), false))
	meet(a, absent)
	a.wantLessons(7, 5)
}

func TestRollbackKeepsItsWeightsAgainstARetrainThatHadNotSeenIt(t *testing.T) {
	for name, badUpTo := range map[string]int{"an import that retrained": 120, "one too small for that": 103} {
		a, absent := newFixture(t), newFixture(t)
		a.train(0, 100)
		good := a.scores()
		testenv.Must(a.Import(t.Context(), Import{a.staged(100, badUpTo, wrong), model.ByImport, false}))
		meet(a, absent)
		testenv.Must(a.Rollback(t.Context(), 0))
		testenv.Must(absent.Retrain(t.Context(), false))
		meet(a, absent)
		absent.wantScores(good, "after the rollback of "+name)
	}
}

func TestCandidateThatOutlastedARollbackIsPromotedOnEveryNode(t *testing.T) {
	a, b := newFixture(t), newFixture(t)
	a.train(0, 10)
	testenv.Must(a.Import(t.Context(), Import{a.staged(10, 20, natural), model.ByImport, true}))
	proposed := scoresOf(a.Candidate())
	testenv.Must(a.Import(t.Context(), Import{a.staged(30, 40, natural), model.ByImport, false}))
	meet(a, b)
	testenv.Must(b.Retrain(t.Context(), false))
	testenv.Must(a.Rollback(t.Context(), 0))
	meet(a, b)
	testenv.Must(a.Promote(t.Context(), None{}))
	meet(a, b)
	b.wantScores(proposed, "after the promotion")
}

func TestRollbackKeepsTheLessonsThatAJoiningNodeHadToo(t *testing.T) {
	a, joining := newFixture(t), newFixture(t)
	before := a.train(0, 10).Version.Number
	good := a.scores()
	joining.train(0, 14)
	meet(a, joining)
	testenv.Must(a.Rollback(t.Context(), before))
	meet(a, joining)
	joining.wantScores(good, "after the rollback")
}

func TestRollbackBeforeJoiningTakesBackOnlyTheNodesOwnTeaching(t *testing.T) {
	for _, joinerPullsFirst := range []bool{false, true} {
		a, b, joining := newFixture(t), newFixture(t), newFixture(t)
		a.train(0, 10)
		good := a.scores()
		meet(a, b)
		joining.train(0, 14)
		testenv.Must(joining.Rollback(t.Context(), 0))
		if joinerPullsFirst {
			joining.pull(a)
		}
		meet(a, joining, b)
		b.wantScores(good, "after the node joined")
	}
}

func TestAbsentNodeBringsNoForgottenLessonBackThroughARollback(t *testing.T) {
	a, absent := newFixture(t), newFixture(t)
	a.train(0, 2)
	meet(a, absent)
	a.forget(message(1).Identity)
	a.train(1, 3)
	testenv.Must(a.Rollback(t.Context(), 0))
	meet(a, absent)
	a.wantLessons(1, 0)
}

func TestEvictionUndoesNoTeachingThatItHadNotSeen(t *testing.T) {
	a, full := newFixture(t), newFixture(t)
	testenv.Must(a.Learn(importer, model.Spam, message(0)))
	meet(a, full)
	testenv.Must(a.Learn(importer, model.Ham, message(0)))
	full.options.MaxLessons = 1
	full.reopen()
	full.travel(time.Minute)
	testenv.Must(full.Learn(importer, model.Spam, message(1)))
	meet(a, full)
	a.wantLessons(1, 1)
}

func TestNodesAgreeAfterAnyWorkApart(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			nodes, random := []*fixture{newFixture(t), newFixture(t), newFixture(t)}, rand.New(rand.NewPCG(seed, 2))
			for range 80 {
				switch f, n := nodes[random.IntN(3)], random.IntN(6); random.IntN(20) {
				case 0:
					testenv.Must(f.Retrain(t.Context(), false))
				case 1:
					if f.Live().Version > 0 {
						testenv.Must(f.Rollback(t.Context(), 1+random.IntN(f.Live().Version)))
					}
				case 8:
					testenv.Must(f.Restore(t.Context(), true))
				case 9, 10:
					testenv.Must(f.Import(t.Context(), Import{f.staged(n, 6, natural), model.ByImport, n%2 == 0}))
				case 11:
					if f.Candidate() != nil {
						testenv.Must(f.Promote(t.Context(), None{}))
					}
				case 2, 3, 4:
					f.forget(message(n).Identity)
				case 5, 6, 7:
					f.pull(nodes[random.IntN(3)])
				default:
					testenv.Must(f.Learn([]model.Teacher{admin, importer, user, other}[random.IntN(4)], model.Label(random.IntN(2)), message(n)))
				}
			}
			meet(slices.Concat(nodes, nodes)...)
			for i := range 3 * 6 {
				by, n := []model.Teacher{admin, user, other}[i%3], i/3
				a, b, c := nodes[0].lessonOf(by, n), nodes[1].lessonOf(by, n), nodes[2].lessonOf(by, n)
				a.Born, b.Born = c.Born, c.Born // which is each node's own, like its versions
				if a != b || b != c {
					t.Errorf("the nodes hold %+v, %+v and %+v", a, b, c)
				}
			}
			nodes[0].wantRebuildEqual()
		})
	}
}
