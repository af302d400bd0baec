package history

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

func TestCountersEqualTheMarksAfterAnyLessons(t *testing.T) {
	r, h := rand.New(rand.NewPCG(3, 4)), open(t, defaults())
	var messages []Record
	for i := range 60 {
		messages = append(messages, record(h, float64(r.IntN(200)-50)/10, fmt.Sprint(i), ""))
	}
	last := map[int]Mark{}
	for range 400 {
		i := r.IntN(len(messages))
		last[i] = Mark{Source: pick(r, Forgotten, Reported, Corrected, Imported), Label: pick(r, model.Ham, model.Spam)}
		teach(h, messages[i], last[i].Source, last[i].Label)
		if r.IntN(10) == 0 {
			_ = h.Flush(t.Context())
		}
	}
	type counts struct{ ham, lost, spam, sorted, newSpam, missed int }
	var want counts
	count := func(n *int, condition bool) {
		if condition {
			*n++
		}
	}
	for i, m := range last {
		ham, spam := m.Known() && m.Label == model.Ham, m.Known() && m.Label == model.Spam
		count(&want.ham, ham)
		count(&want.lost, ham && messages[i].Score >= 5)
		count(&want.spam, spam)
		count(&want.sorted, ham)
		count(&want.newSpam, spam && m.Source != Imported)
		count(&want.missed, spam && m.Source != Imported && messages[i].Score < 5)
	}
	s := lastDays(t, h, 1)
	got := counts{s.KnownHam.Total(), s.Known[model.Ham].AtLeast(5), s.Known[model.Spam].Total(), s.SortedHam.Total(), s.NewSpam, s.Missed}
	if got != want {
		t.Errorf("counted %+v, want %+v", got, want)
	}
	if found := testenv.Must(h.Search(t.Context(), Query{Labels: []model.Label{model.Ham}, MinScore: policy.At(5)})); len(found.Records) != want.lost {
		t.Errorf("a search finds %d lost ham, want %d", len(found.Records), want.lost)
	}
}

func TestCopiesOfAMessageCountOnceByTheWorst(t *testing.T) {
	h := open(t, defaults())
	mild := record(h, 1, "same", "")
	record(h, 12, "same", "")
	teach(h, mild, Corrected, model.Ham)
	later := verdict(time.Now().Add(time.Second), -9)
	h.Record(later, document("same", ""))

	if known := lastDays(t, h, 1).KnownHam; known.Total() != 1 || known.Of(policy.Quarantine) != 1 {
		t.Errorf("known ham is %v, want one that was held", known)
	}
	if found := testenv.Must(h.Search(t.Context(), Query{Labels: []model.Label{model.Ham}})).Records; len(found) != 2 || found[0].ID == later.ID {
		t.Errorf("marked %+v, want the two copies from before the lesson", found)
	}
}

func TestTheFiltersOwnLessonsAndReviewsAreNoReports(t *testing.T) {
	h := open(t, defaults())
	automatic, reviewed := record(h, 9, "automatic", ""), record(h, 4, "reviewed", "")
	teach(h, automatic, Automatic, model.Spam)
	for _, source := range []Source{Corrected, Reviewed, Corrected, Automatic} {
		teach(h, reviewed, source, model.Spam)
		_ = h.Flush(t.Context())
	}
	if s := lastDays(t, h, 1); s.Known[model.Spam].Total() != 1 || s.NewSpam != 0 {
		t.Errorf("%d known spam and %d reported, want 1 and 0", s.Known[model.Spam].Total(), s.NewSpam)
	}
}

func TestMailThatTheModelDidNotDecideStaysOutOfTheScores(t *testing.T) {
	h := open(t, defaults())
	for _, reason := range []policy.Reason{policy.ByScore, policy.NotReady, policy.ByList, policy.ByGTUBE, policy.Authenticated, policy.Failed} {
		e := verdict(time.Now(), 7)
		e.Reason = reason
		h.Record(e, nil)
	}
	if s := lastDays(t, h, 1); s.Verdicts.Total() != 6 || s.Scores.AtLeast(7) != 2 || s.Scores.AtLeast(7.01) != 0 {
		t.Errorf("%d verdicts and %d scores, want 6 and 2", s.Verdicts.Total(), s.Scores.Total())
	}
}

func TestVolumeIsSplitAtTheEdges(t *testing.T) {
	h, start := open(t, defaults()), time.Now().Add(-5*time.Hour).Truncate(time.Hour)
	for _, after := range []time.Duration{-time.Second, 0, time.Hour - time.Second, 2 * time.Hour, 3 * time.Hour} {
		h.Record(verdict(start.Add(after), 6), nil)
	}
	v := testenv.Must(h.Volume(t.Context(), []time.Time{start, start.Add(time.Hour), start.Add(3 * time.Hour)}))
	if v[0].Of(policy.Tag) != 2 || v[1].Of(policy.Tag) != 1 {
		t.Errorf("volume is %v, want 2 and 1", v)
	}
}

func TestASummaryForARecipientHasTheirMailAlone(t *testing.T) {
	h := open(t, defaults())
	for i, to := range []string{"Ann+shop@example.org", "ann@example.org", "joann@example.org", "ann@example.org.test", "ann@sub.example.org"} {
		e, doc := verdict(time.Now().Add(-time.Minute), 7), document(fmt.Sprint(i), "")
		e.Recipients = []string{"other@example.net", to}
		h.Record(e, doc)
		h.Mark(doc.Identity, Mark{Source: Reported, Label: model.Ham, Time: time.Now(), User: to})
	}
	for recipient, want := range map[string]int{"ann@example.org": 2, "Example.org": 3, "bob@example.org": 0} {
		s := testenv.Must(h.SummaryFor(t.Context(), recipient, time.Now().AddDate(0, 0, -1), time.Now()))
		if s.Verdicts.Of(policy.Tag) != want || s.KnownHam.Total() != want {
			t.Errorf("%s has %v, of which %v are known ham; want %d", recipient, s.Verdicts, s.KnownHam, want)
		}
	}
}
