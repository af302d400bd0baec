package model

import (
	"bytes"
	"database/sql"
	"errors"
	"iter"
	"time"
)

// ErrNoDocument means that the store has no document with a digest.
var ErrNoDocument = errors.New("a lesson's document is missing")

// Document returns the bytes that [Tx.PutDocument] was given.
func (v *View) Document(digest Digest) (body []byte, err error) {
	err = v.ReadDocument(digest, func(stored []byte) error { body = bytes.Clone(stored); return nil })
	return body, err
}

// ReadDocument is [View.Document] without a copy. The body is valid only during read.
func (v *View) ReadDocument(digest Digest, read func(body []byte) error) error {
	found := false
	err := v.statements.Each(func(rows *sql.Rows) error {
		var body sql.RawBytes
		if err := rows.Scan(&body); err != nil {
			return err
		}
		if found = true; DigestOf(body) != digest {
			return ErrDamagedDocument
		}
		return read(body)
	}, "SELECT body FROM documents WHERE digest = ?", digest[:])
	if err == nil && !found {
		return ErrNoDocument
	}
	return err
}

// EachDocument visits those of the documents that are stored and sound. It reads
// them in the file's order, which for many is far quicker than [View.Document].
// A body is valid only during its visit.
func (v *View) EachDocument(digests iter.Seq[Digest], visit func(Digest, []byte)) error {
	return v.statements.Each(func(rows *sql.Rows) error {
		var stored, body sql.RawBytes
		err := rows.Scan(&stored, &body)
		if digest := DigestOf(body); err == nil && bytes.Equal(digest[:], stored) {
			visit(digest, body)
		}
		return err
	}, "SELECT digest, body FROM documents WHERE rowid IN (SELECT rowid FROM documents WHERE digest IN "+listed+")", listOf(digests))
}

// Lacking returns those of the documents that are not stored.
func (v *View) Lacking(digests iter.Seq[Digest]) (map[Digest]bool, error) {
	lacking := map[Digest]bool{}
	err := v.statements.Each(func(rows *sql.Rows) error {
		var digest sql.RawBytes
		err := rows.Scan(&digest)
		if len(digest) == len(Digest{}) {
			lacking[Digest(digest)] = true
		}
		return err
	}, "SELECT unhex(value) FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM documents WHERE digest = unhex(value))", listOf(digests))
	return lacking, err
}

// HasDocument reports whether a document is stored.
func (v *View) HasDocument(digest Digest) (has bool, err error) {
	err = v.statements.Each(func(*sql.Rows) error { has = true; return nil }, "SELECT 1 FROM documents WHERE digest = ?", digest[:])
	return has, err
}

// PutDocument stores an encoded document, which the store does not look into.
// It may come well before the lesson that names it.
func (t *Tx) PutDocument(digest Digest, body []byte, now time.Time) error {
	return t.statements.Exec("INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET stored = excluded.stored, body = excluded.body", digest[:], now.Unix(), body)
}

// Unclaimed returns the documents that were put before a time and that no lesson
// names, such as those of an import that was cut short.
func (v *View) Unclaimed(before time.Time) (found []Digest, err error) {
	err = v.statements.Each(func(rows *sql.Rows) error {
		var digest []byte
		if err := rows.Scan(&digest); err != nil || len(digest) != len(Digest{}) {
			return err
		}
		found = append(found, Digest(digest))
		return nil
	}, `SELECT digest FROM documents WHERE stored < ? AND digest IN (
		SELECT digest FROM documents EXCEPT SELECT document FROM lessons EXCEPT SELECT document FROM candidate) ORDER BY rowid DESC`, before.Unix())
	return found, err
}

// dropReleased deletes the documents of replaced lessons, unless another lesson
// for the same message names them.
func (t *Tx) dropReleased() error {
	for _, l := range t.released {
		if err := t.statements.Exec(`DELETE FROM documents WHERE digest = ?1
			AND NOT EXISTS (SELECT 1 FROM lessons WHERE identity = ?2 AND document = ?1)
			AND NOT EXISTS (SELECT 1 FROM candidate WHERE identity = ?2 AND document = ?1)`, l.Document[:], l.Identity[:]); err != nil {
			return err
		}
	}
	return nil
}

// DropDocument deletes a document, unless it has been put since the given time.
func (t *Tx) DropDocument(digest Digest, since time.Time) error {
	return t.statements.Exec("DELETE FROM documents WHERE digest = ? AND stored < ?", digest[:], since.Unix())
}
