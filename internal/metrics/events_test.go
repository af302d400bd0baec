package metrics

import (
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
)

func scored() *site.Mail {
	return &site.Mail{Took: time.Millisecond, Document: &mime.Document{}, Verdict: policy.Verdict{Score: 7, Action: policy.Tag, Model: "v1"}}
}

func TestCountingAVerdictAllocatesNothing(t *testing.T) {
	v, j := newVerdicts(prometheus.NewRegistry()), scored()
	if n := testing.AllocsPerRun(100, func() { v.count(j) }); n != 0 {
		t.Errorf("%v allocations on the mail's path", n)
	}
}

func TestHamDoesNotTakeTheSumOfScoresDown(t *testing.T) {
	registry, ham := prometheus.NewRegistry(), scored()
	ham.Verdict.Score = -12
	newVerdicts(registry).count(ham)
	families := testenv.Must(registry.Gather())
	i := slices.IndexFunc(families, func(f *dto.MetricFamily) bool { return f.GetName() == prefix+"score" })
	if h := families[i].Metric[0].Histogram; h.GetSampleCount() != 1 || h.GetSampleSum() != 0 {
		t.Errorf("got %v", h)
	}
}

func BenchmarkCountingAVerdict(b *testing.B) {
	v, j := newVerdicts(prometheus.NewRegistry()), scored()
	for b.Loop() {
		v.count(j)
	}
}
