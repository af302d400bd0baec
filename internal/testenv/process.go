package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A Process is a program that runs beside a test and is killed at its end.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	log    Log
	exited chan struct{}
}

// StartProcess starts cmd. Its output is shown if the test fails.
func StartProcess(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.log, &p.log
	cmd.WaitDelay = time.Second
	check(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // the status is read from ProcessState
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		checkNoRace(t, p.Log())
		if t.Failed() && p.Log() != "" {
			t.Logf("output of %s:\n%s", cmd, tail(p.Log()))
		}
	})
	return p
}

// PID returns the process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Memory returns a figure of /proc/PID/status, such as "VmHWM", in bytes.
func (p *Process) Memory(field string) (bytes int) {
	p.t.Helper()
	RequireLinux(p.t)
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	check(p.t, err)
	_, err = fmt.Sscanf(lineWith(string(status), []string{field + ":"}), field+": %d kB", &bytes)
	check(p.t, err)
	return bytes << 10
}

// Log returns all that the process has written to stdout and stderr.
func (p *Process) Log() string { return p.log.String() }

// WaitLog waits for a line that holds all the parts, and returns it.
func (p *Process) WaitLog(parts ...string) string {
	p.t.Helper()
	var found string
	p.Await("a log line with "+strings.Join(parts, " and "), func() bool {
		found = lineWith(p.Log(), parts)
		return found != ""
	})
	return found
}

func lineWith(log string, parts []string) string {
lines:
	for line := range strings.Lines(log) {
		for _, part := range parts {
			if !strings.Contains(line, part) {
				continue lines
			}
		}
		return line
	}
	return ""
}

// Await is [Eventually], but gives up at once if the process ends.
func (p *Process) Await(what string, done func() bool) {
	p.t.Helper()
	Eventually(p.t, what, func() bool {
		running := p.Running()
		if done() {
			return true
		}
		if !running {
			p.t.Fatalf("the process ended while waiting for %s", what)
		}
		return false
	})
}

// Running reports whether the process is still there.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Signal sends a signal and does not wait for its effect.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	check(p.t, p.cmd.Process.Signal(signal))
}

// Wait waits for the process to end, and returns its exit status.
func (p *Process) Wait() int {
	p.t.Helper()
	Eventually(p.t, "the process to end", func() bool { return !p.Running() })
	return p.cmd.ProcessState.ExitCode()
}

// Stop sends SIGTERM, and fails the test unless the process ends cleanly.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	if status := p.Wait(); status != 0 {
		p.t.Fatalf("SIGTERM ended the process with status %d", status)
	}
}

// Kill is kill -9, and waits for its effect.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}
