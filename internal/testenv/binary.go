package testenv

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	root, err := moduleRoot()
	check(t, err)
	return root
}

var moduleRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(out))), err
})

// Binary returns the path of bayesmilter, built from this tree, with the race
// detector if the test has it.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	check(t, err)
	return path
}

// Race reports whether the test and the binary have the race detector.
func Race() bool {
	info, _ := debug.ReadBuildInfo()
	return info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// build keeps one binary for each tree, so that the test packages share it and
// go build has nothing to do when the source is unchanged.
var build = sync.OnceValues(func() (string, error) {
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	if err := dependOnSource(root); err != nil {
		return "", err
	}
	key := sha256.Sum256(fmt.Append(nil, root, os.Geteuid(), Race()))
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("bayesmilter-test-%x", key[:6]))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if info, err := lock.Stat(); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return "", errors.Join(err, fmt.Errorf("%s is not this user's folder", dir))
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}

	path := filepath.Join(dir, "bayesmilter")
	cmd := exec.Command("go", "build", "-buildvcs=false", fmt.Sprint("-race=", Race()), "-o", path, "./cmd/bayesmilter")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building bayesmilter: %w\n%s", err, out)
	}
	return path, nil
})

// dependOnSource opens every folder of the tree. go test caches a result until
// something that the test opened changes, and cannot see what go build reads.
func dependOnSource(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
}

// A Result is what a command left behind.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Run runs the binary with the given input. Failing is not an error here.
func Run(t testing.TB, stdin string, args ...string) Result {
	t.Helper()
	cmd := Command(t, args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Capture(t, cmd)
}

// Command prepares a run of the binary.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Binary(t), args...)
	// Otherwise the race detector sleeps for a second at every exit.
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// As has a command run as the user and group with that ID, and in /, as that
// user may not enter the test's folder.
func As(id uint32, cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
	return cmd
}

// Capture runs any command to its end.
func Capture(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	checkNoRace(t, stderr.String())
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Output returns what a command printed, and fails the test if it failed.
func (r Result) Output(t testing.TB) string {
	t.Helper()
	if r.Exit != 0 {
		t.Fatalf("the command ended with status %d:\n%s%s", r.Exit, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

func checkNoRace(t testing.TB, log string) {
	t.Helper()
	if _, report, found := strings.Cut(log, "WARNING: DATA RACE"); found {
		t.Errorf("the binary has a data race:%s", report[:min(len(report), 8000)])
	}
}
