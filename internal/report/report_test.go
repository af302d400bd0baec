package report

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"bayesmilter/internal/histogram"
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

func TestTheBoundOnHamLossRarelyFallsBelowTheTruth(t *testing.T) {
	const sites, truth, threshold = 400, 0.02, 5
	r, tooLow := rand.New(rand.NewPCG(1, 1)), 0
	scores := func(low, high int) histogram.Scores {
		h := make(histogram.Scores, 2001)
		h[0], h[2000] = low, high
		return h
	}
	draw := func(n int, p float64) (k int) {
		for range n {
			if r.Float64() < p {
				k++
			}
		}
		return k
	}
	for range sites {
		// Of 2,000 ham, 300 are sorted; of the rest that is flagged, a fifth is reviewed.
		sortedLost, otherLost, spam := draw(300, truth), draw(1700, truth), 1000
		reviewedHam, reviewedSpam := draw(otherLost, 0.2), draw(spam, 0.2)
		s := history.Summary{
			Scores:    scores(2000-sortedLost-otherLost, sortedLost+otherLost+spam),
			Known:     [2]histogram.Scores{scores(300-sortedLost, sortedLost+reviewedHam), scores(0, reviewedSpam)},
			Reviewed:  [2]histogram.Scores{scores(0, reviewedHam), scores(0, reviewedSpam)},
			SortedHam: scores(300-sortedLost, sortedLost),
		}
		if min(lossBySorting(&s, threshold, 0), lossByReview(&s, threshold, threshold)) < truth {
			tooLow++
		}
	}
	if tooLow > sites*risk {
		t.Errorf("the bound was too low for %d of %d sites", tooLow, sites)
	}
}

func TestOnlyUnbiasedEvidenceIsEnoughToLeaveShadow(t *testing.T) {
	ham, spam := batch{n: 1000, score: -10}, batch{n: 1000, score: 12}
	sorted := func(n int) batch { return batch{n: n, score: -10, source: history.Imported} }
	for name, c := range map[string]struct {
		mail   []batch
		enough bool
		says   string
	}{
		"no mail":          {nil, false, "No mail"},
		"no lesson":        {[]batch{ham, spam}, false, "Nobody has labelled"},
		"nothing flagged":  {[]batch{ham}, false, "Nobody has labelled"},
		"own lessons":      {[]batch{ham, {n: 500, score: 12, source: history.Automatic, label: model.Spam}}, false, "Nobody has labelled"},
		"one ham too few":  {[]batch{ham, spam, sorted(367)}, false, "take 1 more"},
		"enough ham":       {[]batch{ham, spam, sorted(368)}, true, "95%"},
		"known losses":     {[]batch{ham, spam, sorted(400), {n: 2, score: 6, source: history.Reported}}, false, "tag 5.0"},
		"only spam sorted": {[]batch{ham, spam, {n: 900, score: 12, source: history.Imported, label: model.Spam}}, false, "tag 5.0"},
		"only unsure ham":  {[]batch{ham, spam, {n: 900, score: 4, source: history.Reviewed}}, false, "tag 5.0"},
		"a filtered inbox": {[]batch{ham, spam, {n: 900, score: -10, mode: policy.Enforce, source: history.Imported}}, false, "tag 5.0"},
		"flagged mail checked": {
			[]batch{ham, {n: 50, score: 12}, {n: 150, score: 12, source: history.Reviewed, label: model.Spam}}, true, "95%"},
		"ham in the flagged sample": {
			[]batch{ham, {n: 50, score: 12}, {n: 145, score: 12, source: history.Reviewed, label: model.Spam}, {n: 5, score: 12, source: history.Reviewed}}, false, "tag 5.0"},
	} {
		if e := newFixture(t).add(c.mail...).report().Evidence; e.Enough != c.enough || !strings.Contains(e.Why, c.says) {
			t.Errorf("%s: %+v", name, e)
		}
	}
}

func TestAThresholdThatIsShownToLoseHamIsUnsafe(t *testing.T) {
	ham, spam := batch{n: 5000, score: -10}, batch{n: 500, score: 12}
	for name, c := range map[string]struct {
		mail []batch
		want Finding
	}{
		"a tenth of the sorted ham":  {[]batch{ham, spam, {n: 54, score: -10, source: history.Imported}, {n: 6, score: 6, source: history.Imported}}, Unsafe},
		"half of the flagged sample": {[]batch{ham, spam, {n: 20, score: 12, source: history.Reviewed}, {n: 20, score: 12, source: history.Reviewed, label: model.Spam}}, Unsafe},
		"many corrections":           {[]batch{ham, {n: 200, score: 6, source: history.Corrected}}, Unsafe},
		"a few corrections":          {[]batch{ham, spam, {n: 3, score: 6, source: history.Corrected}}, Unproven},
		"one of fifty":               {[]batch{ham, spam, {n: 49, score: -10, source: history.Imported}, {n: 1, score: 6, source: history.Imported}}, Unproven},
		"none of many":               {[]batch{ham, spam, {n: 400, score: -10, source: history.Imported}}, Safe},
	} {
		if e := newFixture(t).add(c.mail...).report().Evidence; e.Finding != c.want || e.Next == "" || strings.Contains(e.Why, "unsafe") != (c.want == Unsafe) {
			t.Errorf("%s: %+v", name, e)
		}
	}
}

func TestStrongerActionsAndAnUnreadyModelNeedMore(t *testing.T) {
	f := newFixture(t).add(batch{n: 500, score: 20}, batch{n: 500, score: -10, source: history.Imported})
	if f.site.Ready = false; f.report().Evidence.Enough {
		t.Error("an unready model may leave shadow")
	}
	f.site.Ready, f.site.Thresholds.Quarantine = true, policy.At(16)
	r := f.report()
	if r.Evidence.Enough || !r.Thresholds[0].Enough || !strings.Contains(r.Evidence.Why, "quarantine") || r.Thresholds[2].Score != 21 {
		t.Errorf("%+v\n%+v", r.Evidence, r.Thresholds)
	}
}

func TestARecipientsLowerThresholdMustBeSafeToo(t *testing.T) {
	f := newFixture(t).add(batch{n: 500, score: -10, source: history.Imported}, batch{n: 20, score: 3, source: history.Imported})
	tagAt := func(score float64) policy.Rule {
		return policy.Rule{Thresholds: policy.Thresholds{Tag: policy.At(score)}}
	}
	f.site.Recipients = map[string]policy.Rule{"example.com": tagAt(8), "example.net": tagAt(2), "example.org": tagAt(4)}
	if r := f.report(); r.Evidence.Enough || !strings.Contains(r.Evidence.Why, "tag 2.0 for example.net") || len(r.Thresholds) != 4 {
		t.Errorf("%+v\n%+v", r.Evidence, r.Thresholds)
	}
}

func TestAReportOnOneRecipientHasTheirMailAndTheirThresholds(t *testing.T) {
	f := newFixture(t).add(
		batch{n: 400, score: -10, to: "Ann+shop@example.org", source: history.Imported},
		batch{n: 30, score: 6, to: "bob@example.org", source: history.Imported},
		batch{n: 7, score: 6, to: "ann@example.org.example"},
	)
	own := f.site.Rule
	own.Thresholds.Tag = policy.At(8)
	f.site.Recipients = map[string]policy.Rule{"bob@example.org": own, "example.net": {Thresholds: policy.Thresholds{Tag: policy.At(-20)}}}
	for recipient, want := range map[string]string{
		"ANN@example.org": `400 5 safe 'recipients."ann@example.org".shadow'`,
		"bob@example.org": "30 8 unproven train --ham",
		"@example.org":    "430 5 unsafe Raise",
		"example.com":     "0 5 no-mail Check",
	} {
		f.recipient = recipient
		r, parts := f.report(), strings.SplitN(want, " ", 4)
		if got := fmt.Sprint(r.Messages, " ", r.Thresholds[0].Score, " ", r.Evidence.Finding); got != strings.Join(parts[:3], " ") || !strings.Contains(r.Evidence.Next, parts[3]) {
			t.Errorf("%s: got %s, %+v", recipient, got, r.Evidence)
		}
	}
}

func TestOnlyAChangeThatRejectsMoreCallsForAWarning(t *testing.T) {
	rule := func(reject float64, shadow bool) policy.Rule {
		return policy.Rule{Shadow: shadow, EnforcePercent: 100, Thresholds: policy.Thresholds{Reject: policy.Threshold{On: reject > 0, Score: reject}}}
	}
	off, at15 := Rules{Rule: rule(0, false)}, Rules{Rule: rule(15, false)}
	exempting := Rules{at15.Rule, map[string]policy.Rule{"example.org": off.Rule}}
	for name, c := range map[string]struct {
		before, after Rules
		more          bool
	}{
		"turned on":       {off, at15, true},
		"turned off":      {at15, off, false},
		"unchanged":       {at15, at15, false},
		"lowered":         {at15, Rules{Rule: rule(12, false)}, true},
		"raised":          {at15, Rules{Rule: rule(20, false)}, false},
		"out of shadow":   {Rules{Rule: rule(15, true)}, at15, true},
		"for one mailbox": {off, Rules{off.Rule, map[string]policy.Rule{"ann@example.org": at15.Rule}}, true},
		"one exempted":    {at15, exempting, false},
		"no more exempt":  {exempting, at15, true},
	} {
		if c.after.RejectsMoreThan(c.before) != c.more {
			t.Errorf("%s: want %v", name, c.more)
		}
	}
}

func TestTheReportCountsWhatWasDoneAndLost(t *testing.T) {
	r := newFixture(t).add(
		batch{n: 7, score: 4.9}, batch{n: 3, score: 5}, batch{n: 2, score: 11, mode: policy.Enforce},
		batch{n: 1, score: 11, mode: policy.Enforce, source: history.Reported},
		batch{n: 4, score: 7, source: history.Corrected, label: model.Spam}, batch{n: 50, score: 20, daysAgo: 8},
	).report()
	quarantine := r.Thresholds[1]
	got := []int{r.Messages, r.Done.Tag, r.InShadow.Tag, r.HamLost.Tag, r.HamLostInShadow.Tag, r.Thresholds[0].Reached, quarantine.Reached, quarantine.HamReached, quarantine.SpamMissed}
	if want := []int{17, 3, 7, 1, 0, 10, 3, 1, 4}; !reflect.DeepEqual(got, want) {
		t.Errorf("counted %v, want %v", got, want)
	}
}

func TestACandidateIsComparedOnItsOwnMailOnly(t *testing.T) {
	f := newFixture(t).add(
		batch{n: 9, score: 1, candidate: history.Candidate{Key: 1, Score: 9}},
		batch{n: 5, score: 1, candidate: history.Candidate{Key: 2, Score: -3}},
		batch{n: 2, score: 1, candidate: history.Candidate{Key: 2, Score: 6}, source: history.Reported, label: model.Spam},
		batch{n: 1, score: 4, candidate: history.Candidate{Key: 2, Score: 5}, source: history.Corrected},
		batch{n: 4, score: 1},
	)
	f.site.Candidate = 2
	got := *f.report().Candidate
	examples := len(got.Examples)
	got.Examples = nil
	want := Comparison{
		Messages: 8, Differ: 3, Changes: []Change{{policy.None, policy.Tag, 3, 1, 2}},
		KnownHam: 1, KnownSpam: 2, HamLost: Mistakes{Candidate: 1}, SpamMissed: Mistakes{Live: 2},
	}
	if !reflect.DeepEqual(got, want) || examples != 3 {
		t.Errorf("got %+v with %d examples\nwant %+v", got, examples, want)
	}
}
