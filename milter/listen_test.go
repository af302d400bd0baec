package milter_test

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bayesmilter/internal/testenv"
	"bayesmilter/milter"
)

func TestAddressesAreSpelledAsInPostfix(t *testing.T) {
	for address, want := range map[string]string{
		"inet:127.0.0.1:8897": "tcp 127.0.0.1:8897",
		"inet:[::1]:8897":     "tcp [::1]:8897",
		"unix:/run/a:b.sock":  "unix /run/a:b.sock",
		"local:a.sock":        "unix a.sock",
		"inet:8897@localhost": " ",
		"inet:localhost:":     " ",
		"127.0.0.1:8897":      " ",
		"unix:":               " ",
	} {
		network, target, err := milter.SplitAddress(address)
		if got := network + " " + target; got != want || (err != nil) != (want == " ") {
			t.Errorf("%s gave %q, %v", address, got, err)
		}
	}
}

func TestUnixSocketGetsItsModeAndGroupAndGoesWithTheListener(t *testing.T) {
	path := filepath.Join(testenv.Dir(t), "milter.sock")
	gid := os.Getgid()
	if os.Geteuid() == 0 {
		gid = testenv.Nobody
	}
	listener, err := milter.Listen("unix:"+path, 0o660, strconv.Itoa(gid))
	testenv.Check(t, err)
	info, err := os.Stat(path)
	testenv.Check(t, err)
	if got := int(info.Sys().(*syscall.Stat_t).Gid); info.Mode() != fs.ModeSocket|0o660 || got != gid {
		t.Errorf("mode %v, group %d", info.Mode(), got)
	}
	listener.Close()
	if _, err := os.Stat(path); err == nil {
		t.Error("the socket file is still there")
	}
}

func TestOnlyAStaleSocketIsReplaced(t *testing.T) {
	dir := testenv.Dir(t)
	socket := func(name string) net.Listener {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, name)})
		testenv.Check(t, err)
		listener.SetUnlinkOnClose(false)
		return listener
	}
	socket("stale").Close()
	defer socket("live").Close()
	testenv.WriteFile(t, filepath.Join(dir, "file"), "precious")
	testenv.Check(t, os.Symlink("stale", filepath.Join(dir, "link")))

	for name, want := range map[string]string{"live": "another program", "file": "not a socket", "link": "not a socket"} {
		path := filepath.Join(dir, name)
		before, err := os.Lstat(path)
		testenv.Check(t, err)
		if _, err := milter.Listen("unix:"+path, 0o600, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
		if after, err := os.Lstat(path); err != nil || !os.SameFile(before, after) {
			t.Errorf("%s was replaced", name)
		}
	}

	listener, err := milter.Listen("unix:"+filepath.Join(dir, "stale"), 0o600, "")
	testenv.Check(t, err)
	listener.Close()
}

func TestUnknownGroupIsNamed(t *testing.T) {
	_, err := milter.Listen("unix:"+filepath.Join(testenv.Dir(t), "milter.sock"), 0o660, "no-such-group")
	if err == nil || !strings.Contains(err.Error(), "no-such-group") {
		t.Errorf("got %v", err)
	}
}
