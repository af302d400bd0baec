package hashset

import (
	"bytes"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

const (
	brief, long Kind = 1, 2
	day         Day  = 20_000
)

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func merge(t rapid.TB, into *Set, batches iter.Seq[[]byte]) {
	for batch := range batches {
		check(t, into.Merge(batch))
	}
}

func TestFactsKeepTheirKindAndPartsApartAndExpire(t *testing.T) {
	var s Set
	s.Add(day, brief, "a", "b")
	s.Add(day, long, "c")
	got := []bool{
		s.Has(day+BriefDays, brief, "a", "b"), s.Has(day+LongDays, long, "c"),
		s.Has(day+BriefDays+1, brief, "a", "b"), s.Has(day+LongDays+1, long, "c"), s.Has(day, brief, "ab"), s.Has(day, long+2, "c"),
	}
	if want := []bool{true, true, false, false, false, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSetsThatBeganApartAgreeOnceMerged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sets [3]Set
		latest, pick := map[string]Day{}, rapid.IntRange(0, len(sets)-1)
		for range rapid.IntRange(1, 20).Draw(t, "steps") {
			s, fact, on := &sets[pick.Draw(t, "set")], rapid.StringMatching("[a-e]").Draw(t, "fact"), day+Day(pick.Draw(t, "day"))
			s.Add(on, long, fact)
			latest[fact] = max(latest[fact], on)
			if rapid.Bool().Draw(t, "merge") {
				merge(t, &sets[pick.Draw(t, "into")], s.All())
			}
		}
		for _, step := range [][2]int{{0, 1}, {0, 2}, {1, 0}, {2, 1}} {
			merge(t, &sets[step[0]], sets[step[1]].All())
		}
		for i := range sets {
			for fact, want := range latest {
				if got, _ := sets[i].Last(day, long, fact); got != want {
					t.Fatalf("set %d has %s from day %d, want %d", i, fact, got, want)
				}
			}
		}
	})
}

func TestFloodOfBriefFactsDropsTheOldestOfThemAndNoLongOne(t *testing.T) {
	var s Set
	old := record(day - 100)
	s.insert(old)
	for i := range record(bucketSize + 9) {
		s.insert((i+1)<<(dayBits+1) | briefBit | (record(day) + i))
	}
	if bucket := s.buckets[0]; len(bucket) != bucketSize || bucket[0] != old || bucket[1].day() != day+10 {
		t.Errorf("%d facts, the first of the days %d and %d", len(bucket), bucket[0].day(), bucket[1].day())
	}
	if !s.Crowded(day+5) || s.Crowded(day+11) {
		t.Error("the set does not know since when it is whole")
	}
}

func TestBacklogThatOverflowsGivesTheWholeSet(t *testing.T) {
	var ours, theirs Set
	ours.Changes()
	for i := range maxBacklog + 10 {
		ours.Add(day, long, strconv.Itoa(i))
	}
	if merge(t, &theirs, ours.Changes()); theirs.Len() != ours.Len() {
		t.Errorf("%d of %d facts arrived", theirs.Len(), ours.Len())
	}
}

func load(t *testing.T, path string) (*Set, *File) {
	set := new(Set)
	file, err := Load(set, path)
	check(t, err)
	t.Cleanup(func() { check(t, file.Close()) })
	return set, file
}

func TestFileKeepsHashesAndAClockThatJumpsErasesLittle(t *testing.T) {
	path := filepath.Join(t.TempDir(), "set.db")
	set, file := load(t, path)
	set.Add(day, brief, "ann@example.org")
	check(t, file.Save())
	set.Add(day, long, "bob@example.org")
	file.Sweep(day + 5000)
	check(t, file.Save())
	check(t, file.Close())

	set, file = load(t, path)
	if !set.Has(day, brief, "ann@example.org") || !set.Has(day, long, "bob@example.org") {
		t.Error("a fact was lost")
	}
	if stored, err := os.ReadFile(path); err != nil || bytes.Contains(stored, []byte("example.org")) {
		t.Errorf("the file names an address, or cannot be read: %v", err)
	}
	for range BriefDays {
		file.Sweep(day + 5000)
	}
	check(t, file.Save())
	if set, _ = load(t, path); set.Len() != 1 {
		t.Errorf("%d facts are stored, want the long one", set.Len())
	}
}

func TestDamagedFileIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "set.db")
	check(t, os.WriteFile(path, bytes.Repeat([]byte("junk"), 2000), 0o600))
	var set Set
	file, err := Load(&set, path)
	set.Add(day, long, "a")
	if err == nil || file.Save() == nil {
		t.Error("the damage went unreported")
	}
	check(t, file.Save())
	check(t, file.Close())
	if again, _ := load(t, path); !again.Has(day, long, "a") {
		t.Error("the fact was lost")
	}
}
