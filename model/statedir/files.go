// Package statedir makes the files of a state folder: private to its owner,
// whoever runs the command, and whole after a crash.
package statedir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// ErrLocked means that another process is writing to the state folder.
var ErrLocked = errors.New("another bayesmilter process is using the state folder")

// Lock makes the folder if need be and claims the right to write in it, until
// the returned file is closed or the process dies.
func Lock(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = f.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = ErrLocked
		}
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return f, nil
}

func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// Create makes a new file with mode 0600, and entrusts it.
func Create(path string) (*os.File, error) {
	f, err := createPrivate(path)
	if err != nil {
		return nil, err
	}
	if err := entrust(path, f.Chown); err != nil {
		return nil, errors.Join(err, f.Close(), os.Remove(path))
	}
	return f, nil
}

// Entrust gives a file that root has just made to the owner of its folder, who
// could not open it otherwise.
func Entrust(path string) error {
	return entrust(path, func(uid, gid int) error { return os.Lchown(path, uid, gid) })
}

func entrust(path string, chown func(uid, gid int) error) error {
	dir, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return err
	}
	if owner, ok := dir.Sys().(*syscall.Stat_t); ok && os.Geteuid() == 0 && owner.Uid != 0 {
		return chown(int(owner.Uid), int(owner.Gid))
	}
	return nil
}

// A Replacement is a file that takes the place of another once it is whole.
type Replacement struct {
	*os.File
	target string
}

// Replace starts a replacement for a file of the state folder. One process at
// a time may do so.
func Replace(path string) (*Replacement, error) { return replace(path, Create) }

// Export is [Replace] for a file that leaves the state. It stays its maker's,
// since whoever owns the folder that it goes to has no right to everyone's mail.
func Export(path string) (*Replacement, error) { return replace(path, createPrivate) }

func replace(path string, create func(string) (*os.File, error)) (*Replacement, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	partial := path + ".partial"
	if err := os.Remove(partial); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f, err := create(partial)
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", path, err)
	}
	return &Replacement{f, path}, nil
}

// Commit makes the file durable and gives it its name.
func (r *Replacement) Commit() error {
	if err := r.Sync(); err != nil {
		return err
	}
	if err := os.Rename(r.Name(), r.target); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(r.target))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Discard closes the file, and removes it unless it was committed.
func (r *Replacement) Discard() {
	_ = r.Close()
	_ = os.Remove(r.Name())
}

// Writable returns why this process cannot write to path, if it cannot.
func Writable(path string) error { return access("write", path, unix.W_OK) }

func readable(path string) error { return access("read", path, unix.R_OK) }

func access(op, path string, mode uint32) error {
	if err := unix.Access(path, mode); err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return nil
}
