package eval

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bayesmilter/mime"
	"bayesmilter/model"
)

// samples makes a message for each letter, h or s. Its content is its place.
func samples(labels string) (r run) {
	for i, letter := range labels {
		s := &sample{content: uint64(i), identity: [16]byte{byte(i), byte(i >> 8)}}
		if letter == 's' {
			s.label = model.Spam
		}
		r = append(r, s)
	}
	return r
}

func places(r run) (out []int) {
	for _, s := range r {
		out = append(out, int(s.content))
	}
	return out
}

func mustDivide(t rapid.TB, messages run, opts Options) []fold {
	t.Helper()
	folds, _, err := divide(messages, opts)
	if err != nil {
		t.Fatal(err)
	}
	return folds
}

func TestTheTimeSplitTestsOnTheNewestFifth(t *testing.T) {
	folds := mustDivide(t, samples(strings.Repeat("hhs", 5)), Options{Split: ByTime, TestShare: 0.2})
	if got := places(folds[0].test); len(folds) != 1 || len(folds[0].train) != 12 || !slices.Equal(got, []int{12, 13, 14}) {
		t.Errorf("tested on %v", got)
	}
}

func TestAListSortedByLabelIsCutByClass(t *testing.T) {
	folds, note, err := divide(samples("ssssshhhhhhhhhh"), Options{Split: ByTime, TestShare: 0.2})
	if err != nil {
		t.Fatal(err)
	}
	if got := places(folds[0].test); note == "" || !slices.Equal(got, []int{13, 4, 14}) {
		t.Errorf("tested on %v, with the note %q", got, note)
	}
}

func TestRollingFoldsNeverTrainOnTheFuture(t *testing.T) {
	folds := mustDivide(t, samples(strings.Repeat("hs", 20)), Options{Split: ByTime, Folds: 3})
	if len(folds) != 3 {
		t.Fatalf("%d folds", len(folds))
	}
	for i, f := range folds {
		if all := places(slices.Concat(f.train, f.test)); len(f.test) != 10 || len(all) != 10*(i+2) || !slices.IsSorted(all) {
			t.Errorf("fold %d trains on %v and tests on %v", i, places(f.train), places(f.test))
		}
	}
}

func TestTheRandomSplitIsStratifiedAndFollowsItsSeedAlone(t *testing.T) {
	messages := samples(strings.Repeat("hhhhhhhhhs", 20))
	tested := func(seed uint64) []int {
		test := mustDivide(t, messages, Options{Split: Random, TestShare: 0.2, Seed: seed})[0].test
		if got := test.tally(); got != (Tally{Ham: 36, Spam: 4}) {
			t.Errorf("tested on %v", got)
		}
		return slices.Sorted(slices.Values(places(test)))
	}
	first := tested(1)
	slices.Reverse(messages)
	if !slices.Equal(first, tested(1)) || slices.Equal(first, tested(2)) {
		t.Error("the test part should change with the seed, and not with the order")
	}
}

func TestNoGroupIsOnBothSidesAndEveryMessageIsTestedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		messages := samples(strings.Repeat("hs", 60))
		for _, s := range messages[:90] {
			s.group = rapid.Uint64Range(0, 20).Draw(t, "group")
		}
		messages[0].group = 1
		var tested []int
		for _, f := range mustDivide(t, messages, Options{Split: BySender, Folds: 3, Seed: rapid.Uint64().Draw(t, "seed")}) {
			tested = append(tested, places(f.test)...)
			for _, s := range f.test {
				if slices.ContainsFunc(f.train, func(o *sample) bool { return o == s || s.group != 0 && o.group == s.group }) {
					t.Fatalf("group %d is on both sides", s.group)
				}
			}
		}
		if slices.Sort(tested); !slices.Equal(tested, places(messages)) {
			t.Fatalf("tested %v", tested)
		}
	})
}

func TestRepliesAndNumberedVariantsShareATopic(t *testing.T) {
	for subject, want := range map[string]string{
		"Re: [dev] RE: Build 412 failed": "devbuildfailed",
		"[dev] build 7 failed!":          "devbuildfailed",
		"回复：转发: 会议通知":                    "会议通知",
		"Fire: drill":                    "firedrill",
		"Re:":                            "",
	} {
		if got := topic(subject); got != want {
			t.Errorf("topic(%q) = %q, want %q", subject, got, want)
		}
	}
}

func TestTheOldestCopyStaysAndContradictionsGo(t *testing.T) {
	messages := samples("hhhss")
	messages[2].content = messages[0].content
	messages[3].identity = messages[1].identity
	kept, duplicates, conflicts := dropDuplicates(messages)
	if !slices.Equal(kept, run{messages[0], messages[4]}) || duplicates != 1 || conflicts != 2 {
		t.Errorf("kept %v, with %d duplicates and %d conflicts", places(kept), duplicates, conflicts)
	}
}

func TestArrivalBelievesTheReceiverBeforeTheSender(t *testing.T) {
	now := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	received := mime.Header{Name: "received", Value: "from a (b; c) by mx.example.org; Mon, 3 Jun 2024 10:00:00 +0000 (UTC)"}
	forged := mime.Header{Name: "received", Value: "by relay.example.net; Mon, 1 Jan 2001 10:00:00 +0000"}
	date := func(year string) mime.Header {
		return mime.Header{Name: "date", Value: "1 Feb " + year + " 10:00:00 +0000"}
	}
	for _, c := range []struct {
		name    string
		headers []mime.Header
		year    int
	}{
		{"box/cur/1600000000.M1.host:2,S", []mime.Header{received, forged, date("2010")}, 2024},
		{"box/cur/1600000000.M1.host:2,S", []mime.Header{date("2010")}, 2020},
		{"box/1600000000.eml", []mime.Header{date("2010")}, 2010},
		{"a.eml", []mime.Header{date("2037")}, 1},
		{"a.eml", []mime.Header{date("1970")}, 1},
	} {
		if got := arrival(c.name, &mime.Document{Headers: c.headers}, now); got.Year() != c.year {
			t.Errorf("%s with %v arrived %v, want the year %d", c.name, c.headers, got, c.year)
		}
	}
}

func TestAYoungJunkFolderIsSpreadThroughAnOldInbox(t *testing.T) {
	messages := samples("sshhhh")
	for i, year := range []int{2024, 2023, 2012, 0, 2010, 2011} {
		if year > 0 {
			messages[i].arrived = time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
		}
	}
	if got := places((&source{samples: messages}).byArrival()); !slices.Equal(got, []int{4, 1, 5, 2, 0, 3}) {
		t.Errorf("order %v", got)
	}
}

func TestFoldersOfTheSamePeriodKeepTheirBursts(t *testing.T) {
	want := samples(strings.Repeat("sssh", 2) + strings.Repeat("hhhs", 3))
	for i, s := range want {
		s.arrived = time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC)
	}
	listed := slices.Concat(want.byClass()...)
	slices.Reverse(listed)
	if got := (&source{samples: listed}).byArrival(); !slices.Equal(got, want) {
		t.Errorf("order %v", places(got))
	}
}
