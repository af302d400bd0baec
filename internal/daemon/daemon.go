// Package daemon runs a site: it opens the sockets, follows signals, and shuts
// everything down in order.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/control"
	"bayesmilter/internal/site"
	"bayesmilter/milter"
)

// drainTime is how long messages under way get to finish at shutdown.
const drainTime = 30 * time.Second

type daemon struct {
	cfg  *config.Config
	log  *slog.Logger
	site *site.Site

	// background ends after the milter has drained, so that commands work to the last.
	background context.Context
	running    sync.WaitGroup
}

// Run serves until ctx ends, and then lets the messages under way finish.
// SIGHUP reloads the config. What the operator should do next goes to out.
func Run(ctx context.Context, cfg *config.Config, log *slog.Logger, out io.Writer) (err error) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	// A log reader that goes away must not take the filter with it.
	signal.Ignore(syscall.SIGPIPE)

	d := &daemon{cfg: cfg, log: log}
	if d.site, err = openSite(ctx, cfg, log); err != nil {
		return err
	}
	var stop context.CancelFunc
	d.background, stop = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		stop()
		d.running.Wait()
		err = errors.Join(err, d.site.Close())
	}()

	server := milter.NewServer(d.site.Desk().Before(d.site.Filter), log)
	server.Recipients = d.site.RecipientCheck
	server.SetMaxConnections(cfg.Limits.Connections)
	d.site.OnReload(func(cfg *config.Config) { server.SetMaxConnections(cfg.Limits.Connections) })
	d.startConsole(ctx, server)
	listeners, err := d.listen()
	if err != nil {
		return err
	}
	failed := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { failed <- server.Serve(listener) }()
	}
	d.running.Go(func() { d.site.Maintain(d.background) })
	d.running.Go(func() { d.site.Desk().Serve(d.background) })
	d.running.Go(func() { d.reloadOn(hangups) })
	d.running.Go(d.feedWatchdog)
	d.greet(listeners, out)
	d.notify("READY=1")

	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	d.notify("STOPPING=1")
	log.Info("stopping: letting the messages under way finish")
	drain, cancel := context.WithTimeout(d.background, drainTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		log.Warn("some messages were cut off, and their senders will try again")
	}
	return err
}

// openSite waits for a command that is writing to the state, but not for a daemon.
func openSite(ctx context.Context, cfg *config.Config, log *slog.Logger) (*site.Site, error) {
	client, err := control.Connect(ctx, cfg, site.Serve, log)
	if err != nil {
		return nil, err
	}
	if client.Site() == nil {
		_ = client.Close()
		return nil, fmt.Errorf("a daemon is already running on %s: stop it, or give this one another state_dir", cfg.StateDir)
	}
	return client.Site(), nil
}

// listen starts answering commands and reports, and then opens the milter's
// socket, so that whoever sees that open can also learn.
func (d *daemon) listen() ([]net.Listener, error) {
	passed, err := inherit()
	if err != nil {
		return nil, err
	}
	if commands, err := control.Listen(d.cfg.StateDir); err != nil {
		d.log.Error("commands cannot reach this daemon", "error", err)
	} else {
		d.running.Go(func() { control.Serve(d.background, commands, d.site, d.log) })
	}
	if path := d.cfg.Learning.ReportSocket; path != "" {
		if passed.reports, err = d.open(passed.reports, "unix:"+path, 0o660, d.cfg.Learning.ReportGroup); err != nil {
			if d.cfg.ReportsOnly() {
				return nil, err
			}
			d.log.Error("users' reports cannot reach this daemon", "error", err)
		}
	}
	for _, reports := range passed.reports {
		d.running.Go(func() { control.ServeReports(d.background, reports, d.site, d.log) })
	}
	if d.cfg.ReportsOnly() {
		if len(passed.milter) > 0 {
			d.log.Warn("listen is empty, but systemd still has a milter socket", "remedy", RestartUnits)
		}
		return passed.milter, nil
	}
	return d.open(passed.milter, d.cfg.Listen, d.cfg.SocketMode, d.cfg.SocketGroup)
}

func (d *daemon) reloadOn(hangups <-chan os.Signal) {
	for {
		select {
		case <-d.background.Done():
			return
		case <-hangups:
			_, _ = d.site.Reload(d.background, site.None{}) // it logs what came of it
		}
	}
}

func (d *daemon) greet(listeners []net.Listener, out io.Writer) {
	status, _ := d.site.Status(d.background, site.None{})
	if status.ReadOnly != "" {
		d.log.Error("mail is scored, but no lesson can be stored until the cause is fixed and the daemon restarted", "cause", status.ReadOnly)
	}
	if !status.Ready {
		d.log.Warn("the model is " + status.Readiness())
	}
	if d.cfg.ReportsOnly() {
		d.log.Info("listening for reports only", "socket", d.cfg.Learning.ReportSocket, "model", status.Model, "state_dir", status.StateDir)
		return
	}
	address := "inet:" + listeners[0].Addr().String()
	if listeners[0].Addr().Network() == "unix" {
		address = "unix:" + listeners[0].Addr().String()
	}
	fmt.Fprintf(out, "To filter mail, run the command that `bayesmilter doctor` prints. To do it by hand, first\n"+
		"replace any $smtpd_milters in non_smtpd_milters by its value, or this machine's own mail\n"+
		"is filtered too. Then add this to Postfix's main.cf, after any milters already there:\n\n"+
		"    smtpd_milters = { %s, default_action=accept }\n\n", address)
	d.log.Info("listening", "address", address, "mode", status.Mode, "model", status.Model, "state_dir", status.StateDir)
}
