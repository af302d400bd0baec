package testenv

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"bayesmilter/milter"
)

// A Daemon is an installation of bayesmilter: a config, a state folder and,
// once started, a serving process.
type Daemon struct {
	*Process // of the latest start

	Dir        string // holds the config and the state folder
	ConfigPath string
	StateDir   string
	Address    string // of the milter, in Postfix's spelling

	t testing.TB
}

// NewDaemon prepares an installation, whose commands work without a start.
// See [Daemon.Configure] for config.
func NewDaemon(t testing.TB, config string) *Daemon {
	t.Helper()
	dir := Dir(t)
	d := &Daemon{
		Dir:        dir,
		ConfigPath: filepath.Join(dir, "bayesmilter.toml"),
		StateDir:   filepath.Join(dir, "state"),
		Address:    "inet:" + FreeAddress(t),
		t:          t,
	}
	d.Configure(config)
	return d
}

// StartDaemon is [NewDaemon] and [Daemon.Start].
func StartDaemon(t testing.TB, config string) *Daemon {
	t.Helper()
	d := NewDaemon(t, config)
	d.Start()
	return d
}

// ReportsOnly starts the config of a node without a milter.
const ReportsOnly = "listen = \"\"\n"

var ownListen = regexp.MustCompile(`(?m)^\s*listen\s*=\s*"((?:inet|unix):[^"]*)"`)

// Configure writes the config file: the given TOML, which must not set
// state_dir. Unless it says otherwise, the milter listens on a free port and
// the console is off.
func (d *Daemon) Configure(config string) {
	d.t.Helper()
	head := fmt.Sprintf("state_dir = %q\n", d.StateDir)
	if strings.HasPrefix(config, ReportsOnly) {
		d.Address = ""
	} else if match := ownListen.FindStringSubmatch(config); match != nil {
		d.Address = match[1]
	} else {
		head += fmt.Sprintf("listen = %q\n", d.Address)
	}
	if !strings.Contains(config, "[console]") {
		config += "\n[console]\nlisten = \"\"\n"
	}
	WriteFile(d.t, d.ConfigPath, head+config)
}

// Start runs serve and waits until the milter listens.
func (d *Daemon) Start() {
	d.t.Helper()
	d.StartCommand(d.Command("serve"))
}

// StartCommand is [Daemon.Start] with a command that the test has adjusted.
func (d *Daemon) StartCommand(cmd *exec.Cmd) {
	d.t.Helper()
	d.Process = StartProcess(d.t, cmd)
	if d.Address == "" {
		d.WaitLog("listening for reports only")
		return
	}
	network, target, err := milter.SplitAddress(d.Address)
	check(d.t, err)
	d.Await("the milter to listen", func() bool { return Listening(network, target) })
}

// Listening reports whether an address takes connections.
func Listening(network, address string) bool {
	conn, err := net.Dial(network, address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// Reload writes a new config, sends SIGHUP, and returns the log line that says
// how the reload went.
func (d *Daemon) Reload(config string) string {
	d.t.Helper()
	d.Configure(config)
	before := len(d.Log())
	d.Signal(syscall.SIGHUP)
	var line string
	d.Await("the reload", func() bool {
		line = lineWith(d.Log()[before:], []string{"reload"})
		return line != ""
	})
	return line
}

// Command prepares a run of the binary with this installation's config.
func (d *Daemon) Command(args ...string) *exec.Cmd {
	d.t.Helper()
	return Command(d.t, append([]string{"--config", d.ConfigPath}, args...)...)
}

// Try runs a command with the given input. Failing is not an error here.
func (d *Daemon) Try(stdin string, args ...string) Result {
	d.t.Helper()
	cmd := d.Command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Capture(d.t, cmd)
}

// Run runs a command that must succeed, and returns its stdout.
func (d *Daemon) Run(args ...string) string {
	d.t.Helper()
	return d.Try("", args...).Output(d.t)
}

// Pipe is [Daemon.Run] with input.
func (d *Daemon) Pipe(stdin string, args ...string) string {
	d.t.Helper()
	return d.Try(stdin, args...).Output(d.t)
}
