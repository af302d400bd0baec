package site

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"bayesmilter/internal/milterclient"
	"bayesmilter/model/statedir"
)

// A daemon that cannot write to its state folder filters mail but has no
// control socket. These are the signs by which a command can tell of it.

// answerTimeout is ample for a negotiation, which involves no scoring.
const answerTimeout = 5 * time.Second

// folderWritable returns why dir can be neither written to nor made.
func folderWritable(dir string) error {
	switch err := statedir.Writable(dir); {
	case errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir):
		return folderWritable(filepath.Dir(dir))
	case err != nil:
		return fmt.Errorf("the state folder is not writable: %w", err)
	}
	return nil
}

// folderInUse reports whether another process holds dir's lock. A daemon does
// even if it may not write there and this process may.
func folderInUse(dir string) bool {
	if _, err := os.Stat(dir); err != nil {
		return false // and locking would make it
	}
	lock, err := statedir.Lock(dir)
	if err == nil {
		_ = lock.Close()
	}
	return errors.Is(err, statedir.ErrLocked)
}

func milterAnswers(address string) bool {
	client, err := milterclient.Dial(address, answerTimeout)
	if err == nil {
		_ = client.Close()
	}
	return err == nil
}
