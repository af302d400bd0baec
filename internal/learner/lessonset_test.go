package learner

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

func TestALessonSetBehavesAsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	anyKey := func() model.Key {
		return model.Key{Identity: model.Identity{byte(random.IntN(100))}, Owner: []string{"", "ann", "bob"}[random.IntN(3)]}
	}
	set, want := newLessonSet(nil), map[model.Key]model.Lesson{}
	for step := range 1000 {
		lesson := anyKey().Untaught()
		lesson.Weight = model.Weight(1 + step)
		set.put(lesson)
		want[lesson.Key()] = lesson
		if key := anyKey(); set.get(key).Key() != key || set.get(key).Weight != want[key].Weight {
			t.Fatalf("step %d: got %+v, want %+v", step, set.get(key), want[key])
		}
		if random.IntN(20) > 0 {
			continue
		}
		if !slices.EqualFunc(set.all(), slices.SortedFunc(maps.Keys(want), model.Key.Compare), func(l model.Lesson, key model.Key) bool { return l == want[key] }) {
			t.Fatalf("step %d: all are %+v", step, set.all())
		}
	}
}

func TestObserversOfBulkWorkCanTellNewWeightsFromNewLessons(t *testing.T) {
	f := newFixture(t)
	f.train(0, 10)
	testenv.Must(f.Learn(admin, model.Ham, message(10)))
	testenv.Must(f.Forget(t.Context(), Forgetting{Identity: message(10).Identity}))
	var got Change
	f.Observe(func(c Change) { got = c })
	f.train(8, 14)
	identities := func(lessons []model.Lesson) map[model.Identity]bool {
		found := map[model.Identity]bool{}
		for _, lesson := range lessons {
			found[lesson.Identity] = true
		}
		return found
	}
	reweighed, taught := identities(got.Lessons[:got.Reweighed]), identities(got.Lessons[got.Reweighed:])
	for n := range 14 {
		if id := message(n).Identity; reweighed[id] != (n < 10) || taught[id] != (n >= 10) {
			t.Errorf("message %d: reweighed %t, taught %t", n, reweighed[id], taught[id])
		}
	}
}
