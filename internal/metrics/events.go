package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	dto "github.com/prometheus/client_model/go"

	"bayesmilter/internal/learner"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/model"
)

// verdicts are counted on the mail's path, so their labels are looked up once,
// ahead. That also makes every series start at 0, which rate() needs.
type verdicts struct {
	outcomes [policy.Enforce + 1][policy.Reject + 1]prometheus.Counter
	limited  prometheus.Counter
	scores   prometheus.Histogram
	latency  prometheus.Histogram
}

// A sumless histogram has no sum. That of scores would go down with each ham,
// which Prometheus takes for a restart.
type sumless struct{ prometheus.Histogram }

func (h sumless) Collect(to chan<- prometheus.Metric) { to <- h }

func (h sumless) Write(m *dto.Metric) error {
	err := h.Histogram.Write(m)
	m.Histogram.SampleSum = nil
	return err
}

func newVerdicts(registry prometheus.Registerer) *verdicts {
	with := promauto.With(registry)
	v := &verdicts{
		limited: with.NewCounter(prometheus.CounterOpts{
			Name: prefix + "limited_total", Help: "Messages that were past a limit, and scored on what was read.",
		}),
		scores: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: prefix + "score", Help: "Scores, without GTUBE.",
			Buckets: []float64{-20, -15, -10, -5, -2.5, 0, 2.5, 5, 7.5, 10, 15, 20},
		}),
		latency: with.NewHistogram(prometheus.HistogramOpts{
			Name: prefix + "verdict_duration_seconds", Help: "Time from the end of a message to its verdict.",
			Buckets: []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, 1},
		}),
	}
	registry.MustRegister(sumless{v.scores})
	outcomes := with.NewCounterVec(prometheus.CounterOpts{
		Name: prefix + "verdicts_total", Help: "Verdicts. In shadow, the action is what would have been done.",
	}, []string{"action", "mode"})
	for mode := range v.outcomes {
		for action := range v.outcomes[mode] {
			v.outcomes[mode][action] = outcomes.WithLabelValues(policy.Action(action).String(), policy.Mode(mode).String())
		}
	}
	return v
}

func (v *verdicts) count(j *site.Mail) {
	v.outcomes[j.Verdict.Mode][j.Verdict.Action].Inc()
	if !j.Scored() {
		return
	}
	v.latency.Observe(j.Took.Seconds())
	if !j.Result.GTUBE {
		v.scores.Observe(j.Verdict.Score)
	}
	if len(j.Document.Limits) > 0 {
		v.limited.Inc()
	}
}

// lessons are counted by label and by the teacher's role.
type lessons [2]map[model.Role]prometheus.Counter

func newLessons(registry prometheus.Registerer) (l lessons) {
	taught := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: prefix + "taught_total", Help: "Single lessons taught on this node.",
	}, []string{"label", "teacher"})
	for label := range l {
		l[label] = map[model.Role]prometheus.Counter{}
		for role, name := range map[model.Role]string{model.ByFilter: "filter", model.ByUser: "user", model.ByAdmin: "admin"} {
			l[label][role] = taught.WithLabelValues(model.Label(label).String(), name)
		}
	}
	return l
}

func (l lessons) count(c learner.Change) {
	if c.Bulk || c.Remote {
		return
	}
	for i := range c.Lessons {
		lesson := &c.Lessons[i]
		if counter, single := l[lesson.Label][lesson.Teacher.Role]; single && lesson.State == model.Active {
			counter.Inc()
		}
	}
}
