package delivery_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestMessagesOfOneSessionAreJudgedApart(t *testing.T) {
	_, postfix := start(t, rejecting)
	session := postfix.Dial(stranger)
	for range 3 {
		// An aborted message to postmaster must not shield the next.
		session.Begin(testenv.Envelope{To: []string{"postmaster@example.test"}})
		session.Command("RSET")
		if reply := session.Send(stranger, forged+gtube); reply.Code != 550 {
			t.Errorf("the reply to spam was %v", reply)
		}
		mail := postfix.Delivered(session.Send(stranger, letter).QueueID())
		checkVerdict(t, mail, "none", "enforce")
		if got := mail.AsSent().Without(enforcingHeaders...); got != letter {
			t.Errorf("delivered as:\n%s", got)
		}
	}
}

func TestClientThatHangsUpInDataLeavesNothingBehind(t *testing.T) {
	daemon, postfix := start(t, "")
	session := postfix.Dial(stranger)
	session.Begin(stranger)
	session.Command("DATA")
	session.Close()

	postfix.Deliver(stranger, letter)
	daemon.Stop()
	if log := daemon.Log(); strings.Count(log, "queue_id=") != 1 || strings.Contains(log, "ERROR") || len(postfix.InboxFiles()) != 1 {
		t.Errorf("%d messages were delivered, and the log is:\n%s", len(postfix.InboxFiles()), log)
	}
}

// Postfix never reconnects within a session, and would defer the rest of its
// mail if the daemon had dropped the connection.
func TestReloadDropsNoConnectionAndAFailedOneKeepsTheOldConfig(t *testing.T) {
	daemon, postfix := start(t, "[actions]\nreject = 15.0\n")
	session := postfix.Dial(stranger)
	checkVerdict(t, postfix.Delivered(session.Send(stranger, gtube).QueueID()), "reject", "shadow")

	session.Begin(stranger)
	session.Command("DATA")
	daemon.Reload(rejecting)
	if reply := session.Upload(gtube); reply.Code != 550 {
		t.Errorf("after the reload, the reply was %v", reply)
	}

	for _, broken := range []string{"shadow = true\nshadwo = true\n", "shadow = tru", "[actions]\ntag = 9.0\nreject = 2.0\n"} {
		if line := daemon.Reload(broken); !strings.Contains(line, "failed") || !strings.Contains(line, daemon.ConfigPath) {
			t.Errorf("%q was logged as %q", broken, line)
		}
		if reply := session.Send(stranger, gtube); reply.Code != 550 {
			t.Errorf("after %q, the reply was %v", broken, reply)
		}
	}
}

func TestSIGTERMLetsAnUploadFinish(t *testing.T) {
	daemon, postfix := start(t, "")
	postfix.Dial(stranger) // an idle session must not hold up the end
	session := postfix.Dial(stranger)
	session.Begin(stranger)
	session.Command("DATA")

	daemon.Signal(syscall.SIGTERM)
	testenv.Eventually(t, "the port to close", func() bool { return !testenv.Listening("tcp", strings.TrimPrefix(daemon.Address, "inet:")) })
	checkVerdict(t, postfix.Delivered(session.Upload(gtube).QueueID()), "tag", "shadow")
	if status := daemon.Wait(); status != 0 || strings.Contains(daemon.Log(), "cut off") {
		t.Errorf("the daemon ended with status %d", status)
	}
}

func TestChrootedPostfixReachesAUnixSocketAlsoAfterACrash(t *testing.T) {
	t.Parallel()
	postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: "unix:milter.sock", Chroot: true})
	daemon := testenv.StartDaemon(t, fmt.Sprintf("listen = \"unix:%s\"\nsocket_group = \"postfix\"\n", filepath.Join(postfix.QueueDir, "milter.sock")))
	checkVerdict(t, postfix.Deliver(stranger, gtube), "tag", "shadow")

	rival := testenv.NewDaemon(t, fmt.Sprintf("listen = %q\n", daemon.Address)).Try("", "serve")
	if rival.Exit == 0 || !strings.Contains(rival.Stderr, "another program is listening") {
		t.Errorf("a second daemon on the socket gave %+v", rival)
	}
	checkVerdict(t, postfix.Deliver(stranger, gtube), "tag", "shadow")

	daemon.Kill()
	daemon.Start()
	checkVerdict(t, postfix.Deliver(stranger, gtube), "tag", "shadow")
}
