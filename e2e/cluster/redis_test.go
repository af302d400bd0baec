package cluster

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"bayesmilter/internal/testenv"
)

// command runs a line of words on a server.
func command(t *testing.T, server *testenv.Redis, line string) string {
	t.Helper()
	client := redis.NewClient(&redis.Options{Addr: server.Address})
	defer client.Close()
	var words []any
	for word := range strings.FieldsSeq(line) {
		words = append(words, word)
	}
	return fmt.Sprint(testenv.Must(client.Do(t.Context(), words...).Result()))
}

func startShard(t *testing.T, slots string) (server *testenv.Redis, busPort string) {
	_, busPort, _ = net.SplitHostPort(testenv.FreeAddress(t))
	server = testenv.StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", busPort)
	command(t, server, "CLUSTER ADDSLOTSRANGE "+slots)
	return server, busPort
}

// wantSharing has one node catch up by a pull, and then follow a broadcast.
func wantSharing(t *testing.T, config string) (a, b node) {
	a = startNode(t, config)
	a.train(0, 10)
	b = startNode(t, config)
	wantCount(t, 10, a, b)
	b.reportAll(10, 11)
	wantCount(t, 11, a, b)
	return a, b
}

func (n node) awaitProblem(parts ...string) {
	n.t.Helper()
	n.Await(fmt.Sprint("the status to say ", parts), func() bool {
		problem := n.status().Cluster.Problem
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(problem, part) })
	})
}

func TestRedisInClusterModeWorksWithOneShard(t *testing.T) {
	server, _ := startShard(t, "0 16383")
	wantSharing(t, joining(server.Address))
}

func TestSeveralShardsAreNamedAsTheCause(t *testing.T) {
	first, _ := startShard(t, "0 0")
	second, busPort := startShard(t, "1 16383")
	command(t, first, "CLUSTER MEET "+strings.Replace(second.Address, ":", " ", 1)+" "+busPort)
	startNode(t, joining(first.Address)).awaitProblem("several shards")
}

func TestTheManualsACLIsEnoughAndANarrowerOneIsNamed(t *testing.T) {
	manual := testenv.Must(os.ReadFile(filepath.Join(testenv.Root(t), "docs", "cluster.md")))
	server := testenv.StartRedis(t)
	command(t, server, regexp.MustCompile(`ACL SETUSER .*`).FindString(string(manual)))
	config := joining("bayesmilter:PASSWORD@" + server.Address + "/2")
	a, b := wantSharing(t, config)
	if log := command(t, server, "ACL LOG"); log != "[]" {
		t.Errorf("Redis has refused %s", log)
	}

	for _, name := range []string{"XREAD", "HGETALL", "XDEL"} {
		command(t, server, "ACL SETUSER bayesmilter -"+name)
		if name == "XDEL" { // which only a pull needs
			startNode(t, config)
		}
		a.Await("a refusal in the status", func() bool {
			return strings.Contains(a.status().Cluster.Problem+b.status().Cluster.Problem, "Redis refuses "+name)
		})
		command(t, server, "ACL SETUSER bayesmilter +"+name)
		a.Await("the problem to go", func() bool { return a.status().Cluster.Problem+b.status().Cluster.Problem == "" })
	}
}
