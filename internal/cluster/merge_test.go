package cluster

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"bayesmilter/classify"
	"bayesmilter/internal/config"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A host is a node whose messages the test carries, in place of Redis.
type host struct {
	*Node
	t *testing.T
}

func newHost(t *testing.T) host { return hostIn(t, t.TempDir()) }

func hostIn(t *testing.T, dir string) host {
	log := slog.New(slog.DiscardHandler)
	options := learner.Options{Features: classify.DefaultSettings(), Tag: 5, MaxLessons: 1e5, MaxBytes: 1e9}
	l := testenv.Must(learner.Open(t.Context(), testenv.Must(model.Open(dir)), options, log))
	t.Cleanup(func() { _ = l.Close() })
	return host{New(new(config.Config), l, log), t}
}

func sample(n int) *mime.Document {
	return testenv.Must(mime.Parse(strings.NewReader(testenv.Sample(n)), mime.Options{}))
}

// teach gives a report or, if user is "", a correction.
func (h host) teach(user string, label model.Label, n int) {
	teacher := model.Teacher{Role: model.ByAdmin}
	if user != "" {
		teacher = model.Teacher{Role: model.ByUser, User: user}
	}
	testenv.Must(h.learner.Learn(teacher, label, sample(n)))
}

func (h host) forget(n int) {
	testenv.Must(h.learner.Forget(h.t.Context(), learner.Forgetting{Identity: sample(n).Identity}))
}

func (h host) summary() *summary { return new(testenv.Must(h.digests.current(h.learner))) }

// entryOf returns a message as the stream carries it.
func (h host) entryOf(m message) redis.XMessage {
	var body bytes.Buffer
	m.From, m.Settings = h.id, h.learner.Live().Settings()
	testenv.Check(h.t, gob.NewEncoder(&body).Encode(m))
	return redis.XMessage{Values: map[string]any{"format": strconv.Itoa(format), "from": m.From, "settings": m.Settings, "body": body.String()}}
}

// broadcasts returns the single changes that the host has made since the last call.
func (h host) broadcasts() (entries []redis.XMessage) {
	for len(h.changes) > 0 {
		if c := <-h.changes; !c.Bulk {
			entries = append(entries, h.entryOf(testenv.Must(h.messageOf(c))))
		}
	}
	return entries
}

// pullFrom takes what differs, and returns the reply that brought it.
func (h host) pullFrom(other host) message {
	q, m := testenv.Must(h.requestFor(h.summary().differing(other.summary()))), message{Kind: reply}
	testenv.Check(h.t, other.learner.View(func(v *model.View) error { return fillReply(v, &m, q) }))
	testenv.Check(h.t, h.stage(m))
	testenv.Check(h.t, h.learner.Merge(h.t.Context(), other.learner.Live().Settings(), m.Lessons))
	return m
}

func (h host) wantSameAs(other host) {
	h.t.Helper()
	ours, theirs := h.learner.Live(), other.learner.Live()
	if differing := h.summary().differing(other.summary()); len(differing) > 0 || !ours.Table.Equal(theirs.Table) || !ours.Users.Equal(theirs.Users) {
		h.t.Fatalf("%d buckets differ, with %v and %v lessons", len(differing), ours.Lessons(), theirs.Lessons())
	}
}

func TestAPullBringsOnlyWhatIsNewer(t *testing.T) {
	a, b := newHost(t), newHost(t)
	for n := range 20 {
		a.teach("ann", model.Spam, n)
	}
	b.pullFrom(a)
	a.teach("ann", model.Ham, 0) // whose text the other has
	a.teach("bob", model.Spam, 20)
	a.forget(1)
	m := b.pullFrom(a)
	if b.wantSameAs(a); len(m.Lessons) != 4 || len(m.Documents) != 1 {
		t.Errorf("got %d lessons and %d documents", len(m.Lessons), len(m.Documents))
	}
}

func TestTwoUsersWhoDisagreeOnTwoHostsAreBothKept(t *testing.T) {
	a, b := newHost(t), newHost(t)
	a.teach("ann", model.Spam, 0)
	b.teach("bob", model.Ham, 0)
	a.pullFrom(b)
	b.pullFrom(a)
	if b.wantSameAs(a); a.learner.Live().Lessons() != [2]int64{1, 1} {
		t.Errorf("got %v lessons", a.learner.Live().Lessons())
	}
}

func TestHostsAgreeHoweverBroadcastsAreLostRepeatedOrReordered(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			hosts, random := []host{newHost(t), newHost(t), newHost(t)}, rand.New(rand.NewPCG(seed, 0))
			var stream []redis.XMessage
			for range 150 {
				h, n, user := hosts[random.IntN(3)], random.IntN(6), []string{"", "ann", "bob"}[random.IntN(3)]
				switch kind := random.IntN(20); {
				case kind == 0:
					testenv.Must(h.learner.ForgetUser(t.Context(), "ann"))
				case kind == 1:
					testenv.Must(h.learner.Bar(t.Context(), learner.Barring{Name: "bob", Barred: n%2 == 0}))
				case kind < 4:
					h.forget(n)
				case kind < 12 && len(stream) > 0:
					testenv.Check(t, h.take(t.Context(), stream[max(0, len(stream)-1-random.IntN(8))]))
				default:
					h.teach(user, model.Label(random.IntN(2)), n)
				}
				stream = append(stream, h.broadcasts()...)
			}
			for i := range 18 { // each from each, three times
				hosts[i%3].pullFrom(hosts[(i+1+i/3%2)%3])
			}
			hosts[1].wantSameAs(hosts[0])
			hosts[2].wantSameAs(hosts[0])
		})
	}
}

// The files in testdata/format1 were posted by the release before format 2.
func TestAHostOfFormat1IsNamedAndItsChangesWaitForItsUpgrade(t *testing.T) {
	h, old := newHost(t), peer{id: "old"}
	testenv.Check(t, json.Unmarshal([]byte(testenv.Gunzip("testdata/format1/heartbeat.json.gz")), &old.heartbeat))
	if h.compare(&old, h.summary()); old.Lessons != 12 || !strings.Contains(old.differs, "upgrade") {
		t.Errorf("it has %d lessons, and differs in that %q", old.Lessons, old.differs)
	}
	body := string(testenv.Must(os.ReadFile("testdata/format1/change.gob")))
	err := h.take(t.Context(), redis.XMessage{Values: map[string]any{"format": "1", "from": old.id, "settings": old.Settings, "body": body}})
	if head := h.learner.Head(); err != nil || !head.Empty() {
		t.Errorf("its change gave %v and the head %+v", err, head)
	}
}

// upgraded returns a host that starts from a file of format 1.
func upgraded(t *testing.T, name string) host {
	dir := t.TempDir()
	testenv.WriteFile(t, filepath.Join(dir, model.LessonsFile), testenv.Gunzip("testdata/format1/"+name+".db.gz"))
	return hostIn(t, dir)
}

// In shared.db, samples 0 to 5 were trained, Ann reported 10 and 12, and bob 11
// and 13. later.db is the same host after it forgot 0 and 10, took corrections
// of 1 and 15, and reports of 11 by bob and of 14 by carl.
func TestWhatHostsLearnWhileOnlyOneIsUpgradedMergesAfterwards(t *testing.T) {
	for _, firstToPull := range []int{0, 1} {
		early := upgraded(t, "shared")
		early.forget(2)
		early.forget(12)
		early.teach("", model.Spam, 4)
		early.teach("bob", model.Ham, 13)
		early.teach("ann", model.Ham, 16)
		hosts := []host{early, upgraded(t, "later")}
		for i := firstToPull; i < firstToPull+4; i++ {
			hosts[i%2].pullFrom(hosts[1-i%2])
		}
		hosts[1].wantSameAs(early)
		var got []string
		for n := range 17 {
			for _, l := range testenv.Must(early.learner.LessonsOn(t.Context(), sample(n).Identity)) {
				got = append(got, strings.TrimSpace(fmt.Sprint(n, " ", l.Label, " ", l.Owner)))
			}
		}
		const want = "1 ham, 3 spam, 4 spam, 5 spam, 11 ham bob, 13 ham bob, 14 ham carl, 15 spam, 16 ham ann"
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("the lessons are %s, want %s", got, want)
		}
	}
}
