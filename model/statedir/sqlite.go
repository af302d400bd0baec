package statedir

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrNewer means that a later release wrote the file, which was left as it is.
var ErrNewer = errors.New("it was written by a newer bayesmilter: upgrade this one")

// ErrOlder means that the file has to be migrated before it can be read.
var ErrOlder = errors.New("has an older format, and cannot be upgraded without writing to it")

// Patience is how long a connection waits for a lock.
const Patience = 30 * time.Second

// ErrDamaged is for damage that SQLite itself does not notice.
var ErrDamaged = errors.New("the file is damaged")

// Damaged reports whether err says that a database's file is no longer sound.
func Damaged(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return errors.Is(err, ErrDamaged) || ok && (e.Code()&0xff == sqlite3.SQLITE_CORRUPT || e.Code()&0xff == sqlite3.SQLITE_NOTADB)
}

// A Schema describes one kind of SQLite file.
type Schema struct {
	// Migrations are SQL scripts. The format version is the number that have
	// run, so a released one never changes.
	Migrations []string

	// Pragmas are set on every connection, such as "synchronous(FULL)".
	Pragmas []string

	// ReadsOlder says that the caller can read an older format without migrating it.
	ReadsOlder bool

	// Shrinks makes a new file one that PRAGMA incremental_vacuum works on.
	Shrinks bool
}

// Open opens the database in WAL mode, making or migrating it if need be.
func (s Schema) Open(path string) (*sql.DB, error) {
	if f, err := Create(path); err == nil {
		_ = f.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	db, version, err := s.connect(path, url.Values{"mode": {"rw"}, "_txlock": {"immediate"}})
	if err != nil {
		return nil, err
	}
	if err := s.migrate(db, version); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

// OpenToRead opens the database beside any writer, also on a full or read-only
// disk. One that does not exist yet reads as empty.
func (s Schema) OpenToRead(path string) (*sql.DB, error) {
	// The system says better than SQLite why a file cannot be opened. Access
	// opens nothing: closing a descriptor would drop this process's locks.
	if err := readable(path); errors.Is(err, fs.ErrNotExist) {
		return s.openEmpty()
	} else if err != nil {
		return nil, err
	}
	// Unlike mode=ro, mode=rw removes the -wal and -shm files that it makes.
	db, version, err := s.connect(path, url.Values{"mode": {"rw"}})
	if err != nil && !errors.Is(err, ErrNewer) {
		// There may be no way to make those two. With no log to replay, the
		// main file is all there is.
		if wal, statErr := os.Stat(path + "-wal"); statErr != nil || wal.Size() == 0 {
			db, version, err = s.connect(path, url.Values{"immutable": {"1"}})
		}
	}
	switch {
	case err != nil:
		return nil, err
	case version == 0:
		_ = db.Close()
		return s.openEmpty()
	case version < len(s.Migrations) && !s.ReadsOlder:
		return nil, errors.Join(fmt.Errorf("%s %w", path, ErrOlder), db.Close())
	}
	return db, nil
}

// openEmpty returns a database in memory with the tables and nothing in them.
func (s Schema) openEmpty() (*sql.DB, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would be a database of its own
	if err := s.migrate(db, 0); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (s Schema) connect(path string, query url.Values) (db *sql.DB, version int, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, 0, err
	}
	query["_pragma"] = append([]string{busyTimeout(Patience)}, s.Pragmas...)
	db, err = sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String())
	if err != nil {
		return nil, 0, err
	}
	err = db.QueryRow("PRAGMA user_version").Scan(&version)
	if e, ok := errors.AsType[*sqlite.Error](err); ok && e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE {
		err = ErrFull // SQLite says only "disk I/O error"
	}
	if err == nil && version > len(s.Migrations) {
		err = fmt.Errorf("format %d is past %d: %w", version, len(s.Migrations), ErrNewer)
	}
	if err != nil {
		return nil, 0, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, version, nil
}

func (s Schema) migrate(db *sql.DB, version int) error {
	pragmas := "PRAGMA journal_mode = WAL"
	if s.Shrinks && version == 0 {
		pragmas = "PRAGMA auto_vacuum = INCREMENTAL; " + pragmas
	}
	if _, err := db.Exec(pragmas); err != nil {
		return err
	}
	for ; version < len(s.Migrations); version++ {
		tx, err := db.Begin()
		if err != nil {
			return err
		}
		if _, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", s.Migrations[version], version+1)); err != nil {
			_ = tx.Rollback()
			return fmt.Errorf("migrating to format %d: %w", version+1, err)
		}
		if err := tx.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func busyTimeout(d time.Duration) string { return fmt.Sprintf("busy_timeout(%d)", d.Milliseconds()) }

// EmptyLog moves the write-ahead log into the database and cuts it to nothing.
// Until then it holds earlier copies of pages, with whatever was deleted from
// them. It is not done if a reader needs the log for longer than patience.
func EmptyLog(conn *sql.Conn, patience time.Duration) (done bool, err error) {
	ctx := context.Background()
	if _, err := conn.ExecContext(ctx, "PRAGMA "+busyTimeout(patience)); err != nil {
		return false, err
	}
	var busy bool
	var pages, moved int
	err = conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved)
	_, restoring := conn.ExecContext(ctx, "PRAGMA "+busyTimeout(Patience))
	return err == nil && !busy, errors.Join(err, restoring)
}
