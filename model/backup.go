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
// whatever file is at path.
func (s *Store) Backup(path string) error {
	if s.Head().Clock == 0 {
		return fmt.Errorf("there is nothing to back up in %s", s.dir)
	}
	f, err := statedir.Export(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	name, err := filepath.Abs(f.Name())
	if err != nil {
		return err
	}
	if _, err := s.db.Exec("VACUUM INTO ?", name); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return f.Commit()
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
