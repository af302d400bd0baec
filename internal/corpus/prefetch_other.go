//go:build !linux

package corpus

import "os"

func willNeed(*os.File, int64) {}
