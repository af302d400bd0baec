package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"bayesmilter/model"
)

// One request and its reply are under way at a time, and each is small, so a
// node can catch up on any number of lessons through a Redis of modest size.
const (
	heldPerRequest = 5000
	bytesPerReply  = 2 << 20
	replyPatience  = 5 * time.Second
	lookEvery      = 250 * time.Millisecond
)

// A lastPull is when we last took all that a node had, and its state then.
type lastPull struct {
	summary summary
	time    time.Time
}

// worthRepeating reports whether a node that still differs may have more for
// us. One that has not changed is mostly just behind. But we may since have got
// a lesson from elsewhere that it has forgotten, which its digests do not show.
func (l lastPull) worthRepeating(p peer) bool {
	return l.summary != p.summary || time.Since(l.time) > 30*time.Second
}

// reconcile merges bulk changes, and pulls from each node whose digests differ.
func (n *Node) reconcile(ctx context.Context) {
	pulled := map[string]lastPull{}
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		peers, _ := n.look(ctx) // publish reports a Redis that is out of reach
		maps.DeleteFunc(pulled, func(id string, _ lastPull) bool {
			return !slices.ContainsFunc(peers, func(p peer) bool { return p.id == id })
		})
		rand.Shuffle(len(peers), func(i, j int) { peers[i], peers[j] = peers[j], peers[i] })
		due := slices.IndexFunc(peers, func(p peer) bool {
			return p.differs == "" && !p.silent() && len(p.unequalSince) > 0 && pulled[p.id].worthRepeating(p)
		})
		if due >= 0 && len(n.bulk) == 0 {
			p := peers[due]
			err := n.pull(ctx, p)
			if n.report(ctx, "catching up", err); err == nil {
				pulled[p.id] = lastPull{p.summary, time.Now()}
				continue
			}
			pause(ctx, time.Second)
		} else if due < 0 {
			n.report(ctx, "catching up", nil)
		}
		select {
		case <-ctx.Done():
			return
		case m := <-n.bulk:
			n.report(ctx, "taking a change", n.mergeBulk(ctx, m))
		case <-ticker.C:
		}
	}
}

// mergeBulk takes new weights all at once or, if they come with lessons that we
// have never seen, leaves them all to a pull.
func (n *Node) mergeBulk(ctx context.Context, m message) error {
	newer, lacking, err := n.learner.Newer(m.Lessons)
	if err != nil || lacking > 0 {
		return err
	}
	return n.learner.Merge(ctx, m.Settings, newer)
}

// pull fetches all that a node has and we lack, and then merges it at once.
func (n *Node) pull(ctx context.Context, p peer) error {
	if err := n.learner.Writable(); err != nil {
		return err
	}
	var lessons []model.Lesson
	for wanted := slices.Sorted(maps.Keys(p.unequalSince)); len(wanted) > 0; {
		m, err := n.ask(ctx, p, wanted)
		if err == nil {
			err = n.stage(m)
		}
		if err != nil {
			// What did come is kept, so that a poor link still makes headway.
			return errors.Join(fmt.Errorf("from %s: %w", p.Name, err), n.learner.Merge(ctx, p.Settings, lessons))
		}
		lessons = append(lessons, m.Lessons...)
		wanted = wanted[min(max(len(m.Buckets), 1), len(wanted)):]
	}
	return n.learner.Merge(ctx, p.Settings, lessons)
}

// requestFor returns a request for as many of the wanted buckets as fit.
func (n *Node) requestFor(wanted []int) (message, error) {
	q := message{Kind: request, Request: rand.Int64()}
	err := n.learner.View(func(v *model.View) error {
		for _, bucket := range wanted {
			if len(q.Held) >= heldPerRequest {
				break
			}
			if q.Buckets = append(q.Buckets, bucket); bucket == entryBucket {
				continue
			}
			lessons, err := lessonsIn(v, bucket)
			if err != nil {
				return err
			}
			for _, l := range lessons {
				q.Held = append(q.Held, holding{l.Key(), l.Document, l.Stamp})
			}
		}
		return nil
	})
	return q, err
}

// ask asks for the first of the wanted buckets, and waits for the reply.
func (n *Node) ask(ctx context.Context, p peer, wanted []int) (message, error) {
	q, err := n.requestFor(wanted)
	if err == nil {
		err = n.send(ctx, p.id, q)
	}
	for timeout := time.After(replyPatience); err == nil; {
		select {
		case m := <-n.replies:
			if m.Request == q.Request {
				return m, nil
			}
		case <-timeout:
			err = errors.New("no reply: see `status` on that host")
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return message{}, err
}

// answer replies to other nodes' requests.
func (n *Node) answer(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case q := <-n.requests:
			m := message{Kind: reply, Request: q.Request}
			err := n.learner.View(func(v *model.View) error { return fillReply(v, &m, q) })
			if n.report(ctx, "answering", err); err == nil {
				_ = n.send(ctx, q.From, m) // the asker tries again
			}
		}
	}
}

// fillReply adds what is newer here, for as many whole buckets as fit.
func fillReply(v *model.View, m *message, q message) (err error) {
	held := make(map[model.Key]holding, len(q.Held))
	for _, h := range q.Held {
		held[h.Key] = h
	}
	size := 0
	for _, bucket := range q.Buckets {
		if size >= bytesPerReply {
			break
		}
		if m.Buckets = append(m.Buckets, bucket); bucket == entryBucket {
			if m.Entries, err = v.Entries(); err != nil {
				return err
			}
			continue
		}
		lessons, err := lessonsIn(v, bucket)
		if err != nil {
			return err
		}
		for _, l := range lessons {
			theirs := held[l.Key()]
			if l.Stamp.Compare(theirs.Stamp) <= 0 {
				continue
			}
			const bytesPerLesson = 128
			m.Lessons, size = append(m.Lessons, l), size+bytesPerLesson
			if l.State != model.Forgotten && l.Document != theirs.Document {
				body, err := v.Document(l.Document)
				if errors.Is(err, model.ErrNoDocument) {
					continue // it is damaged, and the asker passes over a lesson without its document
				} else if err != nil {
					return err
				}
				m.Documents, size = append(m.Documents, body), size+len(body)
			}
		}
	}
	return nil
}
