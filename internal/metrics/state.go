package metrics

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"bayesmilter/internal/cluster"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/report"
	"bayesmilter/internal/site"
	"bayesmilter/milter"
)

// Drift and the quarantine are read from disk. Anyone on the host may scrape,
// so the answers are kept for a while.
const (
	keepReadings = time.Minute
	readTimeout  = 5 * time.Second
)

// state collects what is read from the site at each scrape.
type state struct {
	site   *site.Site
	server *milter.Server

	mu       sync.Mutex
	read     time.Time
	readings samples
}

// Describe describes nothing, since the series come and go with the config.
func (*state) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (s *state) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	var all samples
	all.counter("failures_total", "Messages that were accepted unmarked because scoring failed.", s.server.Failures())
	all.gauge("connections", "Open milter connections.", float64(s.server.Connections()))
	all.gauge("enforcing", "1 if actions are carried out for any recipient.", truth(s.site.Policy().Enforcing() && !s.site.Config().ReportsOnly()))
	if status, err := s.site.Status(ctx, site.None{}); err == nil {
		all.status(status)
	}
	for _, m := range append(all, s.fromDisk(ctx)...) {
		out <- m
	}
}

func (s *state) fromDisk(ctx context.Context) samples {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.read) < keepReadings {
		return s.readings
	}
	var all samples
	if drift, err := report.DriftAt(ctx, s.site.History(), time.Now()); err == nil {
		all.drift("scores", drift.Scores)
		all.drift("missed_spam", drift.Missed.Measure)
		all.drift("unknown_features", drift.Unknown)
		all.drift("features_seen_once", drift.SeenOnce)
	}
	held, err := s.site.Quarantine().Summary(ctx)
	all.gauge("quarantine_readable", "1 if the hold queue can be read.", truth(err == nil))
	if err == nil {
		all.gauge("quarantine_messages", "Messages in quarantine.", float64(held.Count))
	}
	if held.Count > 0 {
		all.gauge("quarantine_oldest_timestamp_seconds", "When the oldest message in quarantine arrived.", float64(held.Oldest.Unix()))
	}
	s.read, s.readings = time.Now(), all
	return all
}

type samples []prometheus.Metric

func (s *samples) status(status site.Status) {
	const lessonsHelp = "Lessons in the live model."
	s.labelled("lessons", lessonsHelp, "label", "spam", float64(status.Lessons.Spam))
	s.labelled("lessons", lessonsHelp, "label", "ham", float64(status.Lessons.Ham))
	s.gauge("lessons_suspended", "Lessons that are kept but do not count.", float64(status.Suspended))
	s.labelled("model_info", "The live model, as headers name it.", "model", status.Model, 1)
	s.gauge("model_ready", "1 once the model has enough lessons of both labels.", truth(status.Ready))
	s.gauge("model_candidate", "1 if a candidate scores beside the live model.", truth(status.Candidate))
	s.gauge("state_writable", "0 if the daemon started on a state that it cannot write to.", truth(status.ReadOnly == ""))
	s.counter("history_lost_total", "Verdicts that could not be written to history.", status.History.Lost)
	for action := policy.Tag; action <= policy.Reject; action++ {
		if t := status.Thresholds.Of(action); t.On {
			s.labelled("threshold", "The score from which an action is taken, if it is on.", "action", action.String(), t.Score)
		}
	}
	if status.Cluster != nil {
		s.cluster(status.Cluster)
	}
}

func (s *samples) drift(name string, m report.Measure) {
	s.labelled("drift_alarm", "1 if a measure of drift is past its limit.", "measure", name, truth(m.State == report.Alarm))
	if m.State != report.TooLittle {
		s.labelled("drift_ratio", "A measure of drift, from 0 to 1.", "measure", name, m.Value)
		s.labelled("drift_limit_ratio", "The limit of a measure of drift.", "measure", name, m.Limit)
	}
}

func (s *samples) cluster(c *cluster.Status) {
	s.gauge("cluster_connected", "1 if Redis can be reached.", truth(c.Connected))
	s.gauge("cluster_nodes", "Known nodes, this one included.", float64(len(c.Nodes)))
	for _, n := range c.Nodes {
		s.labelled("cluster_node_lessons", "Lessons that a node last said it has.", "node", n.Name, float64(n.Lessons))
		s.labelled("cluster_node_lag_seconds", "Age of the oldest difference between a node and this one.", "node", n.Name, n.Lag)
		s.labelled("cluster_node_silent_seconds", "Time since a node's last heartbeat, once that is overdue.", "node", n.Name, n.Silent)
		s.labelled("cluster_node_compatible", "0 if a node's feature settings or format differ.", "node", n.Name, truth(n.Differs == ""))
	}
}

func (s *samples) counter(name, help string, value int64) {
	s.add(prometheus.NewDesc(prefix+name, help, nil, nil), prometheus.CounterValue, float64(value))
}

func (s *samples) gauge(name, help string, value float64) {
	s.add(prometheus.NewDesc(prefix+name, help, nil, nil), prometheus.GaugeValue, value)
}

func (s *samples) labelled(name, help, label, labelValue string, value float64) {
	s.add(prometheus.NewDesc(prefix+name, help, nil, prometheus.Labels{label: labelValue}), prometheus.GaugeValue, value)
}

func (s *samples) add(desc *prometheus.Desc, kind prometheus.ValueType, value float64) {
	// Only another node's name can be invalid, and it must not cost the scrape.
	if m, err := prometheus.NewConstMetric(desc, kind, value); err == nil {
		*s = append(*s, m)
	}
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
