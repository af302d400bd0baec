package corpus

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestManyCoresLoseNoMessageToTheLimitOnOpenFiles(t *testing.T) {
	files := map[string]string{}
	for n := range 128 * batchMessages {
		files[fmt.Sprint("maildir/cur/", n)] = message(strings.Repeat("word ", 100))
	}
	enter(t, files)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	var limit syscall.Rlimit
	testenv.Check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	testenv.Check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: maxOpenFiles + 32, Max: limit.Max}))
	defer func() { testenv.Check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()

	for _, item := range testenv.Must(read(Sources{Ham: []string{"maildir"}})) {
		if item.Skip != "" {
			t.Fatalf("%s was skipped: %s", item.Name, item.Skip)
		}
	}
}
