package metrics

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/mime"
)

func judgement() *site.Mail {
	return &site.Mail{Took: time.Millisecond, Document: &mime.Document{}, Verdict: policy.Verdict{Score: 7, Action: policy.Tag}}
}

func TestCountingAVerdictAllocatesNothing(t *testing.T) {
	v, j := newVerdicts(prometheus.NewRegistry()), judgement()
	if n := testing.AllocsPerRun(100, func() { v.count(j) }); n != 0 {
		t.Errorf("%v allocations on the mail's path", n)
	}
}

func BenchmarkCountingAVerdict(b *testing.B) {
	v, j := newVerdicts(prometheus.NewRegistry()), judgement()
	for b.Loop() {
		v.count(j)
	}
}
