package delivery_test

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"bayesmilter/internal/testenv"
)

// privateNetwork gives this goroutine, and the processes that it starts, a
// loopback of their own, where the default ports are free. Where that is
// forbidden, they have to be free on the machine's.
func privateNetwork(t *testing.T) {
	runtime.LockOSThread() // for good: the thread ends with the test
	if unix.Unshare(unix.CLONE_NEWNET) != nil {
		listener, err := net.Listen("tcp", "127.0.0.1:8897")
		testenv.RequireAllowed(t, "a network namespace, or the default port", err)
		listener.Close()
		return
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(socket)
	lo, err := unix.NewIfreq("lo")
	if err == nil {
		lo.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, lo)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestServeNeedsNeitherConfigNorRoot(t *testing.T) {
	t.Parallel()
	testenv.Require(t, "postfix")
	testenv.RequireRoot(t)
	home := testenv.Dir(t)
	if err := os.Chown(home, testenv.Nobody, testenv.Nobody); err != nil {
		t.Fatal(err)
	}
	serve := testenv.As(testenv.Nobody, testenv.Command(t, "serve"))
	serve.Dir, serve.Env = home, []string{"HOME=" + home}
	privateNetwork(t)
	daemon := testenv.StartProcess(t, serve)

	advice := strings.TrimSpace(daemon.WaitLog("smtpd_milters ="))
	if advice != "smtpd_milters = { inet:127.0.0.1:8897, default_action=accept }" {
		t.Fatalf("the line to add is %q", advice)
	}
	mail := testenv.StartPostfix(t, testenv.PostfixOptions{Main: []string{advice}}).Deliver(stranger, letter)
	checkVerdict(t, mail, "none", "shadow")
	if score := mail.Header("X-Spam-Score"); !strings.HasPrefix(score, "-") {
		t.Errorf("the starter model gave a plain letter the score %s", score)
	}
	daemon.Stop()
	if _, err := os.Stat(filepath.Join(home, ".local/state/bayesmilter")); err != nil {
		t.Error(err)
	}
}
