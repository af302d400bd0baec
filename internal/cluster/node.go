// Package cluster shares a learner's lessons and entries with other nodes
// through Redis, which is only a post box: it holds nothing that the nodes do
// not, and may lose anything at any time.
//
// State merges, so neither order nor repetition matters: of two states of one
// lesson, the one with the higher [model.Stamp] wins. It spreads in two ways.
// A node broadcasts each change on a bounded stream, which is quick but may be
// missed. It also publishes digests of all that it holds, and a node that sees
// other digests than its own pulls the difference.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"bayesmilter/internal/config"
	"bayesmilter/internal/hashset"
	"bayesmilter/internal/learner"
)

const (
	streamKey   = "bayesmilter:changes" // a stream of messages to all
	inboxPrefix = "bayesmilter:inbox:"  // and a node's ID: a stream of messages to it
	nodesKey    = "bayesmilter:nodes"   // a hash from ID to heartbeat

	retryPause = 250 * time.Millisecond
)

// A Node is one daemon's part in a cluster.
type Node struct {
	id, name string
	config   config.Cluster
	learner  *learner.Learner
	log      *slog.Logger
	redis    *redis.Client
	facts    *hashset.Set

	digests  digests
	changes  chan learner.Change // ours, to broadcast
	bulk     chan message        // broadcasts that take long to merge
	requests chan message
	replies  chan message

	mu       sync.Mutex
	peers    []peer
	problems map[string]string // by the task that has them
}

// New returns a node that notes the learner's changes from now on.
func New(cfg *config.Config, l *learner.Learner, log *slog.Logger) *Node {
	host, _ := os.Hostname()
	n := &Node{
		id: fmt.Sprintf("%016x", rand.Uint64()), name: host + " " + cmp.Or(cfg.Listen, "(reports only)"),
		config: cfg.Cluster, learner: l, log: log,
		changes: make(chan learner.Change, 4096), bulk: make(chan message, 2),
		requests: make(chan message, 64), replies: make(chan message, 16),
		problems: map[string]string{reaching: "connecting"},
	}
	l.Observe(func(c learner.Change) {
		n.digests.invalidate(c)
		if !c.Remote {
			offer(n.changes, c)
		}
	})
	return n
}

// offer drops what a busy task has no room for. The digests will show the gap.
func offer[T any](queue chan<- T, item T) {
	select {
	case queue <- item:
	default:
	}
}

// Run takes part in the cluster until ctx ends. It outlasts every failure.
func (n *Node) Run(ctx context.Context) {
	for n.redis == nil {
		var err error
		n.redis, err = connect(n.config)
		if n.report(ctx, "settings", err); err != nil && !pause(ctx, time.Second) {
			return
		}
	}
	n.redis.AddHook(refusalHook{n})
	var tasks sync.WaitGroup
	for _, task := range []func(context.Context){n.publish, n.receive, n.answer, n.reconcile, n.exchangeFacts} {
		tasks.Go(func() { task(ctx) })
	}
	<-ctx.Done()
	_ = n.redis.Close() // which ends the calls under way
	tasks.Wait()
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// reaching is the task whose failure means that Redis is out of reach.
const reaching = "reaching Redis"

// report records how a task last went, and logs only when it starts or stops failing.
func (n *Node) report(ctx context.Context, task string, err error) {
	if ctx.Err() != nil || errors.Is(err, learner.ErrOtherSettings) { // the heartbeats tell of that
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	before, failing := n.problems[task]
	if err == nil {
		if delete(n.problems, task); failing {
			n.log.Info("cluster: working", "task", task, "server", n.config.String())
		}
		return
	}
	if n.problems[task] = err.Error(); !failing || before == "connecting" {
		n.log.Warn("cluster: failing; mail is still filtered, and lessons are kept and shared later", "task", task, "error", err)
	}
}
