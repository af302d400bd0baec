package model

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"bayesmilter/model/statedir"
)

// Backup writes a consistent copy of the store to one private file, while
// writers go on. The copy has the format of [LessonsFile], and replaces
// whatever file is at path once it has been read back. Backup names the lessons
// in it that are damaged.
func (s *Store) Backup(path string) (damaged []string, _ error) {
	if s.Head().Clock == 0 || s.Lost() > 0 {
		return nil, fmt.Errorf("there is nothing to back up in %s: see `status`", s.dir)
	}
	f, err := statedir.Export(path)
	if err != nil {
		return nil, err
	}
	defer f.Discard()
	name, err := filepath.Abs(f.Name())
	if err != nil {
		return nil, err
	}
	if _, err := s.db.Exec("VACUUM INTO ?", name); err != nil {
		return nil, fmt.Errorf("writing %s: %w", path, err)
	}
	written, err := openFile(name, name)
	if err == nil {
		err = errors.Join(written.View(func(v *View) (err error) { damaged, err = v.check(); return err }), written.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("the backup is not sound, so %s is left as it was: %w", path, err)
	}
	return damaged, f.Commit()
}

// OpenBackup opens a file that [Store.Backup] wrote, to read.
func OpenBackup(path string) (*Store, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	s, err := openFile(path, path)
	if err == nil && s.Head().Clock == 0 {
		err = errors.Join(errors.New("it holds nothing"), s.Close())
	}
	if err != nil && !errors.Is(err, statedir.ErrNewer) {
		err = fmt.Errorf("%s is not a backup from `model export`, or is damaged: %w", path, err)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}
