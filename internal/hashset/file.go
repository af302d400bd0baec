package hashset

import (
	"database/sql"
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
	"sync"

	"bayesmilter/model/statedir"
)

// maxBatches is how many may be appended before the file is written anew.
const maxBatches = 10_000

func schema() statedir.Schema {
	return statedir.Schema{
		Migrations: []string{"CREATE TABLE batches (body BLOB NOT NULL)"},
		Pragmas:    []string{"synchronous(NORMAL)", "secure_delete(ON)", "journal_size_limit(1048576)", "cache_size(-256)"},
	}
}

// A File keeps a set across restarts, as a log of batches in SQLite. It is made
// when there is first something to keep, and is safe for concurrent use.
type File struct {
	set  *Set
	path string

	mu       sync.Mutex
	db       *sql.DB
	batches  int
	outdated bool // appending would not make it equal to the set
}

// Load adds to a set what a file holds. A file that does not exist is empty.
// After an error the set has what could be read, and the File still works.
func Load(set *Set, path string) (*File, error) {
	f := &File{set: set, path: path}
	defer set.take(&set.unsaved)
	db, err := schema().OpenToRead(path)
	if err != nil {
		return f, err
	}
	defer db.Close()
	rows, err := db.Query("SELECT body FROM batches ORDER BY rowid")
	if err != nil {
		return f, err
	}
	defer rows.Close()
	var damage error
	for ; rows.Next(); f.batches++ {
		var body sql.RawBytes
		if err = rows.Scan(&body); err == nil {
			err = set.Merge(body)
		}
		if err != nil {
			damage, f.outdated = err, true
		}
	}
	return f, errors.Join(damage, rows.Err())
}

// Sweep drops the facts that have expired from the set, and with the next
// [File.Save] from the file. Call it every hour.
func (f *File) Sweep(today Day) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outdated = f.set.sweep(today) || f.outdated
}

// Save writes what has changed. After an error, the next call makes up for it.
func (f *File) Save() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	changes, whole := f.set.take(&f.set.unsaved)
	var err error
	switch {
	case whole || f.outdated || f.batches > maxBatches:
		err = f.write(f.set.All(), true)
	case changes != nil:
		err = f.write(slices.Values([][]byte{changes}), false)
	}
	if f.outdated = err != nil; statedir.Damaged(err) {
		return errors.Join(err, f.discard())
	}
	return err
}

func (f *File) write(batches iter.Seq[[]byte], replace bool) (err error) {
	if f.db == nil {
		if f.db, err = schema().Open(f.path); err != nil {
			return err
		}
	}
	tx, err := f.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if replace {
		if _, err := tx.Exec("DELETE FROM batches"); err != nil {
			return err
		}
		f.batches = 0
	}
	for body := range batches {
		if _, err := tx.Exec("INSERT INTO batches VALUES (?)", body); err != nil {
			return err
		}
		f.batches++
	}
	return tx.Commit()
}

// discard removes a damaged file. The set has all that could be read of it.
func (f *File) discard() error {
	err := f.close()
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if removing := os.Remove(f.path + suffix); !errors.Is(removing, fs.ErrNotExist) {
			err = errors.Join(err, removing)
		}
	}
	return err
}

// Close closes the file without saving.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.close()
}

func (f *File) close() error {
	db := f.db
	if f.db = nil; db == nil {
		return nil
	}
	return db.Close()
}
