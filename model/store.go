package model

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"bayesmilter/model/statedir"
)

// The files of a state folder that belong to the model.
const (
	LessonsFile  = "lessons.db"
	SnapshotFile = "table.snapshot"
)

// ErrReadOnly is wrapped by the error of every change to a store that cannot
// be written.
var ErrReadOnly = errors.New("the state cannot be written, so nothing was changed")

// A Store keeps the lessons of one state folder. One process at a time can
// have it open for writing, and any number for reading. It is safe for
// concurrent use.
type Store struct {
	dir  string
	db   *sql.DB
	lock *os.File
	head atomic.Pointer[Head]

	mayBeOlder bool // it was opened without migrating

	writing  sync.Mutex
	readOnly atomic.Pointer[error] // set while writing is held
	refused  atomic.Bool           // the last change found no room, as under a quota
}

// A Reader is what a [Store] can be asked without changing it.
type Reader interface {
	View(read func(*View) error) error
	Head() Head
	Writable() error
	Full() error
	Lost() int64
}

// Open opens the store for writing, making it if need be. The error wraps
// [statedir.ErrLocked] if another process has done so.
//
// On a full or read-only disk the store opens all the same, so that mail can
// be scored, and [Store.Writable] says why it cannot be changed.
func Open(dir string) (*Store, error) {
	lock, err := statedir.Lock(dir)
	// Waiting for the lock is of no use to a process that could not write anyway.
	if errors.Is(err, statedir.ErrLocked) && statedir.Writable(dir) == nil {
		return nil, err
	}
	path := filepath.Join(dir, LessonsFile)
	s := &Store{dir: dir, lock: lock}
	if err == nil || errors.Is(err, statedir.ErrLocked) {
		err = refuseNewerSnapshot(dir)
	}
	if err == nil {
		err = statedir.Writable(dir)
	}
	if denied := statedir.Writable(path); err == nil && !errors.Is(denied, fs.ErrNotExist) {
		err = denied
	}
	if err == nil {
		s.db, err = schema().Open(path)
	}
	if err != nil && !errors.Is(err, statedir.ErrNewer) {
		s.Freeze(err)
		s.mayBeOlder = true
		s.db, err = schema().OpenToRead(path)
	}
	return s.start(err)
}

// OpenToRead opens the store beside any writer, and creates nothing.
func OpenToRead(dir string) (*Store, error) {
	if err := refuseNewerSnapshot(dir); err != nil {
		return nil, err
	}
	return openFile(dir, filepath.Join(dir, LessonsFile))
}

func openFile(dir, path string) (s *Store, err error) {
	s = &Store{dir: dir, mayBeOlder: true}
	s.StopWriting()
	s.db, err = schema().OpenToRead(path)
	return s.start(err)
}

func (s *Store) start(err error) (*Store, error) {
	if err == nil {
		err = s.View(func(v *View) error {
			s.head.Store(&v.Head)
			return nil
		})
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// Head returns the store's summary as of the last change.
func (s *Store) Head() Head { return *s.head.Load() }

// Writable returns why the store cannot be changed, or nil if it can. It does
// not wait for a change under way.
func (s *Store) Writable() error {
	if err := s.readOnly.Load(); err != nil {
		return *err
	}
	return nil
}

// Freeze makes every later change fail, for the given cause.
func (s *Store) Freeze(cause error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.readOnly.Store(new(fmt.Errorf("%w: %w", ErrReadOnly, cause)))
}

// StopWriting makes the store read-only and lets another process write.
func (s *Store) StopWriting() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.readOnly.Store(new(ErrReadOnly))
	if s.lock != nil {
		_ = s.lock.Close()
		s.lock = nil
	}
}

// Scrub removes the last copies of deleted text from the disk. While a [View]
// needs them it does nothing, rather than hold up a lesson, so call it often.
func (s *Store) Scrub() error { return s.emptyLog(0) }

func (s *Store) emptyLog(patience time.Duration) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.readOnly.Load() != nil {
		return nil
	}
	conn, err := s.db.Conn(context.Background())
	if err != nil {
		return err
	}
	_, err = statedir.EmptyLog(conn, patience)
	return errors.Join(err, conn.Close())
}

// Close closes the store. Every change is durable already.
func (s *Store) Close() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	s.StopWriting()
	return err
}
