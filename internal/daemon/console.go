package daemon

import (
	"context"

	"bayesmilter/internal/console"
	"bayesmilter/internal/metrics"
	"bayesmilter/milter"
)

// startConsole serves the console and the metrics, unless they are off. They
// outlast ctx, whose end only makes /healthz fail while the milter drains.
func (d *daemon) startConsole(ctx context.Context, server *milter.Server) {
	if d.cfg.Console.Listen == "" {
		return
	}
	c := console.New(d.site, metrics.Watch(d.site, server), ctx.Done(), d.log)
	d.site.OfferConsole(c.Link)
	c.Listen()
	d.running.Go(func() { c.Serve(d.background) })
}
