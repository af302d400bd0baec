package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bayesmilter/model"
)

// Status is the cluster as one node sees it.
type Status struct {
	Server    string       `json:"server"` // without its password
	Connected bool         `json:"connected"`
	Problem   string       `json:"problem,omitempty"`
	Nodes     []NodeStatus `json:"nodes"` // this one first
}

// NodeStatus is one node as last heard of.
type NodeStatus struct {
	Name    string `json:"name"`
	Self    bool   `json:"self,omitempty"`
	Lessons int64  `json:"lessons"`

	// InStep says that it holds the same as this node. Otherwise Lag is the
	// age in seconds of the oldest difference.
	InStep bool    `json:"in_step"`
	Lag    float64 `json:"lag_seconds"`

	Silent  float64 `json:"silent_seconds,omitempty"` // since its last heartbeat, once that is overdue
	Differs string  `json:"differs,omitempty"`        // why nothing is shared with it
}

// Status returns what the node knows, without asking Redis.
func (n *Node) Status() Status {
	lessons := n.learner.Live().Lessons()
	s := Status{
		Server: n.config.String(),
		Nodes:  []NodeStatus{{Name: n.name, Self: true, Lessons: lessons[model.Ham] + lessons[model.Spam], InStep: true}},
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	_, failing := n.problems[reaching]
	s.Connected = !failing
	// The other tasks fail too when Redis refuses a command or is out of reach.
	tasks := slices.Sorted(maps.Keys(n.problems))
	refusals := slices.DeleteFunc(slices.Clone(tasks), func(task string) bool { return !strings.HasPrefix(task, refused) })
	for _, task := range slices.Concat([]string{"settings"}, refusals, []string{reaching}, tasks) {
		if problem, ok := n.problems[task]; ok {
			s.Problem = task + ": " + problem
			break
		}
	}
	for _, p := range n.peers {
		node := NodeStatus{Name: p.Name, Lessons: p.Lessons, InStep: len(p.unequalSince) == 0 && p.differs == "", Differs: p.differs}
		for _, since := range p.unequalSince {
			node.Lag = max(node.Lag, time.Since(since).Seconds())
		}
		if p.silent() {
			node.Silent, node.InStep = time.Since(p.heard).Seconds(), node.InStep && s.Connected
		}
		s.Nodes = append(s.Nodes, node)
	}
	return s
}

// Hosts counts the nodes that a change here reaches. One that has just restarted
// may be listed twice.
func (s Status) Hosts() int {
	names := map[string]bool{}
	for _, node := range s.Nodes {
		if node.Differs == "" {
			names[node.Name] = true
		}
	}
	return len(names)
}

// Condition says in a few words how the node is doing.
func (s NodeStatus) Condition() string {
	seconds := func(s float64) time.Duration { return time.Duration(s) * time.Second }
	switch {
	case s.Self:
		return "this node"
	case s.Silent > 0:
		return fmt.Sprintf("not heard from for %v", seconds(s.Silent))
	case s.Differs != "":
		return "NOT SHARING: " + s.Differs
	case s.InStep:
		return "in step"
	}
	return fmt.Sprintf("lag %v", seconds(s.Lag))
}
