package cluster

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"bayesmilter/model"
)

const (
	beatEvery   = 500 * time.Millisecond
	silentAfter = 5 * time.Second
	goneAfter   = 7 * 24 * time.Hour // when a silent node leaves the list
)

// A heartbeat is what a node says of itself. It is JSON, and its fields keep
// their meaning in every format, so that nodes can at least tell that they differ.
type heartbeat struct {
	Name     string    `json:"name"`
	Format   int       `json:"format"`
	Settings string    `json:"settings"`
	Time     time.Time `json:"time"` // by Redis's clock, which all nodes share
	Lessons  int64     `json:"lessons"`
	Summary  []byte    `json:"summary"`
}

// A peer is another node as we last saw it.
type peer struct {
	heartbeat
	id      string
	heard   time.Time // by our clock
	differs string    // why we cannot share with it, if we cannot

	summary      summary
	unequalSince map[int]time.Time // for each bucket that differs from ours
}

// heartbeat publishes our state, and with it a broadcast if there is one.
func (n *Node) heartbeat(ctx context.Context, with *message) error {
	ours, err := n.digests.current(n.learner)
	if err != nil {
		return err
	}
	live := n.learner.Live()
	lessons := live.Lessons()
	beat := heartbeat{Name: n.name, Format: format, Settings: live.Settings(), Lessons: lessons[model.Ham] + lessons[model.Spam]}
	if beat.Summary, err = binary.Append(nil, binary.BigEndian, ours[:]); err != nil {
		return err
	}
	if beat.Time, err = n.redis.Time(ctx).Result(); err != nil {
		return err
	}
	encoded, err := json.Marshal(beat)
	if err != nil {
		return err
	}
	_, err = n.redis.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.HSet(ctx, nodesKey, n.id, encoded)
		pipe.XTrimMinID(ctx, streamKey, streamID(beat.Time.Add(-streamAge)))
		if with != nil {
			return n.post(ctx, pipe, streamKey, *with)
		}
		return nil
	})
	return err
}

// look reads the other nodes' heartbeats, and compares their digests with ours.
func (n *Node) look(ctx context.Context) ([]peer, error) {
	var beats *redis.MapStringStringCmd
	var now *redis.TimeCmd
	if _, err := n.redis.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		beats, now = pipe.HGetAll(ctx, nodesKey), pipe.Time(ctx)
		return nil
	}); err != nil {
		return nil, err
	}
	var all []peer
	for id, encoded := range beats.Val() {
		if p := (peer{id: id}); json.Unmarshal([]byte(encoded), &p.heartbeat) == nil {
			p.heard = time.Now().Add(p.Time.Sub(now.Val()))
			all = append(all, p)
		}
	}
	slices.SortFunc(all, func(a, b peer) int { return cmp.Or(cmp.Compare(a.Name, b.Name), b.Time.Compare(a.Time)) })

	ours, err := n.digests.current(n.learner)
	if err != nil {
		return nil, err
	}
	var peers []peer
	for i, p := range all {
		// A node gets a new ID at each start, and the old one falls silent.
		restarted := i > 0 && all[i-1].Name == p.Name
		if restarted && p.silent() || time.Since(p.heard) > goneAfter {
			n.redis.HDel(ctx, nodesKey, p.id) // or else next time
		} else if p.id != n.id && (!restarted || time.Since(p.heard) < 2*beatEvery) {
			n.compare(&p, &ours)
			peers = append(peers, p)
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.peers = slices.Clone(peers)
	return peers, nil
}

func (p *peer) silent() bool { return time.Since(p.heard) > silentAfter }

func (n *Node) compare(p *peer, ours *summary) {
	var before peer
	n.mu.Lock()
	if i := slices.IndexFunc(n.peers, func(q peer) bool { return q.id == p.id }); i >= 0 {
		before = n.peers[i]
	}
	n.mu.Unlock()

	if _, err := binary.Decode(p.Summary, binary.BigEndian, p.summary[:]); p.Format != format || err != nil {
		p.differs = "it runs a release with another format; each host keeps its lessons, and they merge once all are upgraded"
	} else if p.Settings != n.learner.Live().Settings() {
		p.differs = "it has other [features] settings, or a release that reads mail differently"
	}
	if p.differs != "" && p.differs != before.differs && !p.silent() {
		n.log.Warn("cluster: nothing is shared with a node that differs", "node", p.Name, "cause", p.differs)
	}
	p.unequalSince = map[int]time.Time{}
	for _, bucket := range ours.differing(&p.summary) {
		p.unequalSince[bucket] = cmp.Or(before.unequalSince[bucket], time.Now())
	}
}
