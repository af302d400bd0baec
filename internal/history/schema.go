package history

import (
	"context"
	"database/sql"
	"errors"

	"bayesmilter/model/statedir"
)

// FileName is the name of the database in the state folder.
const FileName = "history.db"

const pageSize = 16 << 10

// A verdict's seq is its place in the order of recording. Of the copies of one
// message, only the counted one carries its mark into the hours' counters.
const format1 = `
CREATE TABLE verdicts (
	seq INTEGER PRIMARY KEY, id BLOB NOT NULL,
	mark INTEGER NOT NULL DEFAULT 0, marked INTEGER NOT NULL DEFAULT 0, counted INTEGER NOT NULL DEFAULT 0,
	record BLOB NOT NULL
);
CREATE TABLE documents (seq INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE blocks (number INTEGER PRIMARY KEY, oldest INTEGER NOT NULL, newest INTEGER NOT NULL);
CREATE TABLE columns (key INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE hours (hour INTEGER PRIMARY KEY, counters BLOB NOT NULL)`

func schema() statedir.Schema {
	return statedir.Schema{
		Migrations: []string{format1},
		Pragmas: []string{
			"page_size(16384)",    // fewer system calls for each verdict and each search
			"synchronous(NORMAL)", // a power cut may cost the last verdicts, never the file
			"secure_delete(ON)",   // expired text leaves the file
		},
	}
}

// isDamage reports whether err says that the file is no longer sound.
func isDamage(err error) bool { return statedir.Damaged(err) || errors.Is(err, errDamaged) }

// A view is one transaction.
type view struct {
	statedir.Statements
	ctx context.Context
}

// beginner is a pool of connections or the writer's own.
type beginner interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

func transact(ctx context.Context, db beginner, readOnly bool, do func(*view) error) error {
	// The driver would start a goroutine for each statement that can be
	// cancelled. They are short, so cancellation is looked at between blocks.
	tx, err := db.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return err
	}
	if err := do(&view{statedir.NewStatements(tx), ctx}); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// number returns the one value of the result, or otherwise if there is none.
func (v *view) number(otherwise int64, query string, args ...any) (int64, error) {
	var n sql.NullInt64
	err := v.Each(func(r *sql.Rows) error { return r.Scan(&n) }, query, args...)
	if !n.Valid {
		return otherwise, err
	}
	return n.Int64, err
}

// blob returns the one value of the result, or nil if there is none.
func (v *view) blob(query string, args ...any) ([]byte, error) {
	var b ownedBlob
	err := v.Each(func(r *sql.Rows) error { return r.Scan(&b) }, query, args...)
	return b, err
}

// An ownedBlob keeps the slice that the driver made for it, where a plain
// []byte would be given a second copy.
type ownedBlob []byte

func (b *ownedBlob) Scan(value any) error {
	var ok bool
	if *b, ok = value.([]byte); !ok {
		return errDamaged
	}
	return nil
}
