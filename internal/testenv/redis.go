package testenv

import (
	"net"
	"os/exec"
	"testing"
)

// A Redis is a private server that saves nothing, so it restarts empty.
type Redis struct {
	*Process // of the latest start
	Address  string

	t    testing.TB
	args []string
}

// StartRedis starts a server, with further arguments if any.
func StartRedis(t testing.TB, args ...string) *Redis {
	t.Helper()
	r := &Redis{Address: FreeAddress(t), t: t}
	_, port, _ := net.SplitHostPort(r.Address)
	r.args = append([]string{"--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", Dir(t)}, args...)
	r.Start()
	return r
}

// Start starts the server again, and waits until it listens.
func (r *Redis) Start() {
	r.t.Helper()
	r.Process = StartProcess(r.t, exec.Command(Program(r.t, "redis-server"), r.args...))
	r.Await("Redis to listen", func() bool { return Listening("tcp", r.Address) })
}
