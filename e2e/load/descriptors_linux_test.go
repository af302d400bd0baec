package load_test

import (
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"bayesmilter/internal/testenv"
)

func TestDaemonGoesOnWhenDescriptorsRunOut(t *testing.T) {
	t.Parallel()
	daemon := testenv.StartDaemon(t, "")
	mustScore(t, daemon)
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", daemon.PID()))
	testenv.Check(t, err)
	var plenty unix.Rlimit
	testenv.Check(t, unix.Prlimit(daemon.PID(), unix.RLIMIT_NOFILE, nil, &plenty))
	testenv.Check(t, unix.Prlimit(daemon.PID(), unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: uint64(len(open) + 20), Max: plenty.Max}, nil))

	stall(t, daemon, 30)
	daemon.WaitLog("too many open files")
	mustScore(t, daemon)

	testenv.Check(t, unix.Prlimit(daemon.PID(), unix.RLIMIT_NOFILE, &plenty, nil))
	daemon.Pipe(head+"\nA lesson.\n", "learn", "ham")
	mustScore(t, daemon)
}
