package state

import (
	"context"
	"flag"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"bayesmilter/internal/control"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

var rounds = flag.Int("rounds", 12, "how many times to kill the daemon")

// A ledger is what the daemon has acknowledged.
type ledger struct {
	mu     sync.Mutex
	next   int
	labels map[model.Key]model.Label
}

func (l *ledger) newMessage() (*mime.Document, model.Label) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.next++
	doc, _ := mime.Parse(strings.NewReader(testenv.Sample(l.next)), mime.Options{})
	return doc, model.Label(l.next % 2)
}

func (l *ledger) acknowledge(key model.Key, label model.Label) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.labels[key] = label
}

func (l *ledger) learn(ctx context.Context, client *control.Client) error {
	doc, label := l.newMessage()
	_, err := control.Call(ctx, client, (*site.Site).Learn, site.Teaching{Label: label, Document: doc, User: "user"})
	if err == nil {
		l.acknowledge(model.Key{Identity: doc.Identity, Owner: "user"}, label)
	}
	return err
}

func (l *ledger) train(ctx context.Context, client *control.Client) error {
	docs, labels := make([]*mime.Document, 10), make([]model.Label, 10)
	for i := range docs {
		docs[i], labels[i] = l.newMessage()
	}
	staged, err := control.Call(ctx, client, (*learner.Learner).Stage, docs)
	if err != nil {
		return err
	}
	for i := range staged {
		staged[i].Label = labels[i]
	}
	if _, err := control.Call(ctx, client, (*learner.Learner).Import, learner.Import{Messages: staged, Role: model.ByImport}); err != nil {
		return err
	}
	for _, s := range staged {
		l.acknowledge(model.Key{Identity: s.Identity}, s.Label)
	}
	return nil
}

// Every import, retrain and rollback ends by writing a snapshot, so the kills
// hit that too.
func TestKillLosesNoAcknowledgedLesson(t *testing.T) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	d, acknowledged := testenv.StartDaemon(t, ""), &ledger{labels: map[model.Key]model.Label{}}
	for round := range *rounds {
		client, err := control.Dial(control.SocketPath(d.StateDir))
		testenv.Check(t, err)
		// One whole piece of bulk work tells how long the next may take.
		began := time.Now()
		testenv.Check(t, acknowledged.train(ctx, client))
		lifetime := time.Duration(random.Int64N(int64(2 * time.Since(began))))

		rollsBack := round%3 == 2
		bulk := []func() error{
			func() error { return acknowledged.train(ctx, client) },
			func() error { _, err := control.Call(ctx, client, (*learner.Learner).Retrain, false); return err },
			func() error { _, err := control.Call(ctx, client, (*learner.Learner).Rollback, 0); return err },
		}[round%3]
		var workers sync.WaitGroup
		for _, work := range []func() error{bulk, func() error { time.Sleep(lifetime / 8); return acknowledged.learn(ctx, client) }} {
			workers.Go(func() {
				for err := work(); err == nil; {
					err = work()
				}
			})
		}
		time.Sleep(lifetime)
		d.Kill()
		workers.Wait()
		testenv.Check(t, client.Close())

		d.Start()
		d.Run("model", "verify")
		if rollsBack {
			d.Run("model", "restore", "--all")
		}
		acknowledged.wantAllIn(t, d.StateDir)
	}
}

func (l *ledger) wantAllIn(t *testing.T, dir string) {
	t.Helper()
	store, err := model.OpenToRead(dir)
	testenv.Check(t, err)
	defer store.Close()
	testenv.Check(t, store.View(func(v *model.View) error {
		for key, label := range l.labels {
			lesson, err := v.Lesson(key)
			if err != nil {
				return err
			}
			if lesson.State != model.Active || lesson.Label != label {
				t.Fatalf("an acknowledged %s lesson is now %+v", label, lesson)
			}
		}
		return nil
	}))
}
