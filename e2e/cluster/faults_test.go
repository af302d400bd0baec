package cluster

import (
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"bayesmilter/internal/cluster"
	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

func (n node) wantMailFiltered() {
	n.t.Helper()
	result, err := milterclient.Send(n.Address, testenv.Patience, milterclient.Envelope{}, milterclient.NewMail([]byte(testenv.Sample(1))))
	if err != nil || result.Header("X-Spam-Score") == "" {
		n.t.Errorf("mail is not filtered: %+v, %v", result, err)
	}
}

func TestKilledNodeLosesNoAcknowledgedLesson(t *testing.T) {
	_, nodes := startCluster(t, 3)
	var acknowledged []int
	var teacher sync.WaitGroup
	teacher.Go(func() {
		for i := 1000; nodes[0].report(i) == nil; i++ {
			acknowledged = append(acknowledged, i)
		}
	})
	nodes[1].reportAll(0, 20)
	nodes[0].Kill()
	teacher.Wait()
	nodes[2].reportAll(20, 40)
	nodes[1].waitForStatus("a silent node that lags", func(s cluster.NodeStatus) bool { return s.Silent > 0 && s.Lag > 0 })
	nodes[0].Pipe(testenv.Sample(40), "learn", "ham") // with its daemon down
	nodes[0].Start()

	agreed := converge(t, nodes...)
	for i := range 41 {
		acknowledged = append(acknowledged, i)
	}
	for _, i := range acknowledged {
		if agreed.lesson(i).State != model.Active {
			t.Errorf("lesson %d is missing", i)
		}
	}
	testenv.Eventually(t, "the restarted node to be listed once", func() bool { return len(nodes[1].status().Cluster.Nodes) == 3 })
}

func TestRedisComesBackEmpty(t *testing.T) {
	server, nodes := startCluster(t, 3)
	nodes[0].reportAll(0, 10)
	converge(t, nodes...)

	server.Signal(syscall.SIGSTOP) // first it hangs, then it dies
	nodes[0].reportAll(10, 20)
	nodes[0].wantMailFiltered()
	server.Kill()
	nodes[1].WaitLog("cluster: failing")
	nodes[1].reportAll(20, 30)
	nodes[2].Pipe(testenv.Sample(0), "forget")
	nodes[2].Run("lists", "add", "block", "example.net")
	nodes[1].wantMailFiltered()
	if status := nodes[1].Run("status"); !strings.Contains(status, "reaching Redis") {
		t.Errorf("the status is:\n%s", status)
	}

	server.Start()
	wantCount(t, 29, append(nodes, startNode(t, joining(server.Address)))...)
}

func TestNodeCutOffWhileTheStreamIsTrimmed(t *testing.T) {
	server, nodes := startCluster(t, 2)
	line := newCable(t, server.Address)
	absent := startNode(t, joining(line.address))
	nodes[0].reportAll(0, 10)
	converge(t, nodes[0], nodes[1], absent)

	line.setCut(true)
	nodes[0].Pipe(testenv.Sample(0), "forget")
	nodes[0].Pipe(testenv.Sample(1), "learn", "spam")
	const many = 1100
	nodes[1].reportAll(10, many)
	// What the absent node does is later, and yet undoes neither.
	absent.Pipe(testenv.Sample(1), "learn", "ham", "--user", "user")
	absent.reportAll(many, many+10)
	absent.Run("model", "retrain")
	absent.wantMailFiltered()
	converge(t, nodes...)
	client := redis.NewClient(&redis.Options{Addr: server.Address})
	defer client.Close()
	if length := testenv.Must(client.XLen(t.Context(), "bayesmilter:changes").Result()); length == 0 || length > 1000 {
		t.Errorf("the stream has %d entries", length)
	}

	line.setCut(false)
	wantCount(t, many+10, append(nodes, absent)...)
	if agreed := absent.holdings(); agreed.lesson(0).State != model.Forgotten || agreed.lesson(1).Label != model.Spam {
		t.Errorf("an administrator's word was undone: %+v, %+v", agreed.lesson(0), agreed.lesson(1))
	}
}
