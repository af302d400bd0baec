package control

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"bayesmilter/model/statedir"
)

// SocketPath returns where the daemon that uses a state folder listens.
func SocketPath(stateDir string) string { return filepath.Join(stateDir, "control.sock") }

// Listen opens the control socket. The caller must hold the state folder's
// lock, which is how it knows that a socket already there is stale.
func Listen(stateDir string) (net.Listener, error) {
	path := SocketPath(stateDir)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := byShortName(path, func(name string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: name})
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	socket := controlListener{listener, path}
	if err := errors.Join(os.Chmod(path, 0o600), statedir.Entrust(path)); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

type controlListener struct {
	net.Listener
	path string
}

func (l controlListener) Close() error {
	_ = os.Remove(l.path)
	return l.Listener.Close()
}

func dial(path string) (net.Conn, error) {
	return byShortName(path, func(name string) (net.Conn, error) { return net.Dial("unix", name) })
}

// byShortName calls open with a name for path that fits a socket's address,
// which a deep state folder's would not.
func byShortName[T any](path string, open func(name string) (T, error)) (opened T, err error) {
	const longest = 103
	if len(path) <= longest {
		return open(path)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return opened, err
	}
	defer dir.Close()
	return open(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path)))
}
