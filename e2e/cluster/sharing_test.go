package cluster

import (
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"bayesmilter/internal/cluster"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

func TestConcurrentLearningGivesEqualModels(t *testing.T) {
	_, nodes := startCluster(t, 3)
	var teachers sync.WaitGroup
	for i, n := range nodes {
		teachers.Go(func() {
			for j := range 20 {
				n.reportAll(100*(i+1)+j, 100*(i+1)+j+1)
				// All of them label this one at the same moment, and not alike.
				testenv.Must(do(n, (*site.Site).Learn, site.Teaching{Label: model.Label(i % 2), Document: sample(j)}))
			}
		})
	}
	teachers.Wait()
	wantCount(t, 80, nodes...)

	nodes[1].Pipe(testenv.Sample(100), "learn", "spam")
	nodes[2].Pipe(testenv.Sample(101), "forget")
	nodes[0].Run("lists", "add", "block", "example.net")
	agreed := converge(t, nodes...)
	if agreed.lesson(100).Label != model.Spam || agreed.lesson(101).State != model.Forgotten {
		t.Error("a flip or a forget was lost")
	}
	if lists := nodes[2].Run("lists"); !strings.Contains(lists, "example.net") {
		t.Errorf("another node's lists are:\n%s", lists)
	}
	testenv.Eventually(t, "status to show three nodes in step", func() bool {
		return strings.Count(nodes[0].Run("status"), "80 lessons, in step") == 2
	})
}

func TestImportRetrainAndRollbackReachEveryNode(t *testing.T) {
	_, nodes := startCluster(t, 3)
	nodes[0].train(0, 300)
	wantCount(t, 300, nodes...)
	nodes[1].reportAll(300, 310)
	nodes[1].Pipe(testenv.Sample(600), "learn", "spam")
	taught := converge(t, nodes...)

	var retraining sync.WaitGroup
	for _, n := range nodes[1:] {
		retraining.Go(func() { testenv.Must(do(n, (*learner.Learner).Retrain, false)) })
	}
	retraining.Wait()
	good := converge(t, nodes...)
	if slices.Equal(good.scores, taught.scores) {
		t.Error("the retrain changed no score")
	}

	bad := testenv.SampleFolders(t, 250, 500)
	nodes[0].Run("train", "--spam", bad[1], "--ham", bad[3])
	wantCount(t, 511, nodes...)
	nodes[2].Run("model", "rollback") // not where the import was made
	if after := converge(t, nodes...); !slices.Equal(after.scores, good.scores) {
		t.Errorf("after the rollback the scores are %v, want %v", after.scores, good.scores)
	}
}

func TestSingleHostBringsItsLessons(t *testing.T) {
	redis, nodes := startCluster(t, 2)
	nodes[0].train(0, 200)
	alone := startNode(t, "")
	alone.train(150, 400)
	if alone.status().Cluster != nil {
		t.Error("a host without a URL has a cluster")
	}
	alone.Stop()
	alone.Configure(joining(redis.Address))
	alone.Start()
	wantCount(t, 400, append(nodes, alone)...)
}

func TestNodeWithOtherSettingsSaysSoAndDamagesNothing(t *testing.T) {
	redis, nodes := startCluster(t, 2)
	odd := startNode(t, "[features]\nsmoothing = 2.5\n"+joining(redis.Address))
	nodes[0].reportAll(0, 10)
	odd.reportAll(10, 14)
	for _, n := range []node{nodes[0], odd} {
		n.WaitLog("nothing is shared", "[features]")
		testenv.Eventually(t, "status to name the difference", func() bool { return strings.Contains(n.Run("status"), "NOT SHARING") })
	}
	wantCount(t, 10, nodes...)
	wantCount(t, 4, odd)

	odd.Reload(joining(redis.Address))
	wantCount(t, 14, append(nodes, odd)...)
}

func TestPasswordAndTLS(t *testing.T) {
	dir, address := testenv.Dir(t), testenv.FreeAddress(t)
	cert, key := testenv.Certificate(t, dir)
	_, port, _ := net.SplitHostPort(address)
	testenv.StartRedis(t, "--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no", "--requirepass", "open sesame")
	password := testenv.WriteFile(t, filepath.Join(dir, "password"), "\r\nopen sesame\r\n")
	trusting := fmt.Sprintf("ca_file = %q\n", cert)
	url := func(password string) string {
		return fmt.Sprintf("[cluster]\nurl = \"rediss://%s%s\"\n", password, address)
	}

	byFile := startNode(t, url("")+trusting+fmt.Sprintf("password_file = %q\n", password))
	byURL := startNode(t, url(":open%20sesame@")+trusting)
	byFile.reportAll(0, 2)
	wantCount(t, 2, byFile, byURL)

	for problem, config := range map[string]string{"WRONGPASS": url(":sesame@") + trusting, "certificate": url(":open%20sesame@")} {
		n := startNode(t, config)
		n.WaitLog("cluster: failing", problem)
		if shown := n.Run("status") + n.Log(); strings.Contains(shown, "sesame") || n.count() != 0 || n.status().Cluster.Connected {
			t.Errorf("a node that was refused shows:\n%s", shown)
		}
	}
}

// waitForStatus waits until a node sees another in some condition.
func (n node) waitForStatus(what string, is func(cluster.NodeStatus) bool) {
	testenv.Eventually(n.t, "status to show "+what, func() bool { return slices.ContainsFunc(n.status().Cluster.Nodes, is) })
}

func TestNewNodeCanLearnWhatWasForgottenBeforeItJoined(t *testing.T) {
	redis, nodes := startCluster(t, 1)
	nodes[0].reportAll(0, 2)
	nodes[0].Pipe(testenv.Sample(0), "forget")
	joined := startNode(t, joining(redis.Address))
	wantCount(t, 1, nodes[0], joined)
	joined.reportAll(0, 1)
	wantCount(t, 2, nodes[0], joined)
}
