package cluster

import (
	"flag"
	"slices"
	"testing"
	"time"

	"bayesmilter/internal/testenv"
)

var backup = flag.String("backup", "", "a model export for BenchmarkCatchUp, in place of made-up lessons")

func (n node) waitForCount(want int64) {
	for deadline := time.Now().Add(10 * time.Minute); n.count() != want; time.Sleep(time.Duration(1+want/2000) * time.Millisecond) {
		if time.Now().After(deadline) {
			n.t.Fatalf("the node has %d lessons, want %d", n.count(), want)
		}
	}
}

// BenchmarkLag times a lesson from the start of `learn` on one node until both
// others score with it.
func BenchmarkLag(b *testing.B) {
	_, nodes := startCluster(b, 3)
	nodes[0].reportAll(0, 1)
	converge(b, nodes...)
	var lags []time.Duration
	for i := 1; b.Loop(); i++ {
		began := time.Now()
		nodes[0].reportAll(i, i+1)
		nodes[1].waitForCount(int64(i + 1))
		nodes[2].waitForCount(int64(i + 1))
		lags = append(lags, time.Since(began))
	}
	slices.Sort(lags)
	b.ReportMetric(lags[len(lags)/2].Seconds()*1e3, "median-ms")
	b.ReportMetric(lags[len(lags)-1].Seconds()*1e3, "worst-ms")
}

// BenchmarkCatchUp times an empty node from its start until it has every lesson.
func BenchmarkCatchUp(b *testing.B) {
	redis := testenv.StartRedis(b)
	full := node{testenv.NewDaemon(b, joining(redis.Address)), b}
	if *backup != "" {
		full.Run("model", "import", *backup)
	} else {
		full.train(0, 10000)
	}
	full.Start()
	want := full.count()
	for b.Loop() {
		empty := startNode(b, joining(redis.Address))
		empty.waitForCount(want)
		empty.Kill()
	}
	b.ReportMetric(float64(want), "lessons")
}
