// Package cluster tests daemons that share their lessons through a real Redis.
package cluster

import (
	"fmt"
	"io"
	"net"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"bayesmilter/internal/control"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

func sample(n int) *mime.Document {
	return testenv.Must(mime.Parse(strings.NewReader(testenv.Sample(n)), mime.Options{}))
}

type node struct {
	*testenv.Daemon
	t testing.TB
}

func joining(address string) string { return fmt.Sprintf("[cluster]\nurl = \"redis://%s\"\n", address) }

func startNode(t testing.TB, config string) node { return node{testenv.StartDaemon(t, config), t} }

func startCluster(t testing.TB, size int) (*testenv.Redis, []node) {
	redis := testenv.StartRedis(t)
	var nodes []node
	for range size {
		nodes = append(nodes, startNode(t, joining(redis.Address)))
	}
	return redis, nodes
}

// do makes one call to a node.
func do[Part control.Part, Request, Reply any](n node, call control.Method[Part, Request, Reply], request Request) (reply Reply, err error) {
	client, err := control.Dial(control.SocketPath(n.StateDir))
	if err != nil {
		return reply, err
	}
	defer client.Close()
	return control.Call(n.t.Context(), client, call, request)
}

// report teaches sample i as a user, with its natural label.
func (n node) report(i int) error {
	_, err := do(n, (*site.Site).Learn, site.Teaching{Label: model.Label(i % 2), Document: sample(i), User: "user"})
	return err
}

func (n node) reportAll(from, to int) {
	for i := from; i < to; i++ {
		if err := n.report(i); err != nil {
			n.t.Error(err)
		}
	}
}

func (n node) train(from, to int) {
	n.Run(append([]string{"train"}, testenv.SampleFolders(n.t, from, to)...)...)
}

func (n node) status() site.Status { return testenv.Must(do(n, (*site.Site).Status, site.None{})) }

func (n node) count() int64 {
	lessons := n.status().Lessons
	return lessons.Ham + lessons.Spam
}

// holdings is what nodes must agree on.
type holdings struct {
	lessons []model.Lesson
	entries []model.Entry
	scores  []float64
}

func (n node) holdings() (h holdings) {
	store := testenv.Must(model.OpenToRead(n.StateDir))
	defer store.Close()
	testenv.Must(0, store.View(func(v *model.View) error {
		h.lessons = slices.DeleteFunc(testenv.Must(v.Lessons()), func(l model.Lesson) bool { return l.State == model.Forgotten })
		for i := range h.lessons {
			h.lessons[i].Born = 0 // which is each node's own, like its versions
		}
		h.entries = testenv.Must(v.Entries())
		return nil
	}))
	for _, scanned := range testenv.Must(do(n, (*site.Site).Scan, site.Scanning{
		Documents: []*mime.Document{sample(1e6), sample(1e6 + 1), sample(0), sample(1)}, Recipients: []string{"user@example.org"},
	})) {
		h.scores = append(h.scores, scanned.Precise)
	}
	return h
}

func (h holdings) lesson(i int) model.Lesson {
	id := sample(i).Identity
	if at := slices.IndexFunc(h.lessons, func(l model.Lesson) bool { return l.Identity == id }); at >= 0 {
		return h.lessons[at]
	}
	return model.Lesson{}
}

// converge waits until the nodes hold the same lessons and give the same
// scores. Their tables are then equal, for each is checked against a rebuild.
func converge(t testing.TB, nodes ...node) (agreed holdings) {
	t.Helper()
	testenv.Eventually(t, "the nodes to agree", func() bool {
		agreed = nodes[0].holdings()
		return !slices.ContainsFunc(nodes[1:], func(n node) bool { return !reflect.DeepEqual(n.holdings(), agreed) })
	})
	for _, n := range nodes {
		if !testenv.Must(do(n, (*learner.Learner).Verify, site.None{})) {
			t.Fatal("a node's table differs from a rebuild")
		}
	}
	return agreed
}

func wantCount(t testing.TB, want int64, nodes ...node) {
	t.Helper()
	converge(t, nodes...)
	if got := nodes[0].count(); got != want {
		t.Errorf("the nodes agree on %d lessons, want %d", got, want)
	}
}

// A cable is a node's own way to Redis, which can be cut.
type cable struct {
	address string

	mu    sync.Mutex
	isCut bool
	conns []net.Conn
}

func newCable(t testing.TB, to string) *cable {
	listener := testenv.Must(net.Listen("tcp", "127.0.0.1:0"))
	c := &cable{address: listener.Addr().String()}
	t.Cleanup(func() {
		_ = listener.Close()
		c.setCut(true)
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			c.join(near, to)
		}
	}()
	return c
}

func (c *cable) join(near net.Conn, to string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isCut {
		if far, err := net.Dial("tcp", to); err == nil {
			c.conns = append(c.conns, near, far)
			go func() { _, _ = io.Copy(near, far) }()
			go func() { _, _ = io.Copy(far, near) }()
			return
		}
	}
	_ = near.Close()
}

func (c *cable) setCut(cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.conns {
		_ = conn.Close()
	}
	c.isCut, c.conns = cut, nil
}
