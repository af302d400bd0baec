// Package load_test puts the real daemon under strain.
package load_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
)

const (
	head  = "From: sender@example.org\nTo: user@example.test\nSubject: Notes\n"
	gtube = head + "\n" + testenv.GTUBE + "\n"

	offer = "\x00\x00\x00\x0dO\x00\x00\x00\x06\x00\x00\x01\xff\x00\x1f\xff\xff"
)

// stalls are the ways in which a connection can stop half way.
var stalls = []string{
	"",
	offer[:9],
	offer,
	offer + "\x00\x00\x00\x04M<>\x00",
	offer + "\x00\x00\x00\x04M<>\x00\x00\x00\x00\x0bLSubject\x00a\x00\x00\x0f\x00\x00Bthe start of a huge chunk",
}

func stall(t *testing.T, daemon *testenv.Daemon, connections int) {
	t.Helper()
	for n := range connections {
		conn, err := net.Dial("tcp", strings.TrimPrefix(daemon.Address, "inet:"))
		testenv.Check(t, err)
		t.Cleanup(func() { conn.Close() })
		_, _ = io.WriteString(conn, stalls[n%len(stalls)]) // it may have been closed already
	}
}

func mustScore(t *testing.T, daemon *testenv.Daemon) {
	t.Helper()
	result, err := milterclient.Send(daemon.Address, testenv.Patience, milterclient.Envelope{}, milterclient.NewMail([]byte(gtube)))
	if err != nil || result.Header("X-Spam-Score") != "1000.0" {
		t.Fatalf("got %+v, %v", result, err)
	}
}

// checkPeak holds the daemon to its limit, which the race detector multiplies.
func checkPeak(t *testing.T, daemon *testenv.Daemon) {
	t.Helper()
	peak := daemon.Memory("VmHWM")
	t.Logf("peak memory: %d MB", peak/1e6)
	if peak > 128e6 && !testenv.Race() {
		t.Errorf("the daemon took %d MB", peak/1e6)
	}
}

func TestAThousandStalledConnectionsStarveNobody(t *testing.T) {
	t.Parallel()
	daemon := testenv.StartDaemon(t, "")
	early, err := milterclient.Dial(daemon.Address, testenv.Patience)
	testenv.Check(t, err)
	defer early.Close()

	stall(t, daemon, 1000)
	mustScore(t, daemon)
	if result, err := early.Send(milterclient.Envelope{}, milterclient.NewMail([]byte(gtube))); err != nil || len(result.Added) == 0 {
		t.Errorf("the oldest connection got %+v, %v", result, err)
	}
	checkPeak(t, daemon)
}

func TestConnectionLimitHoldsWithoutKeepingMailOut(t *testing.T) {
	t.Parallel()
	daemon := testenv.StartDaemon(t, "")
	daemon.Reload("[limits]\nconnections = 30\n")
	stall(t, daemon, 40)
	mustScore(t, daemon)
	daemon.WaitLog("limit=30")
}

func TestFewDescriptorsLeaveRoomForMailAndLessons(t *testing.T) {
	t.Parallel()
	daemon := testenv.NewDaemon(t, "")
	serve := daemon.Command("serve")
	serve.Path = testenv.Program(t, "sh")
	serve.Args = append([]string{"sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, 128), "sh"}, serve.Args...)
	daemon.StartCommand(serve)

	stall(t, daemon, 130)
	mustScore(t, daemon)
	daemon.Pipe(head+"\nA lesson.\n", "learn", "ham")
	if log := daemon.Log(); strings.Contains(log, "too many open files") {
		t.Errorf("the daemon ran out of descriptors:\n%s", log)
	}
}
