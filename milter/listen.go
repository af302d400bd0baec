package milter

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// SplitAddress turns an address in Postfix's spelling, "inet:HOST:PORT" or
// "unix:PATH", into the arguments of [net.Dial].
func SplitAddress(address string) (network, target string, err error) {
	kind, target, _ := strings.Cut(address, ":")
	switch kind {
	case "inet":
		if _, port, err := net.SplitHostPort(target); err == nil && port != "" {
			return "tcp", target, nil
		}
	case "unix", "local":
		if target != "" {
			return "unix", target, nil
		}
	}
	return "", "", fmt.Errorf("%q is not a milter address: write inet:HOST:PORT or unix:PATH", address)
}

// Listen opens an address in Postfix's spelling. A unix socket gets the given
// mode and, unless that is empty, group. It takes the place of a socket that
// nobody listens on, but never of a live one or of any other file.
func Listen(address string, mode fs.FileMode, group string) (net.Listener, error) {
	network, target, err := SplitAddress(address)
	if err != nil {
		return nil, err
	}
	if network == "unix" {
		return listenUnix(target, mode, group)
	}
	// Both features cost time on every connection, and the server's own time
	// limits find a dead peer.
	config := net.ListenConfig{KeepAlive: -1}
	config.SetMultipathTCP(false)
	return config.Listen(context.Background(), network, target)
}

func listenUnix(path string, mode fs.FileMode, group string) (net.Listener, error) {
	gid, err := groupID(group)
	if err != nil {
		return nil, fmt.Errorf("the group of socket %s: %w", path, err)
	}
	if err := removeStale(path); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chown(path, -1, gid); err != nil {
		listener.Close()
		return nil, fmt.Errorf("cannot give the socket to group %s (is this user a member?): %w", group, err)
	}
	if err := os.Chmod(path, mode); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// groupID returns -1, which changes nothing, for no group.
func groupID(group string) (int, error) {
	if group == "" {
		return -1, nil
	}
	if gid, err := strconv.Atoi(group); err == nil {
		return gid, nil
	}
	found, err := user.LookupGroup(group)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(found.Gid)
}

func removeStale(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().Type() != fs.ModeSocket:
		return fmt.Errorf("%s exists and is not a socket: move it away or listen elsewhere", path)
	}
	probe, err := net.DialTimeout("unix", path, time.Second)
	switch {
	case err == nil:
		probe.Close()
		return fmt.Errorf("another program is listening on %s: %w", path, syscall.EADDRINUSE)
	case errors.Is(err, syscall.ECONNREFUSED):
		return os.Remove(path)
	default:
		return fmt.Errorf("cannot tell whether %s is in use: %w", path, err)
	}
}
