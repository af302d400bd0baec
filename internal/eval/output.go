package eval

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"bayesmilter/internal/corpus"
)

// CheckOutputs finds out, before the long work and without touching a file,
// whether each path can be written, and that none would overwrite a source or
// another output. Empty paths are passed over.
func CheckOutputs(sources corpus.Sources, paths ...string) error {
	for i, path := range paths {
		if path == "" {
			continue
		}
		same := func(other string) bool { return other != "" && sameFile(path, other) }
		err := writable(path)
		if slices.ContainsFunc(pathsOf(sources), same) {
			err = errors.New("it is one of the sources")
		} else if slices.ContainsFunc(paths[:i], same) {
			err = errors.New("it is named for two outputs")
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	return nil
}

func writable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		folder, _ := filepath.Split(path)
		if err := unix.Access(folder+".", unix.W_OK); err != nil {
			return fmt.Errorf("folder %s: %w", filepath.Clean(folder), err)
		}
		return nil
	case err != nil:
		return errors.Unwrap(err)
	case info.IsDir():
		return errors.New("it is a folder")
	}
	return unix.Access(path, unix.W_OK)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

// Save writes an output file, unless path is empty. A new file is private to
// its owner, because a report quotes mail.
func Save(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
