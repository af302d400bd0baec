package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/coreos/go-systemd/v22/activation"

	"bayesmilter/internal/config"
	"bayesmilter/internal/quarantine"
	"bayesmilter/milter"
)

// helperIdle is how long a root process lingers when systemd can start another.
const helperIdle = 30 * time.Second

// RunHelper serves the quarantine to a daemon that is not root, on the socket
// that systemd passes or else on the configured one.
func RunHelper(ctx context.Context, configPath string, log *slog.Logger) error {
	if os.Geteuid() != 0 {
		return errors.New("the helper must run as root: nobody else may use Postfix's hold queue")
	}
	passed, err := activation.Listeners()
	if err != nil {
		return err
	}
	idle := helperIdle
	if len(passed) == 0 {
		own, err := listenAsHelper(configPath)
		if err != nil {
			return err
		}
		passed, idle = []net.Listener{own}, 0
	}
	listener, isUnix := passed[0].(*net.UnixListener)
	if !isUnix {
		return errors.New("the helper takes only a unix socket, whose permissions say who may ask")
	}
	defer listener.Close()
	return quarantine.ServeHelper(ctx, listener, configPath, idle, log)
}

// listenAsHelper opens a socket for the owner of the state folder alone.
func listenAsHelper(configPath string) (net.Listener, error) {
	cfg, err := config.Load(configPath)
	if err != nil {
		return nil, err
	}
	if cfg.Postfix.HelperSocket == "" {
		return nil, errors.New("postfix.helper_socket is turned off")
	}
	state, err := os.Stat(cfg.StateDir)
	if err != nil {
		return nil, fmt.Errorf("the helper serves the owner of the state folder: %w", err)
	}
	// A looser mask would leave the socket open to others until its mode is set.
	syscall.Umask(0o077)
	listener, err := milter.Listen("unix:"+cfg.Postfix.HelperSocket, 0o600, "")
	if err != nil {
		return nil, err
	}
	if err := os.Lchown(cfg.Postfix.HelperSocket, int(state.Sys().(*syscall.Stat_t).Uid), -1); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}
