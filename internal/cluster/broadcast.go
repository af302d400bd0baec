package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"bayesmilter/internal/learner"
	"bayesmilter/model"
)

// publish broadcasts our changes, and a heartbeat at least every beatEvery.
func (n *Node) publish(ctx context.Context) {
	beat := time.NewTicker(beatEvery)
	defer beat.Stop()
	for err := n.heartbeat(ctx, nil); ; {
		n.report(ctx, reaching, err)
		select {
		case <-ctx.Done():
			return
		case <-beat.C:
			if err = n.heartbeat(ctx, nil); err == nil {
				_, err = n.look(ctx) // for the status, while reconcile is busy
			}
		case c := <-n.changes:
			if err != nil {
				continue // once Redis is back, the others pull what they have missed
			}
			if c.Bulk {
				// Those who lack its documents pull them, and need our digests for that.
				err = n.heartbeat(ctx, &message{Kind: bulk, Lessons: c.Lessons})
			} else {
				err = n.broadcast(ctx, c)
			}
		}
	}
}

func (n *Node) broadcast(ctx context.Context, c learner.Change) error {
	m, err := n.messageOf(c)
	if err == nil {
		_, err = n.redis.Pipelined(ctx, func(pipe redis.Pipeliner) error { return n.post(ctx, pipe, streamKey, m) })
	}
	return err
}

// messageOf returns a change with the documents that it needs.
func (n *Node) messageOf(c learner.Change) (message, error) {
	m := message{Kind: change, Lessons: c.Lessons, Entries: c.Entries}
	err := n.learner.View(func(v *model.View) error {
		for _, lesson := range c.Lessons {
			if lesson.State == model.Forgotten {
				continue
			}
			body, err := v.Document(lesson.Document)
			if err == nil {
				m.Documents = append(m.Documents, body)
			} else if !errors.Is(err, model.ErrNoDocument) { // else it has been forgotten since
				return err
			}
		}
		return nil
	})
	return m, err
}

// receive reads the common stream and our inbox, each by itself: a Redis in
// cluster mode takes no command on both. It merges small changes, and leaves slow
// work to other tasks so that they do not wait.
func (n *Node) receive(ctx context.Context) {
	var inbox sync.WaitGroup
	defer inbox.Wait()
	inbox.Go(func() { n.readInbox(ctx) })
	for position := ""; ctx.Err() == nil; {
		var err error
		if position == "" { // whatever came earlier is left to the digests
			var now time.Time
			now, err = n.redis.Time(ctx).Result()
			position = streamID(now.Add(-time.Millisecond))
		} else {
			err = n.read(ctx, streamKey, position, func(id string) error { position = id; return nil })
		}
		if err != nil {
			position = "" // a new server may have another clock; publish reports the failure
			pause(ctx, retryPause)
		}
	}
}

func (n *Node) readInbox(ctx context.Context) {
	inbox := inboxPrefix + n.id
	for ctx.Err() == nil {
		if n.read(ctx, inbox, "0", func(id string) error { return n.redis.XDel(ctx, inbox, id).Err() }) != nil {
			pause(ctx, retryPause)
		}
	}
}

// read takes the next entries of a stream, calling seen before each.
func (n *Node) read(ctx context.Context, key, after string, seen func(id string) error) error {
	streams, err := n.redis.XRead(ctx, &redis.XReadArgs{Streams: []string{key, after}, Count: 16, Block: time.Second}).Result()
	if errors.Is(err, redis.Nil) {
		return nil
	}
	for _, stream := range streams {
		for _, entry := range stream.Messages {
			if err := seen(entry.ID); err != nil {
				return err
			}
			n.report(ctx, "taking a change", n.take(ctx, entry))
		}
	}
	return err
}

func (n *Node) take(ctx context.Context, entry redis.XMessage) error {
	m, ok, err := n.open(entry)
	switch {
	case !ok:
		return err
	case m.Kind == request:
		offer(n.requests, m)
	case m.Kind == reply:
		offer(n.replies, m)
	case m.Kind == bulk || len(m.Lessons) > learner.FewLessons:
		offer(n.bulk, m)
	default:
		if err := n.stage(m); err != nil {
			return err
		}
		return n.learner.Merge(ctx, m.Settings, m.Lessons)
	}
	return nil
}

// stage stores a message's documents and merges its entries.
func (n *Node) stage(m message) error {
	const atOnce = 200 // so that a user's report never waits long
	for batch := range slices.Chunk(m.Documents, atOnce) {
		if err := n.learner.StageEncoded(batch); err != nil {
			return err
		}
	}
	return n.learner.MergeEntries(m.Entries)
}
