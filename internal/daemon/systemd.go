package daemon

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"time"

	"github.com/coreos/go-systemd/v22/activation"
	systemd "github.com/coreos/go-systemd/v22/daemon"

	"bayesmilter/internal/site"
	"bayesmilter/milter"
	"bayesmilter/mime"
)

// RestartUnits has systemd make its sockets from the config again.
const RestartUnits = "systemctl daemon-reload && systemctl restart bayesmilter.socket bayesmilter"

// inherited are the sockets that systemd opened for this process.
type inherited struct{ milter, reports []net.Listener }

func inherit() (inherited, error) {
	named, err := activation.ListenersWithNames()
	sockets := inherited{reports: named[reportSocketUnit]}
	delete(named, reportSocketUnit)
	for _, listeners := range named {
		sockets.milter = append(sockets.milter, listeners...)
	}
	return sockets, err
}

// open returns a listener on the configured address first, and then any others
// that systemd passed. Those are from before a change of the config. They are
// served all the same: a client would wait on a socket that nobody accepts from.
func (d *daemon) open(passed []net.Listener, address string, mode fs.FileMode, group string) ([]net.Listener, error) {
	if i := slices.IndexFunc(passed, func(l net.Listener) bool { return listensOn(l, address) }); i >= 0 {
		passed[0], passed[i] = passed[i], passed[0]
		return passed, nil
	}
	own, err := milter.Listen(address, mode, group)
	if len(passed) > 0 {
		d.log.Warn("systemd's socket is not the configured one", "systemd", passed[0].Addr(), "config", address, "remedy", RestartUnits)
	}
	switch {
	case err == nil:
		return append([]net.Listener{own}, passed...), nil
	case len(passed) > 0:
		d.log.Error("the configured socket is not served", "error", err)
		return passed, nil
	case os.Getenv("NOTIFY_SOCKET") != "":
		return nil, fmt.Errorf("%w; to have systemd open it, run: %s", err, RestartUnits)
	}
	return nil, err
}

func listensOn(l net.Listener, address string) bool {
	network, target, err := milter.SplitAddress(address)
	actual, isTCP := l.Addr().(*net.TCPAddr)
	if err != nil || network != "tcp" || !isTCP {
		return l.Addr().String() == target
	}
	wanted, err := net.ResolveTCPAddr(network, target)
	return err == nil && wanted.Port == actual.Port && (wanted.IP.Equal(actual.IP) || wanted.IP == nil && actual.IP.IsUnspecified())
}

// notify tells systemd of a change of state. Without systemd it does nothing.
func (d *daemon) notify(state string) {
	if _, err := systemd.SdNotify(false, state); err != nil {
		d.log.Warn("systemd could not be notified", "error", err)
	}
}

// feedWatchdog answers systemd's watchdog for as long as a text can be scored,
// so that a daemon that hangs is restarted.
func (d *daemon) feedWatchdog() {
	patience, _ := systemd.SdWatchdogEnabled(false) // 0 unless systemd asks for it
	if patience == 0 {
		return
	}
	probe := []*mime.Document{mime.FromText("are you there")}
	ticker := time.NewTicker(patience / 3)
	defer ticker.Stop()
	for {
		select {
		case <-d.background.Done():
			return
		case <-ticker.C:
			if _, err := d.site.Scan(d.background, site.Scanning{Documents: probe}); err == nil {
				d.notify(systemd.SdNotifyWatchdog)
			}
		}
	}
}
