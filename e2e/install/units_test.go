package install

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
)

func TestTheUnitsVerifyWithWhatTheGeneratorAdds(t *testing.T) {
	analyze, units := testenv.Program(t, "systemd-analyze"), testenv.Dir(t)
	shipped, err := filepath.Glob(filepath.Join(testenv.Root(t), "systemd", "*.[st][eoi]*"))
	if err != nil || len(shipped) < 8 {
		t.Fatalf("found the units %v, %v", shipped, err)
	}
	args := []string{"verify", "--man=no", filepath.Join(units, "bayesmilter-learn.socket")}
	for _, path := range shipped {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		runnable := strings.ReplaceAll(string(text), "/usr/bin/bayesmilter", testenv.Binary(t))
		args = append(args, testenv.WriteFile(t, filepath.Join(units, filepath.Base(path)), runnable))
	}
	for listen, want := range map[string]string{
		"inet:localhost:9001":   "ListenStream=127.0.0.1:9001\n",
		"inet:[::1]:9001":       "ListenStream=[::1]:9001\n",
		"unix:/srv/50% of.sock": "ListenStream=/srv/50%% of.sock\nSocketUser=bayesmilter\nSocketGroup=mail\nSocketMode=0660\n",
	} {
		testenv.NewDaemon(t, fmt.Sprintf("listen = %q\nsocket_group = \"mail\"\n[learning]\nreport_socket = \"/run/r.sock\"\n", listen)).Run("systemd-generator", units)
		if text, _ := os.ReadFile(filepath.Join(units, "bayesmilter.socket.d", "config.conf")); !strings.Contains(string(text), want) {
			t.Errorf("for %s the generator wrote:\n%s", listen, text)
		}
		// A line that systemd ignores is only a warning.
		if r := testenv.Capture(t, exec.Command(analyze, args...)); r.Exit != 0 || strings.Contains(r.Stderr, "bayesmilter") {
			t.Errorf("for %s: %+v", listen, r)
		}
	}
}

func TestTheDaemonsExposureIsAtMostTwo(t *testing.T) {
	unit := filepath.Join(testenv.Root(t), "systemd", "bayesmilter.service")
	report := testenv.Capture(t, exec.Command(testenv.Program(t, "systemd-analyze"), "security", "--offline=true", unit)).Output(t)
	_, verdict, _ := strings.Cut(report, "exposure level for bayesmilter.service:")
	var exposure float64
	if _, err := fmt.Sscan(verdict, &exposure); err != nil || exposure > 2.0 {
		t.Errorf("exposure %v, %v:\n%s", exposure, err, report)
	}
}

func TestTheDaemonNotifiesFeedsTheWatchdogAndServesAStaleSocketToo(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	notifications, err := net.ListenPacket("unixgram", filepath.Join(d.Dir, "notify"))
	if err != nil {
		t.Fatal(err)
	}
	defer notifications.Close()
	await := func(state string) {
		t.Helper()
		_ = notifications.SetDeadline(time.Now().Add(testenv.Patience)) // the read tells
		for said := ""; said != state; {
			buffer := make([]byte, 64)
			n, _, err := notifications.ReadFrom(buffer)
			if said = string(buffer[:n]); err != nil {
				t.Fatalf("waiting for %s: %v", state, err)
			}
		}
	}
	stale, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer stale.Close()
	passed, err := stale.File()
	if err != nil {
		t.Fatal(err)
	}
	defer passed.Close()

	cmd := exec.Command("sh", "-c", `LISTEN_PID=$$ exec "$@"`, "sh", testenv.Binary(t), "--config", d.ConfigPath, "serve")
	cmd.Env = append(os.Environ(), "LISTEN_FDS=1", "WATCHDOG_USEC=60000", "NOTIFY_SOCKET="+notifications.LocalAddr().String())
	cmd.ExtraFiles = []*os.File{passed}
	daemon := testenv.StartProcess(t, cmd)
	await("READY=1")
	for _, address := range []string{d.Address, "inet:" + stale.Addr().String()} {
		result, err := milterclient.Send(address, testenv.Patience, milterclient.Envelope{}, milterclient.NewMail([]byte("\n"+testenv.GTUBE)))
		if err != nil || result.Header("X-Spam-Score") != "1000.0" {
			t.Errorf("through %s: %+v, %v", address, result, err)
		}
	}
	daemon.WaitLog("not the configured one", "systemctl daemon-reload")
	await("WATCHDOG=1")
	await("WATCHDOG=1")
	daemon.Signal(syscall.SIGTERM)
	await("STOPPING=1")
	if status := daemon.Wait(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}
