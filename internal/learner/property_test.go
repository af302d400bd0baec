package learner

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"bayesmilter/internal/personal"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

const pool = 30 // few messages, so that steps meet each other's lessons

var seeds = flag.Int("seeds", 2, "how many random sequences of bulk work to try")

func TestAfterAnyLearnFlipAndForgetTheTableEqualsARebuild(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f, random := newFixture(t), rand.New(rand.NewPCG(seed, 0))
			labels := map[model.Key]model.Label{}
			for range 150 {
				doc, label := message(random.IntN(pool)), model.Label(random.IntN(2))
				switch {
				case random.IntN(4) > 0:
					teacher := []model.Teacher{admin, user, other}[random.IntN(3)]
					testenv.Must(f.Learn(teacher, label, doc))
					labels[model.Key{Identity: doc.Identity, Owner: teacher.Owner()}] = label
				case f.forget(doc.Identity) == Reverted:
					delete(labels, model.Key{Identity: doc.Identity})
				default:
					maps.DeleteFunc(labels, func(key model.Key, _ model.Label) bool { return key.Identity == doc.Identity })
				}
			}
			var want [2]int64
			for _, label := range labels {
				want[label]++
			}
			f.wantLessons(want[model.Ham], want[model.Spam])
			f.wantRebuildEqual()
			for n := range pool {
				if f.forget(message(n).Identity) == Reverted {
					f.forget(message(n).Identity)
				}
			}
			if !f.Live().Table.Equal(model.NewTable()) || !f.Live().Users.Equal(new(personal.Users)) {
				t.Error("forgetting everything left something")
			}
		})
	}
}

func TestAfterAnyBulkWorkTheTablesEqualARebuild(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f, random, ctx := newFixture(t), rand.New(rand.NewPCG(seed, 1)), t.Context()
			f.train(0, pool)
			anyLabel := func(int) model.Label { return model.Label(random.IntN(2)) }
			for range 40 {
				switch n, candidate := random.IntN(2*pool), random.IntN(3) == 0; random.IntN(12) {
				case 0:
					testenv.Must(f.Import(ctx, Import{f.staged(n, n+1+random.IntN(2)*9, anyLabel), model.ByImport, candidate}))
				case 1:
					testenv.Must(f.Retrain(ctx, candidate))
				case 2:
					testenv.Must(f.Rollback(ctx, 1+random.IntN(f.Live().Version)))
				case 3:
					testenv.Must(f.Restore(ctx, candidate))
				case 4:
					before := f.scores()
					f.reopen()
					f.wantScores(before, "after a restart")
				case 5, 6:
					f.forget(message(n).Identity)
				default:
					testenv.Must(f.Learn([]model.Teacher{admin, user, other}[random.IntN(3)], anyLabel(n), message(n)))
				}
			}
			f.wantRebuildEqual()
			if candidate := f.Candidate(); candidate != nil {
				testenv.Must(f.Promote(ctx, None{}))
				if !slices.Equal(f.scores(), scoresOf(candidate)) || !f.Live().Table.Equal(candidate.Table) {
					t.Error("the promoted model is not the one that scored as the candidate")
				}
				f.wantRebuildEqual()
			}
		})
	}
}
