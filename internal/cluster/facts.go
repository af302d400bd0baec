package cluster

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/redis/go-redis/v9"

	"bayesmilter/internal/hashset"
)

const (
	// factsKey is a stream of batches of hashes. It is apart from the lessons'
	// stream, so a release that knows nothing of it never sees it.
	factsKey = "bayesmilter:senders"
	factsAge = time.Minute

	factsEvery    = 250 * time.Millisecond
	exchangeEvery = 6 * time.Hour
)

// ShareFacts keeps a set equal to those of the other nodes. Call it before [Node.Run].
func (n *Node) ShareFacts(set *hashset.Set) { n.facts = set }

// exchangeFacts posts the set's changes and merges the other nodes'. Whenever it
// may have missed some, it posts its whole set and asks for theirs.
func (n *Node) exchangeFacts(ctx context.Context) {
	for n.facts != nil && ctx.Err() == nil {
		if err := n.followFacts(ctx); err != nil {
			n.mu.Lock()
			_, unreachable := n.problems[reaching]
			n.mu.Unlock()
			if !unreachable { // else that is said already
				n.report(ctx, sharingFacts, err)
			}
			pause(ctx, time.Second)
		}
	}
}

const sharingFacts = "sharing correspondents"

// followFacts returns after an error, or when the next full exchange is due.
func (n *Node) followFacts(ctx context.Context) error {
	n.facts.Changes() // from here on they are collected, and the whole set has the earlier ones
	position, err := n.postFact(ctx, "ask", nil)
	if err != nil {
		return err
	}
	asked, due := true, time.Now().Add(exchangeEvery)
	for time.Now().Before(due) {
		if err := n.postFacts(ctx, n.facts.Changes()); err != nil {
			return err
		}
		if asked {
			if err := n.postFacts(ctx, n.facts.All()); err != nil {
				return err
			}
		}
		read := time.Now()
		if position, asked, err = n.readFacts(ctx, position); err != nil {
			return err
		}
		n.report(ctx, sharingFacts, nil)
		if time.Since(read) > factsAge/2 {
			break // we were held up, and entries may have expired unread
		}
	}
	return nil
}

func (n *Node) postFacts(ctx context.Context, batches iter.Seq[[]byte]) error {
	for batch := range batches {
		if _, err := n.postFact(ctx, "batch", batch); err != nil {
			return err
		}
	}
	return nil
}

// postFact adds an entry, drops the old ones, and returns the new one's ID.
func (n *Node) postFact(ctx context.Context, field string, value []byte) (string, error) {
	now, err := n.redis.Time(ctx).Result()
	if err != nil {
		return "", err
	}
	var added *redis.StringCmd
	_, err = n.redis.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		added = pipe.XAdd(ctx, &redis.XAddArgs{Stream: factsKey, MinID: streamID(now.Add(-factsAge)), Values: []any{"from", n.id, field, value}})
		pipe.Expire(ctx, factsKey, factsAge)
		return nil
	})
	return added.Val(), err
}

// readFacts merges the entries after a position, and reports whether a node asks for the whole set.
func (n *Node) readFacts(ctx context.Context, position string) (next string, asked bool, _ error) {
	streams, err := n.redis.XRead(ctx, &redis.XReadArgs{Streams: []string{factsKey, position}, Count: 16, Block: factsEvery}).Result()
	if errors.Is(err, redis.Nil) {
		return position, false, nil
	}
	for _, stream := range streams {
		for _, entry := range stream.Messages {
			if position = entry.ID; entry.Values["from"] == n.id {
				continue
			}
			if batch, ok := entry.Values["batch"].(string); ok {
				n.report(ctx, "taking correspondents", n.facts.Merge([]byte(batch)))
			}
			asked = asked || entry.Values["ask"] != nil
		}
	}
	return position, asked, err
}
