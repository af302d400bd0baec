// Package testenv gives tests the real thing: the built binary, a running
// daemon and private servers, all on loopback and gone when the test ends.
package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Patience bounds every wait. It is generous, because only a failing test
// waits for so long.
const Patience = 90 * time.Second

// Require skips the test unless the programs are installed. In CI, where they
// must be, it fails the test instead.
func Require(t testing.TB, programs ...string) {
	t.Helper()
	for _, name := range programs {
		Program(t, name)
	}
}

// Program returns the path of a program that the test requires.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, filepath.Join("/usr/sbin", name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	missing(t, name)
	return ""
}

// RequireRoot is [Require] for the right to start servers and change user.
func RequireRoot(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		missing(t, "root")
	}
	RequireAllowed(t, "the right to act for other users", os.Chown(Dir(t), Nobody, Nobody))
}

// RequireLinux is [Require] for /proc and namespaces.
func RequireLinux(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" {
		missing(t, "Linux")
	}
}

// RequireAllowed is [Require] for what even root may be denied, as in a
// container. err is the outcome of trying it.
func RequireAllowed(t testing.TB, what string, err error) {
	t.Helper()
	if err != nil {
		missing(t, fmt.Sprintf("%s (%v)", what, err))
	}
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s, which CI must provide", what)
	}
	t.Skipf("this test needs %s", what)
}

// Dir returns a temporary folder that other users can enter, with a path short
// enough for unix sockets. t.TempDir gives neither.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "bm")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o755))
	return dir
}

// WriteFile writes a file and the folders above it, and returns its path.
func WriteFile(t testing.TB, path, content string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Ports are handed out in turn from a random start, and from below the range
// that the kernel gives to clients: one of those might take a server's port
// while it restarts.
const firstPort, ports = 12_000, 20_000

var (
	portStart = rand.Int32N(ports)
	portsUsed atomic.Int32
)

// FreeAddress returns "127.0.0.1:PORT" with a port that nobody listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for tries := 0; ; tries++ {
		address := fmt.Sprint("127.0.0.1:", firstPort+(portStart+portsUsed.Add(1))%ports)
		listener, err := net.Listen("tcp", address)
		if err == nil {
			listener.Close()
			return address
		}
		if tries == 100 {
			t.Fatal(err)
		}
	}
}

// Eventually waits until done reports true, and fails the test after [Patience].
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}

// A Log collects what another goroutine or process writes.
type Log struct {
	mu   sync.Mutex
	text []byte
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p...)
	return len(p), nil
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}

// tail keeps the log of a failed test readable.
func tail(log string) string {
	lines := strings.SplitAfter(log, "\n")
	return strings.Join(lines[max(0, len(lines)-20):], "")
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
