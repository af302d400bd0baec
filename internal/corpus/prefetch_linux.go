package corpus

import (
	"os"

	"golang.org/x/sys/unix"
)

func willNeed(f *os.File, bytes int64) { _ = unix.Fadvise(int(f.Fd()), 0, bytes, unix.FADV_WILLNEED) }
