package doctor

import (
	"net"
	"net/netip"
	"path/filepath"
	"strings"

	"bayesmilter/internal/postfix"
)

// An address is a milter's socket, in any of the ways that people write it.
type address struct {
	path       string // of a unix socket
	host, port string
	sendmail   bool // written as inet:PORT@HOST, which Postfix does not read
}

func parseAddress(written string) address {
	kind, rest, _ := strings.Cut(written, ":")
	if kind == "unix" || kind == "local" {
		return address{path: filepath.Clean(rest)}
	}
	if port, host, ok := strings.Cut(rest, "@"); ok {
		return address{host: host, port: port, sendmail: true}
	}
	host, port, _ := net.SplitHostPort(rest) // anything else is nobody's address
	return address{host: host, port: port}
}

func (a address) anyHost() bool {
	ip, err := netip.ParseAddr(a.host)
	return a.host == "" || err == nil && ip.IsUnspecified()
}

// reachedBy reports whether a TCP client that dials b gets to a listener on a.
func (a address) reachedBy(b address) bool {
	loopback := func(host string) bool { return host == "127.0.0.1" || host == "::1" }
	switch {
	case a.port == "" || a.port != b.port:
		return false
	case a.anyHost() || strings.EqualFold(a.host, b.host):
		return true
	}
	return strings.EqualFold(b.host, "localhost") && loopback(a.host) || a.host == "localhost" && loopback(b.host)
}

// isOurs reports whether a list entry is meant for us, even if it cannot work.
func (e *exam) isOurs(m postfix.Milter) bool {
	a := parseAddress(m.Address)
	if a.path == "" {
		return e.address.reachedBy(a)
	}
	return e.isOurSocket(e.resolve(a.path, false)) || e.isOurSocket(e.resolve(a.path, true))
}

func (e *exam) isOurSocket(path string) bool {
	return e.address.path != "" && realPath(path) == realPath(e.address.path)
}

// resolve returns the file that a Postfix daemon finds at path. Chrooted or
// not, it works in the queue directory.
func (e *exam) resolve(path string, chrooted bool) string {
	if chrooted || !filepath.IsAbs(path) {
		return filepath.Join(e.queueDir(), path)
	}
	return path
}

func (e *exam) queueDir() string { return e.postfix.Main["queue_directory"] }

// realPath sees through links such as /var/run. The socket need not exist.
func realPath(path string) string {
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	return path
}

// inQueueDir returns our socket's path from the queue directory, if it lies there.
func (e *exam) inQueueDir() (string, bool) {
	queue := filepath.Dir(realPath(filepath.Join(e.queueDir(), "any")))
	rel, err := filepath.Rel(queue, realPath(e.address.path))
	return rel, err == nil && filepath.IsLocal(rel)
}

// entry returns the address under which Postfix should list us.
func (e *exam) entry() string {
	if e.address.path == "" {
		return e.tcpEntry()
	}
	if rel, inside := e.inQueueDir(); inside {
		return "unix:" + rel
	}
	return e.Config.Listen
}

func (e *exam) tcpEntry() string {
	if e.address.anyHost() {
		return "inet:127.0.0.1:" + e.address.port
	}
	return e.Config.Listen
}
