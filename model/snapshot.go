package model

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bayesmilter/model/statedir"
)

// Table returns the table as of a view: the snapshot plus the later changes.
// After an error the table has to be rebuilt from the lessons. The error wraps
// [fs.ErrNotExist] if nothing is damaged, and these lessons just have no snapshot.
func (s *Store) Table(v *View) (*Table, error) {
	f, err := os.Open(filepath.Join(s.dir, SnapshotFile))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	table, header, err := decodeSnapshot(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	if header.Lineage != v.Head.Lineage || header.Sequence < v.Head.Trimmed || header.Sequence > v.Head.Sequence {
		return nil, fmt.Errorf("%s is not of these lessons: %w", f.Name(), fs.ErrNotExist)
	}
	if err := v.replay(table, header.Sequence); err != nil {
		return nil, err
	}
	return table, nil
}

// Snapshot saves the table, which must be the sum of the stored lessons and
// stay so until Snapshot calls written. The slow wait for the disk comes after
// that. Only one call may be under way.
func (s *Store) Snapshot(table *Table, written func()) error {
	head := s.Head()
	f, err := s.writeSnapshot(table, head)
	written()
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := f.Commit(); err != nil {
		return err
	}
	return s.Update(func(tx *Tx) error { return tx.trimJournal(head.Sequence) })
}

func (s *Store) writeSnapshot(table *Table, head Head) (*statedir.Replacement, error) {
	if err := s.Writable(); err != nil {
		return nil, err
	}
	f, err := statedir.Replace(filepath.Join(s.dir, SnapshotFile))
	if err != nil {
		return nil, err
	}
	if err := encodeSnapshot(f, table, head.Lineage, head.Sequence); err != nil {
		f.Discard()
		return nil, err
	}
	return f, nil
}

// refuseNewerSnapshot keeps a later release's snapshot from being taken for a
// damaged one and replaced.
func refuseNewerSnapshot(dir string) error {
	path := filepath.Join(dir, SnapshotFile)
	if f, err := os.Open(path); err == nil {
		defer f.Close()
		if err := readSnapshotFormat(f); errors.Is(err, statedir.ErrNewer) {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}
