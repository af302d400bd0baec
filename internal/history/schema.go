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

// A verdict's seq is its place in the order of recording. Of the copies of one
// message, only the counted one carries its mark into the hours' counters. The
// columns judged, doubt and disputed, and the table search, follow from the rest.
// The verdicts of format 1 are left for [convert].
const format2 = `
DROP TABLE blocks;
DROP TABLE columns;
ALTER TABLE verdicts RENAME TO format1_verdicts;
CREATE TABLE verdicts (
	seq INTEGER PRIMARY KEY, id BLOB NOT NULL, identity BLOB NOT NULL,
	score REAL NOT NULL, action INTEGER NOT NULL, mode INTEGER NOT NULL,
	judged INTEGER NOT NULL, doubt INTEGER NOT NULL, disputed INTEGER NOT NULL,
	mark_source INTEGER NOT NULL, mark_label INTEGER NOT NULL, mark_time INTEGER NOT NULL, mark_user TEXT NOT NULL,
	counted INTEGER NOT NULL, reason TEXT NOT NULL,
	list TEXT NOT NULL, list_match TEXT NOT NULL, list_recipient TEXT NOT NULL, list_unverified INTEGER NOT NULL,
	tag REAL, quarantine REAL, reject REAL, model TEXT NOT NULL, own REAL NOT NULL, signals TEXT NOT NULL,
	candidate INTEGER NOT NULL, candidate_score REAL NOT NULL,
	features INTEGER NOT NULL, unknown INTEGER NOT NULL, seen_once INTEGER NOT NULL, campaign BLOB,
	queue_id TEXT NOT NULL, client TEXT NOT NULL, sender TEXT NOT NULL, recipients TEXT NOT NULL,
	author TEXT NOT NULL, author_name TEXT NOT NULL, subject TEXT NOT NULL, limits TEXT NOT NULL
);
CREATE INDEX verdicts_by_id ON verdicts (id, score, action);
CREATE INDEX verdicts_by_identity ON verdicts (substr(identity, 1, 4));
CREATE INDEX verdicts_marked ON verdicts (seq, mark_label) WHERE mark_source >= 3;
CREATE INDEX verdicts_disputed ON verdicts (candidate, seq) WHERE disputed;
CREATE INDEX verdicts_unsure ON verdicts (seq, doubt, mark_source, campaign) WHERE campaign IS NOT NULL;
CREATE INDEX verdicts_flagged ON verdicts (seq, score, mark_source) WHERE judged AND score > 0;
CREATE TABLE search (seq INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE expiry (reached INTEGER NOT NULL);
INSERT INTO expiry SELECT coalesce(max(hour) * 3600, 0) FROM hours`

func schema() statedir.Schema {
	return statedir.Schema{
		Migrations: []string{format1, format2},
		Pragmas: []string{
			"page_size(16384)",    // fewer system calls for each verdict and each search
			"synchronous(NORMAL)", // a power cut may cost the last verdicts, never the file
			"secure_delete(ON)",   // expired text leaves the file
		},
	}
}

var errDamaged = errors.New("a stored record cannot be read")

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
	// cancelled. They are short, so cancellation is looked at between rows.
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

// number returns the one value of the result, or 0 if there is none.
func (v *view) number(query string, args ...any) (int64, error) {
	var n sql.NullInt64
	err := v.Each(func(r *sql.Rows) error { return r.Scan(&n) }, query, args...)
	return n.Int64, err
}

// blob returns the one value of the result, or nil if there is none.
func (v *view) blob(query string, args ...any) ([]byte, error) {
	var b []byte
	err := v.Each(func(r *sql.Rows) error { return r.Scan(&b) }, query, args...)
	return b, err
}
