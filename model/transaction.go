package model

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"bayesmilter/model/statedir"
)

// Head is the summary that every change to a store keeps current.
type Head struct {
	// Settings names the feature settings that the weights were computed with.
	Settings string `json:"settings"`

	// Version is the version that the model last equalled, 0 before the first.
	// Changed says that lessons have been taught or forgotten since.
	Version int  `json:"version"`
	Changed bool `json:"changed"`

	// Candidate describes the candidate model. Its Created is 0 if there is none.
	Candidate Version `json:"candidate"`

	// Imported counts the lessons imported since the last retrain.
	Imported int `json:"imported"`

	// Kept and Bytes count the site's active and suspended lessons, indexed by
	// [Label], and Reports and ReportBytes those of all users.
	Kept        [2]int64 `json:"kept"`
	Bytes       [2]int64 `json:"bytes"`
	Reports     int64    `json:"reports"`
	ReportBytes int64    `json:"report_bytes"`
	Suspended   int64    `json:"suspended"` // of either kind

	Clock Clock `json:"clock"` // the highest in any stamp

	// Believed is how far the system's clock has been trusted, in Unix microseconds.
	Believed int64 `json:"believed"`

	// A snapshot is of use if it has this Lineage and was taken at a place in
	// the journal from Trimmed to Sequence.
	Lineage  int64 `json:"lineage"`
	Trimmed  int64 `json:"trimmed"`
	Sequence int64 `json:"sequence"`
}

// Empty reports whether no lesson is kept.
func (h *Head) Empty() bool { return h.Kept == [2]int64{} && h.Reports == 0 }

// A View reads the store as it was at one moment. One goroutine uses it at a time.
type View struct {
	Head Head

	tx         *sql.Tx
	statements statedir.Statements
	unreadable [][]byte // the identities of damaged rows
}

// A Tx is a [View] that can also write, to its Head too.
type Tx struct {
	View
	released []Lesson // whose documents may no longer be needed
}

// View calls read with a view of the store. Writers do not wait for it.
func (s *Store) View(read func(*View) error) error {
	v, err := s.begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = v.tx.Rollback() }()
	return read(&v.View)
}

// Update calls write, and stores all that it did, durably, or none of it.
func (s *Store) Update(write func(*Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.Writable(); err != nil {
		return err
	}
	tx, err := s.begin(false)
	if err != nil {
		return err
	}
	defer func() { _ = tx.tx.Rollback() }()
	if err = write(tx); err == nil {
		err = tx.commit()
	}
	if full := statedir.Full(err); full || err == nil {
		s.refused.Store(full)
	}
	if err != nil {
		return fmt.Errorf("nothing was changed in %s: %w", s.dir, err)
	}
	head := tx.Head
	s.head.Store(&head)
	return nil
}

func (s *Store) begin(readOnly bool) (*Tx, error) {
	tx, err := s.db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return nil, fmt.Errorf("opening the lessons in %s: %w", s.dir, err)
	}
	v := View{tx: tx, statements: statedir.NewStatements(tx)}
	var head []byte
	if s.mayBeOlder {
		err = showAsFormat2(tx)
	}
	if err == nil {
		err = tx.QueryRow("SELECT json FROM head").Scan(&head)
	}
	if err == nil {
		err = json.Unmarshal(head, &v.Head)
	}
	if err != nil {
		_ = tx.Rollback()
		return nil, fmt.Errorf("reading the lessons in %s: %w", s.dir, err)
	}
	return &Tx{View: v}, nil
}

func (t *Tx) commit() error {
	if err := t.dropReleased(); err != nil {
		return err
	}
	head, err := json.Marshal(t.Head)
	if err != nil {
		return err
	}
	if err := t.statements.Exec("UPDATE head SET json = ?", string(head)); err != nil {
		return err
	}
	return t.tx.Commit()
}
