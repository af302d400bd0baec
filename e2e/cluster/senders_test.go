package cluster

import (
	"strings"
	"testing"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
)

// write sends a message of a user who has logged in through a node.
func (n node) write(id string) {
	envelope := milterclient.Envelope{Login: "ann", From: "ann@example.net", To: []string{"dana@example.org"}}
	mail := milterclient.NewMail([]byte("From: ann@example.net\nMessage-ID: <" + id + "@example.net>\n\nHello.\n"))
	testenv.Must(milterclient.Send(n.Address, testenv.Patience, envelope, mail))
}

func (n node) awaitReplies(ids ...string) {
	for _, id := range ids {
		testenv.Eventually(n.t, "a node to know of the message "+id, func() bool {
			return strings.Contains(n.Pipe("From: dana@example.org\nIn-Reply-To: <"+id+"@example.net>\n\nHello.\n", "explain", "--json"), `"reply"`)
		})
	}
}

func TestEveryNodeKnowsWhatAnyHasSent(t *testing.T) {
	t.Parallel()
	redis, nodes := startCluster(t, 2)
	nodes[0].write("first")
	nodes[1].awaitReplies("first")

	// A host that has been on its own has hashes under a key of its own.
	late := startNode(t, "")
	late.write("alone")
	late.Stop()
	late.Configure(joining(redis.Address))
	late.Start()
	late.awaitReplies("first", "alone")

	redis.Stop()
	nodes[1].write("outage")
	redis.Start()
	for _, n := range append(nodes, late) {
		n.awaitReplies("first", "alone", "outage")
	}
}
