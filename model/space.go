package model

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"bayesmilter/model/statedir"
)

// Full returns an error if the disk has no room for single lessons.
func (s *Store) Full() error {
	if s.refused.Load() || statedir.SpaceAt(s.dir).Exhausted() {
		return fmt.Errorf("%w, so lessons and verdicts cannot be stored in %s", statedir.ErrFull, s.dir)
	}
	return nil
}

// CheckRoom returns an error unless bulk work may store n more bytes. SQLite
// writes them to its log and then to the file. If only the first of those fits,
// the log can never be emptied, and so nothing can be deleted to make room.
func (s *Store) CheckRoom(n int64) error {
	fits := func() error {
		needed := 2 * n
		if log, err := os.Stat(filepath.Join(s.dir, LessonsFile+"-wal")); err == nil {
			needed += log.Size()
		}
		return statedir.SpaceAt(s.dir).Fits(needed)
	}
	if fits() == nil {
		return nil
	}
	_ = s.Scrub() // if the log stays, that is counted
	if err := fits(); err != nil {
		return fmt.Errorf("nothing was changed in %s: %w", s.dir, err)
	}
	return nil
}

// shortRead is how long shrinking waits for a [View] to end.
const shortRead = 200 * time.Millisecond

// Shrink gives the file's unused pages back to the disk.
func (s *Store) Shrink() error {
	var incremental bool
	var used, unused int64
	if err := s.db.QueryRow(`SELECT auto_vacuum = 2, (page_count - freelist_count) * page_size, freelist_count * page_size
		FROM pragma_auto_vacuum, pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&incremental, &used, &unused); err != nil {
		return err
	}
	if !incremental {
		// A file of format 1 has to be written anew, once. Until there is room
		// and reason for that, new lessons reuse its pages.
		if unused < used || statedir.SpaceAt(s.dir).Free < used+used/4 {
			return nil
		}
		return s.execAndScrub("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
	}
	const pagesAtOnce = 256
	for ; unused > 0; unused -= pagesAtOnce * pageSize {
		if err := s.execAndScrub(fmt.Sprintf("PRAGMA incremental_vacuum(%d)", pagesAtOnce)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) execAndScrub(statement string) error {
	s.writing.Lock()
	err := s.Writable()
	if err == nil {
		_, err = s.db.Exec(statement)
	}
	s.writing.Unlock()
	if err != nil {
		return err
	}
	return s.emptyLog(shortRead) // which is when the file shrinks
}
