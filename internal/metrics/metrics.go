// Package metrics tells Prometheus how a site is doing. No metric holds an
// address, a subject or anything else that a sender chose.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"bayesmilter/internal/site"
	"bayesmilter/milter"
)

const prefix = "bayesmilter_"

// Watch starts counting what a site and its milter do, and returns the handler
// of /metrics. Call it before mail flows.
func Watch(s *site.Site, server *milter.Server) http.Handler {
	registry := prometheus.NewRegistry()
	s.Watch(newVerdicts(registry).count)
	s.Learner().Observe(newLessons(registry).count)
	registry.MustRegister(
		&state{site: s, server: server},
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	// A compressor would take more memory than all the rest.
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, DisableCompression: true})
}
