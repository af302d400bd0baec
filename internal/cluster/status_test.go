package cluster

import "testing"

func TestHostsAreThoseThatAChangeReaches(t *testing.T) {
	s := Status{Nodes: []NodeStatus{{Name: "mx1", Self: true}, {Name: "mx2"}, {Name: "mx2", Silent: 6}, {Name: "mx3", Differs: "another format"}}}
	if got := s.Hosts(); got != 2 {
		t.Errorf("%d hosts, want 2", got)
	}
}
