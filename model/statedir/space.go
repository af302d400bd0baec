package statedir

import (
	"errors"
	"fmt"
	"math"
	"syscall"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrFull means that the state's disk has no room for something.
var ErrFull = errors.New("the disk is full")

// Full reports whether err comes of a full disk or quota.
func Full(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && e.Code()&0xff == sqlite3.SQLITE_FULL ||
		errors.Is(err, ErrFull) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// Space is the room on a disk, in bytes.
type Space struct {
	Free    int64 // for a user other than root
	Reserve int64 // what bulk work leaves to single lessons, verdicts and Postfix
}

// SpaceAt returns the room on the disk that holds dir. It is boundless if the
// system does not say.
func SpaceAt(dir string) Space {
	const largestReserve = 64 << 20
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return Space{Free: math.MaxInt64}
	}
	bytes := func(blocks uint64) int64 { return int64(blocks * uint64(disk.Bsize)) }
	return Space{Free: bytes(disk.Bavail), Reserve: min(largestReserve, bytes(disk.Blocks)/8)}
}

// Fits returns an error that wraps [ErrFull] unless n more bytes leave the reserve free.
func (s Space) Fits(n int64) error {
	if s.Free-n >= s.Reserve {
		return nil
	}
	return fmt.Errorf("%w: this work would leave less than %s free", ErrFull, humanize.Bytes(uint64(s.Reserve)))
}

// Exhausted reports whether even single lessons and verdicts are about to fail.
func (s Space) Exhausted() bool { return s.Free <= s.Reserve/8 }
