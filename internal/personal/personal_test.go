package personal

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bayesmilter/classify"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

const bob = "bob@example.org"

// newSite returns a site that has been taught the first samples.
func newSite() *testSite {
	s := &testSite{c: testenv.Must(classify.New(classify.DefaultSettings()))}
	samples := make([]classify.Sample, 2*classify.ReadyAt)
	for n := range samples {
		samples[n] = classify.Sample{Document: s.sample(n, "").Document, Label: model.Label(n % 2)}
	}
	s.table = s.c.Train(samples)
	return s
}

// sample returns a made-up message, with headers that take the place of its own.
func (s *testSite) sample(n int, headers string) Message {
	text := testenv.Sample(n)
	if strings.Contains(headers, "From:") {
		_, text, _ = strings.Cut(text, "\n")
	}
	d := testenv.Must(mime.Parse(strings.NewReader(headers+text), mime.Options{}))
	return Message{d, s.c.Features(d)}
}

// cruise returns a message of a kind that the site has never seen.
func (s *testSite) cruise(n int) Message {
	d := testenv.Must(mime.Parse(strings.NewReader(fmt.Sprintf(
		"From: deck%d@cruise.example\nSubject: lagoon voyage\n\ncabin island sunset buffet harbour captain porthole gangway %d\n", n, n)), mime.Options{}))
	return Message{d, s.c.Features(d)}
}

func post(n int) string {
	return fmt.Sprintf("From: member%d@example.net\nList-Id: Gardeners %d <garden.example.net>\n", n, n)
}

func TestThreeMovesSettleASenderOrAListForThatUserAlone(t *testing.T) {
	for name, headers := range map[string]func(int) string{
		"sender": func(int) string { return "From: News <news@example.net>\n" },
		"list":   post,
	} {
		for _, moved := range []model.Label{model.Spam, model.Ham} {
			s := newSite()
			mail := func(n int) Message { return s.sample(1000+2*n+int(moved.Other()), headers(n)) }
			for n := range movesToDecide {
				s.report(ann, moved, mail(n))
			}
			for n := movesToDecide; n < 20; n++ {
				d, junked := mail(n).Document, moved == model.Spam
				if s.tags(d, "<Ann+news@Example.org>") != junked || s.tags(d, bob) == junked || s.tags(d, ann, bob) {
					t.Fatalf("%s as %s: %.1f for the user and %.1f for another", name, moved, s.judge(d, ann).Score, s.judge(d, bob).Score)
				}
			}
		}
	}
}

func TestAListIsLeftToItsWordsOnceTheUserRescuesAPostOrJunksOnlyItsSpam(t *testing.T) {
	rule := func(s *testSite) int {
		d := s.sample(2000, post(99)).Document
		return s.Get(ann).ruleOn(s.table, d.Identity, originOf(d)).moves
	}
	s := newSite()
	for n := range 5 {
		s.report(ann, model.Spam, s.sample(1001+2*n, post(n)))
	}
	if rule(s) != 0 {
		t.Error("junking the spam on a list junks the list")
	}
	for n := range movesToDecide {
		s.report(ann, model.Spam, s.sample(1100+2*n, post(n)))
	}
	if rule(s) != movesToDecide {
		t.Error("junking good posts does not")
	}
	for n := range movesToDecide {
		if s.report(ann, model.Ham, s.sample(1200+2*n, post(n))); rule(s) != 0 {
			t.Errorf("after %d rescues the list still has a ruling", n+1)
		}
	}
}

func TestASenderOfBothClassesIsNotSettledByItsMissedSpam(t *testing.T) {
	s := newSite()
	const form = "From: form@example.org\n"
	for n := range 20 {
		s.table.Add(s.sample(n, form).Features.Slots, model.Label(n%2), 1)
	}
	for n := range 5 {
		s.report(ann, model.Spam, s.sample(1001+2*n, form))
	}
	if d := s.sample(2000, form).Document; s.tags(d, ann) {
		t.Errorf("its good mail gets %+v", s.judge(d, ann))
	}
}

func TestTwoUsersCanDisagreeAndTheEvidenceAddsUp(t *testing.T) {
	s := newSite()
	m := s.cruise(0)
	s.report(ann, model.Spam, m)
	s.report(bob, model.Ham, m)
	if !s.tags(m.Document, ann) || s.tags(m.Document, bob) || s.judge(m.Document, ann, bob) != s.judge(m.Document, bob) {
		t.Errorf("got %+v and %+v", s.judge(m.Document, ann), s.judge(m.Document, bob))
	}
	for _, d := range []*mime.Document{m.Document, s.cruise(1).Document} {
		r, evidence := s.Explain(s.c, s.table, d, Audience{[]string{ann}, thresholds})
		var all, own float64
		for _, e := range evidence {
			if all += e.Weight; adjustmentNames[e.Adjustment] != "" {
				own += e.Weight
			}
		}
		if math.Abs(all-r.Score) > 1e-6 || math.Abs(own-r.Own) > 1e-6 || r.Own <= 0 {
			t.Errorf("%+v has evidence of %v, %v of it the user's", r, all, own)
		}
	}
}

func TestReportsAgainstTheStarterAloneDoNotCountAgainstAUser(t *testing.T) {
	s := newSite()
	s.table = model.NewTable()
	for n := range 20 {
		d := mime.FromText(fmt.Sprint("I wrote a patch for the kernel driver, and the commit fixes the build error in this function. ", n))
		if score := s.judge(d).Score; score > sureOfHam {
			t.Fatalf("the starter gives it %.1f", score)
		}
		s.report(ann, model.Spam, Message{d, s.c.Features(d)})
	}
	if r := s.Get(ann).Record(); r.Spam != 20 || r.Against > 0 {
		t.Errorf("the record is %+v", r)
	}
}

func TestOnlyWhatAnotherUserBearsOutReachesTheRest(t *testing.T) {
	s := newSite()
	next := s.cruise(99).Document
	before := s.judge(next).Score
	s.report("carol", model.Ham, s.sample(1000, ""))
	for n := range 30 {
		s.report(ann, model.Spam, s.cruise(n))
	}
	if got := s.judge(next).Score; got != before {
		t.Errorf("one user took the others' score from %v to %v", before, got)
	}
	s.report(bob, model.Spam, s.cruise(50))
	if got := s.judge(next).Score; got <= before {
		t.Errorf("two users took it from %v to %v", before, got)
	}
	s.SetDirectory(NewDirectory([]model.Entry{BarEntry(bob, true)}))
	if got := s.judge(next).Score; got != before || s.judge(next, bob).Own <= 0 {
		t.Errorf("with one of them barred it is %v, and their own is %+v", got, s.judge(next, bob))
	}
}

func TestUsersWhoMostlyContradictTheSiteAreFlaggedAndCountForNobody(t *testing.T) {
	for label := model.Ham; label <= model.Spam; label++ {
		s := newSite()
		next := s.sample(5000+int(label), "").Document
		before := s.judge(next).Score
		for n := range 90 {
			s.report(fmt.Sprint("user", n%3), label.Other(), s.sample(1000+2*n+int(label), ""))
		}
		if record := s.Get("user0").Record(); !record.Flagged() || s.judge(next).Score != before {
			t.Errorf("three users with the record %+v took a score from %v to %v", record, before, s.judge(next).Score)
		}
	}
}

func TestNoUserAddsMoreThanTwiceWhatTheOthersDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var others share
		for range random.IntN(5) {
			others = others.plus(shareOf(count{1 + random.Int64N(4), 30}, whole), 1)
		}
		lessons, _ := others.plus(shareOf(count{1 + random.Int64N(1000), 30}, whole), 1).borneOut()
		if lessons > 2*others.lessons/sixteenths {
			t.Fatalf("the others' %+v became %d lessons", others, lessons)
		}
	}
}

func TestASparseTableHoldsWhatAFullOneDoes(t *testing.T) {
	random, full, user := rand.New(rand.NewPCG(5, 6)), model.NewTable(), sparse{}
	slots := []model.Slot{0, model.Slots - 1}
	for len(slots) < 2000 {
		if s := model.Slot(random.IntN(model.Slots)); !slices.Contains(slots, s) {
			slots = append(slots, s)
		}
	}
	for range 40 {
		random.Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
		features, label, weight := slots[:random.IntN(300)], model.Label(random.IntN(2)), model.Weight(grain*(1+random.Int64N(200)))
		full.Add(features, label, weight)
		user = user.changed(features, label, weight, 1)
		got, want := make([]model.Counts, len(slots)), make([]model.Counts, len(slots))
		user.AddTo(got, slots)
		if full.Gather(want, slots); !slices.Equal(got, want) || user.totals != full.Totals() {
			t.Fatalf("they differ, with the totals %+v and %+v", user.totals, full.Totals())
		}
	}
}

func TestAddressesLeadToTheirUsers(t *testing.T) {
	s := newSite()
	m := s.cruise(0)
	for _, owner := range []string{ann, "carol", "dave", "u1042"} {
		s.report(owner, model.Spam, m)
	}
	s.report(bob, model.Ham, m)
	s.SetDirectory(NewDirectory([]model.Entry{
		Address{"sales@example.org", ann, true}.Entry(), Address{"team@example.org", ann, true}.Entry(), Address{"team@example.org", bob, true}.Entry(),
		Address{bob, ann, true}.Entry(), Address{"dave@example.org", "dave", false}.Entry(), Address{"erin@example.org", "u1042", false}.Entry(),
	}))
	for address, junked := range map[string]bool{
		"sales+x@example.org": true, "carol@example.net": true, "dave@example.org": true, "erin@example.org": true,
		"team@example.org": false, bob: false, "dave@example.net": false, "ann@example.net": false,
	} {
		if r := s.judge(m.Document, address); (r.Own > 0) != junked {
			t.Errorf("mail to %s gets %+v", address, r)
		}
	}
}

func TestReportsUnderALoginAndUnderItsAddressCountTogether(t *testing.T) {
	s := newSite()
	for n := range movesToDecide {
		s.report("ann", model.Spam, s.sample(1000+2*n, post(n)))
	}
	if owner := s.Resolve("Ann@example.org"); owner != "ann" {
		t.Errorf("the address stands for %q", owner)
	}
	s.report(ann, model.Spam, s.cruise(0))
	if !s.tags(s.sample(2000, post(9)).Document, ann) || s.judge(s.cruise(1).Document, ann).Own <= 0 || s.Resolve(ann) != ann {
		t.Error("one name's reports hide the other's")
	}
}

func TestReportsNeverWithholdMailFromAnAlias(t *testing.T) {
	s := newSite()
	for n := range 20 {
		s.report(ann, model.Spam, s.cruise(n))
	}
	s.SetDirectory(NewDirectory([]model.Entry{Address{"team@example.org", ann, true}.Entry()}))
	d := s.cruise(99).Document
	common, own := s.judge(d).Score, s.judge(d, ann).Score
	strict := policy.Thresholds{Tag: policy.At(common + (own-common)/10), Quarantine: policy.At(own - 0.1)}
	for address, want := range map[string]policy.Action{ann: policy.Quarantine, "team@example.org": policy.Tag} {
		if r := s.Judge(s.c, s.table, d, Audience{[]string{address}, strict}); strict.Action(r.Score) != want {
			t.Errorf("mail to %s gets %+v under %v", address, r, strict)
		}
	}
}

func TestAfterAnyReportsTheSumsEqualARebuild(t *testing.T) {
	s, random := newSite(), rand.New(rand.NewPCG(3, 4))
	read := func(digest model.Digest) (Message, error) { return s.sample(int(digest[0]), ""), nil }
	kept := map[string][]model.Report{}
	for step := range 600 {
		owner, n := fmt.Sprint("user", random.IntN(6)), random.IntN(60)
		l := model.Lesson{Identity: model.Identity{byte(n)}, Document: model.Digest{byte(n)}, Taught: int64(step)}
		l.Label, l.Weight = model.Label(random.IntN(2)), model.Weight(random.IntN(3000)>>random.IntN(10))
		kept[owner] = slices.DeleteFunc(kept[owner], func(r model.Report) bool { return r.Identity == l.Identity })
		if random.IntN(4) > 0 {
			kept[owner] = append(kept[owner], model.Report{Lesson: l, Overruled: random.IntN(20) == 0})
		}
		s.Set(owner, testenv.Must(s.Get(owner).Revise(kept[owner], read)))
	}
	rebuilt := &testSite{c: s.c, table: s.table}
	for owner, reports := range kept {
		body := testenv.Must(testenv.Must(new(User).Revise(reports, read)).Encode())
		rebuilt.Set(owner, testenv.Must(Decode(body)))
		body[random.IntN(len(body))]++
		if _, err := Decode(body); err == nil {
			t.Error("a damaged table was taken")
		}
	}
	if d := s.sample(7000, "").Document; !s.Equal(&rebuilt.Users) || s.judge(d) != rebuilt.judge(d) || len(s.pool.Load().wide) == 0 {
		t.Errorf("got %+v with %d wide cells, and after a rebuild %+v", s.judge(d), len(s.pool.Load().wide), rebuilt.judge(d))
	}
	for owner := range kept {
		s.Set(owner, new(User))
	}
	p := s.pool.Load()
	for k := range key(len(p.narrow)) {
		if p.load(k) != (share{}) || p.Totals() != (model.Totals{}) {
			t.Fatalf("without users the pool holds %+v and %+v", p.load(k), p.Totals())
		}
	}
}
